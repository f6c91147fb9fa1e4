"""The scores on the test set.

Each opening of the test set is counted. Its score is saved with a digest of the weights and the
rows behind it, so the same weights can show their score again without another opening.
"""

import json
from functools import lru_cache
from hashlib import blake2b

import msgspec
import numpy as np

from neurosim.data.split import TEST
from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.runs.scoring import SetScores, score_set
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.migrations import digests_2
from neurosim.project.schema.arrays import portable_bytes
from neurosim.project.schema.document import Project, TestScore


def measure(compiled: CompiledProject, weights: Array) -> TestScore:
    """Score these weights on the test set."""
    digest = _digest(compiled, weights)
    scores = score_set(compiled, weights, TEST)
    if scores is None:
        return TestScore(digest)
    return TestScore(
        digest,
        loss=_if_finite(scores.loss),
        accuracy=_if_finite(scores.accuracy),
        rmse=_if_finite(scores.rmse),
    )


def _if_finite(score: float | None) -> float | None:
    """Return None in place of infinity or NaN, which a file cannot hold."""
    return score if score is not None and np.isfinite(score) else None


def saved_scores_for(project: Project, snapshot: Snapshot) -> SetScores | None:
    """Return the scores of the weights on screen, if the test set has been opened on them."""
    if not project.test_scores:
        return None
    digests = [_digest(snapshot.compiled, snapshot.weights)]
    if any(digests_2.is_from_format_2(score) for score in project.test_scores):
        digests += digests_2.digests(snapshot.compiled, snapshot.weights)
    for score in project.test_scores:
        if score.digest in digests:
            loss = np.inf if score.loss is None else score.loss
            return SetScores(loss, score.accuracy, score.rmse)
    return None


def _digest(compiled: CompiledProject, weights: Array) -> str:
    content = _setup_digest(compiled) + portable_bytes(floats(weights))
    return blake2b(content, digest_size=16).hexdigest()


@lru_cache(maxsize=2)
def _setup_digest(compiled: CompiledProject) -> bytes:
    """Return a digest of everything but the weights that a test score depends on.

    It is saved, so it is made from values and from the file's own keys, never from Python's names.
    """
    project = compiled.project
    data = project.data
    conventions = project.conventions
    sets = compiled.examples.sets
    setup = [
        [data.inputs, data.targets, data.categories, data.features, data.scale],
        [msgspec.to_builtins(data.words), data.tokens],
        [layer.activation for layer in project.network.layers],
        [
            [spec.kind, spec.sources, spec.output_shape, spec.options]
            for spec in compiled.architecture.specs
        ],
        [[head.loss, head.cutoff] for head in compiled.architecture.heads],
        [conventions.half, conventions.step_at_zero, float(conventions.dead_zone or 0)],
    ]
    test_rows = portable_bytes(sets) + portable_bytes(data.rows.values[sets == TEST])
    return blake2b(json.dumps(setup, sort_keys=True).encode() + test_rows).digest()
