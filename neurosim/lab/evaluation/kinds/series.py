"""A series: the score of repeating the last value."""

from neurosim.data.series.data import SeriesData
from neurosim.lab.evaluation import forecasts
from neurosim.lab.evaluation.kinds.table import Baseline, TableEvaluation
from neurosim.language import tr_noop


class SeriesEvaluation(TableEvaluation):
    """A forecast has to do better than saying that nothing will change."""

    data: SeriesData

    def last_value_rmse(self, set_index: int) -> float:
        return forecasts.same_as_last(self.compiled, set_index)

    def baselines(self, set_index: int) -> list[Baseline]:
        architecture = self.compiled.architecture
        head = architecture.heads[0]
        if head.loss != "squared" or head.is_class:
            return []
        rmse = self.last_value_rmse(set_index)
        loss = (rmse / self.compiled.targets[0].spread) ** 2
        if architecture.conventions.half:
            loss /= 2
        return [Baseline("same_as_last", tr_noop("the same as last time"), float(loss), rmse)]
