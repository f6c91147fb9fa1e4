"""The scores to beat: what a text or a series gives away without any network."""

from functools import lru_cache

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.evaluation.kinds import evaluation_for
from neurosim.lab.evaluation.kinds.table import Baseline
from neurosim.project.compiling.compiled_project import CompiledProject


@lru_cache(maxsize=2)
def baselines(compiled: CompiledProject) -> list[Baseline]:
    """Return the baselines that suit the data, on the validation rows or else the training rows."""
    set_index = VALIDATION if compiled.examples.counts[VALIDATION] else TRAINING
    return evaluation_for(compiled).baselines(set_index)
