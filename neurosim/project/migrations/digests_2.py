"""The digests under which format 2 saved its test scores.

They were made from the way in which Python printed that release's classes. The classes have other
names now, so their old text is spelled out here and must never change.
"""

from functools import lru_cache
from hashlib import blake2b

from msgspec.structs import replace

from neurosim.data.options import Wording
from neurosim.data.split import TEST
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.lstm import LstmSpec
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.arrays import portable_bytes
from neurosim.project.schema.document import Project, TestScore

_PREFIX = "format 2: "
_WINDOW = ", window=Window(size={size}, stride={stride}, padding={padding})"
_PRINTED_OPTIONS = {
    "embedding": ", tokens={spec.tokens}",
    "convolution": _WINDOW + ", flips={flip_kernel}",
    "pooling": _WINDOW + ", take={take!r}",
    "attention": ", heads={heads}, causal={causal}, scaled={scaled}",
}


def with_digests_marked(project: Project) -> Project:
    """Mark each test score's digest as one of format 2, since it cannot be made anew here."""
    scores = tuple(replace(score, digest=_PREFIX + score.digest) for score in project.test_scores)
    return replace(project, test_scores=scores)


def is_from_format_2(score: TestScore) -> bool:
    return score.digest.startswith(_PREFIX)


def digests(compiled: CompiledProject, weights: Array) -> list[str]:
    """Return the marked digests that format 2 could have given these weights.

    There are two, since a new LSTM printed its forget bias as 1 and a saved one as 1.0.
    """
    found = []
    for prints_point in (True, False):
        content = _setup_digest(compiled, prints_point) + portable_bytes(floats(weights))
        found.append(_PREFIX + blake2b(content, digest_size=16).hexdigest())
    return found


@lru_cache(maxsize=2)
def _setup_digest(compiled: CompiledProject, prints_point: bool) -> bytes:
    """Return format 2's digest of all that a test score depends on, besides the weights.

    `prints_point` says whether a whole forget bias is printed as 1.0 rather than as 1.
    """
    project = compiled.project
    architecture = compiled.architecture
    sets = compiled.examples.sets
    data = project.data
    conventions = project.conventions
    values: list[object] = [data.inputs, data.targets, data.categories, data.features, data.scale]
    values.append([layer.activation for layer in project.network.layers])
    if not project.network.is_dense_chain:
        values.append([(spec.kind, spec.sources) for spec in architecture.specs])
    values += [
        _printed_layer(spec, prints_point) for spec in architecture.specs if spec.shares_weights
    ]
    parts = [ascii(value) for value in values]
    if data.words or data.tokens:
        parts += [_printed_words(data.words), ascii(data.tokens)]
    parts += [ascii(head.cutoff) for head in architecture.heads if head.cutoff]
    parts.append(ascii([head.loss for head in architecture.heads]))
    dead_zone = float(conventions.dead_zone or 0)
    parts.append(ascii((conventions.half, conventions.step_at_zero, dead_zone)))
    test_rows = portable_bytes(sets) + portable_bytes(data.rows.values[sets == TEST])
    return blake2b(f"({', '.join(parts)})".encode() + test_rows).digest()


def _printed_layer(spec: LayerSpec, prints_point: bool) -> str:
    """Return the text that release 0.2 printed for a layer."""
    if isinstance(spec, LstmSpec):
        bias = repr(float(spec.forget_bias))
        options = f", forget_bias={bias if prints_point else bias.removesuffix('.0')}"
    else:
        options = _PRINTED_OPTIONS.get(spec.kind, "").format(spec=spec, **spec.options)
    shapes = f"reads={spec.sources}, sees={spec.input_shapes}, gives={spec.output_shape}"
    return f"{spec.kind.capitalize()}Plan({shapes}, activation={spec.activation!r}{options})"


def _printed_words(words: Wording | None) -> str:
    """Return the text that release 0.2 printed for the options of sentences."""
    if words is None:
        return "None"
    return (
        f"Wording(columns={words.columns!a}, size={words.size}, pairs={words.pairs}, "
        f"left_out={words.left_out!a})"
    )
