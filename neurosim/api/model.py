"""`neurosim.open`, and the model that it gives. docs/python.md is their manual."""

import os
from functools import partial
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from neurosim.api import console, keywords, opening, records, shown
from neurosim.api.opening import blaming
from neurosim.api.threads import one_thread
from neurosim.data.table import whole
from neurosim.engine.pencil import Array
from neurosim.engine.settings import Training
from neurosim.lab.bench import Bench
from neurosim.lab.stages import Position
from neurosim.lab.verdicts import verdict_text
from neurosim.language import InputError, read_number, read_whole, show_count, tr, words
from neurosim.project import edits, files, privacy
from neurosim.project.complaints import checked
from neurosim.project.document import Experiment
from neurosim.project.writing import Path, sparing, stamp

_SEQUENCE_MODELS = ("recurrent", "lstm", "transformer")


def open(source: Any, targets: Any = None, *, language: str | None = None, **flags: Any) -> "Model":
    """A project, a lesson's name, a data file, a folder of pictures, a data frame or arrays.

    The keywords are the commands' flags, such as `hidden="8-8"` or `target="price"`.
    """
    if language is not None:
        keywords.check_choice("language", language, words.LANGUAGES)
        words.use(language)
    with one_thread():
        if not isinstance(source, str | os.PathLike):
            return Model(_in_memory(source, targets, flags), is_fresh=True)
        if targets is not None:
            raise InputError(tr("A file has its own targets. Name their column with target=…"))
        bench = opening.open_bench(keywords.flags_of(flags, os.fspath(source)))
    model = Model(bench, is_fresh=not opening.is_project(os.fspath(source)))
    if files.is_project(source):
        model._own[os.path.realpath(source)] = stamp(source)
    return model


def _in_memory(source: Any, targets: Any, flags: dict[str, Any]) -> Bench:
    from neurosim.api import memory
    from neurosim.data.reading import interpret

    given, columns = keywords.flags_of(flags), memory.columns_of(source)
    if columns is None:
        data = memory.array_data(source, targets, given.model in _SEQUENCE_MODELS)
        return opening.fresh_bench(data, "", given, opening.choices_of(given))
    given.kind = [f"{name}=category" for name in memory.coded(source)] + (given.kind or [])
    if targets is not None:
        columns, given.target = memory.with_targets(columns, targets)
    data, _, notes, *_ = interpret(memory.source_of(columns), opening.choices_of(given))
    console.tell(notes)
    return opening.fresh_bench(data, "", given)


class Model:
    """A project with its run. Bad input raises InputError, and changes nothing."""

    def __init__(self, bench: Bench, is_fresh: bool = False) -> None:
        """It `is_fresh` if it was made from data, rather than opened as a project."""
        self.bench, self._is_fresh = bench, is_fresh
        # The files that it may replace, as they were when it last read or wrote them.
        self._own: dict[str, object] = {}

    def __repr__(self) -> str:
        run = self.bench.run
        sizes = "-".join(map(str, run.problem.shape.sizes))
        return f"<neurosim.Model {sizes}, epochs={run.epochs}>"

    def _repr_html_(self) -> str:
        html = partial(shown.parts_html, self.bench, "network", "scores", "confusion")
        return shown.ShownDict({}, html)._repr_html_()

    @property
    def weights(self) -> list[Array | None]:
        """A copy of each layer's, in the shape of a project file; None if it has none."""
        return self._arrays("weights")

    @property
    def biases(self) -> list[Array | None]:
        return self._arrays("biases")

    def train(self, epochs: int | None = None, **flags: Any) -> dict[str, Any]:
        """Go on until the run has so many epochs in all. Returns what `train --json` prints."""
        from neurosim.api.training import outcome

        with one_thread():
            bench = self._with(flags | {"epochs": epochs})
            if (done := bench.run.epochs) > bench.project.training.epochs:
                console.tell([tr("The run already has {n} epochs.", n=show_count(done))])
                if epochs is not None:
                    bench = bench.edited(partial(edits.setting, section="training", epochs=done))
            try:
                seconds = console.train(bench.run, bench.project.training.epochs)
            finally:
                # An interrupted run keeps what it has learned.
                self.bench = bench = bench.at(Position(bench.run.result_step))
            result = _as_json(outcome(bench, seconds))
        if bench.run.verdict == "diverged":
            console.tell([f"neurosim: {verdict_text(bench.run)}"])
        return shown.ShownDict(result, partial(shown.parts_html, bench, "scores"))

    def steps(self, epochs: int | None = None, **flags: Any) -> list[dict[str, Any]]:
        """From the start of the run: what `steps --json` prints. The model stays as it is."""
        with one_thread():
            bench = self._with(flags | {"epochs": epochs}, from_start=True)
            bench = (
                bench._replace(run=bench.run.fork(bench.run.step))
                if not bench.run.verdict
                else bench
            )
            step = records.stepped(bench)
            found = [*map(_as_json, records.records(bench.run, step))]
        return shown.ShownList(found, partial(shown.steps_html, bench, step))

    def predict(
        self, examples: Any, /, probabilities: bool = False, **flags: Any
    ) -> list[dict[str, Any]]:
        """A dict for each example, by target. They may come in any form that `open` takes."""
        from neurosim.api.predicting import file_table, memory_table

        keywords.check_known(flags, keywords.FOR_PREDICTING)
        bench = self._with({"threshold": flags.get("threshold")})
        choices, data = opening.choices_of(keywords.flags_of(flags)), bench.project.data
        with one_thread():
            is_file = isinstance(examples, str | os.PathLike)
            header, *rows = (
                file_table(bench, os.fspath(examples), choices)
                if is_file
                else memory_table(bench, examples, choices)
            )
        spelled = dict(zip(data.columns, data.rows.words, strict=True))
        kept = [
            k
            for k, name in enumerate(header)
            if name in (*spelled, "file") or (probabilities and name.startswith("P("))
        ]

        def cell(name: str, value: Any) -> Any:
            """A class that is a number, or True or False, comes back as one."""
            if value and {*spelled.get(name, ())} == {"True", "False"}:
                return value == "True"
            is_code = isinstance(value, str) and value and not spelled.get(name, True)
            return whole(float(value)) if is_code else None if value == "" else value

        found = [{header[k]: cell(header[k], row[k]) for k in kept} for row in rows]
        return shown.ShownList(found, partial(shown.rows_html, found))

    def write(
        self,
        start: str = "",
        length: int | str = 200,
        temperature: float | str = 0.8,
        seed: int | str = 0,
    ) -> str:
        """A language model's start, and so many more tokens."""
        from neurosim.lab import writer

        with blaming("length"):
            if not 0 <= (count := read_whole(str(length))) <= writer.MOST_WRITTEN:
                limit = f"≥ 0, ≤ {show_count(writer.MOST_WRITTEN)}"
                raise InputError(tr("It must be {limit}.", limit=limit))
        with blaming("temperature"):
            if (freedom := read_number(str(temperature))) < 0:
                raise InputError(tr("It must be {limit}.", limit="≥ 0"))
        with blaming("seed"):
            picks = checked(Training, "seed", read_whole(str(seed)))
        with one_thread():
            model = writer.Writer(self.bench.run.problem, self._flat())
            with blaming("start"):
                tokens = model.read(start)
            return "".join(model.spelled(model.write(tokens, count, freedom, picks)))

    def tune(self, folds: int = 5, sample: int = 0, **trials: Any) -> dict[str, Any]:
        """Cross-validate each combination of these lists. Returns what `tune --json` prints."""
        from neurosim.api.tuning import findings, tuned
        from neurosim.lab.job import is_alike

        texts = [
            f"{name.replace('_', '-')}="
            + (
                values
                if isinstance(values, str)
                else "".join(f"{keywords.as_text(name, k)};" for k in keywords.several(values))
            )
            for name, values in trials.items()
        ]
        with one_thread():
            tuning = tuned(self.bench.project, texts, str(folds), str(sample))
        project, typed = self.bench.project, ((k, "; ".join(v)) for k, v in tuning.trials.items())
        others = (each for each in project.tuning.outcomes if not is_alike(each.data, project.data))
        found = Experiment((*typed,), (*tuning.counts.items(),), (tuning.outcome(), *others)[:100])
        self.bench = self.bench._replace(project=replace(project, tuning=found))
        return shown.ShownDict(_as_json(findings(tuning)), partial(shown.tuning_html, tuning))

    def save(self, path: Path, force: bool = False) -> None:
        """As a project, with its run. Replacing a file that holds something else takes `force`."""
        real, saved = os.path.realpath(path), self.bench.saved()
        with sparing(() if force or self._own.get(real, ()) == stamp(path) else [path]):
            files.save(saved, path)
        self._own[real] = stamp(path)
        console.tell(filter(None, [privacy.project_warning(saved)]))

    def _with(self, flags: dict[str, Any], from_start: bool = False) -> Bench:
        if all(value is None for value in flags.values()):
            return self.bench
        is_fresh = self._is_fresh and not self.bench.run.step
        bench = opening.with_flags(self.bench, keywords.flags_of(flags), from_start, is_fresh)
        return bench.reset() if is_fresh else bench

    def _flat(self) -> Array:
        return self.bench.run.weights(self.bench.position.step)

    def _arrays(self, key: str) -> list[Array | None]:
        shape = self.bench.run.problem.shape
        layers = map(records.layer_weights, shape.plans, shape.matrices(self._flat()))
        return [np.array(layer[key]) if key in layer else None for layer in layers]


def _as_json(value: dict[str, Any]) -> dict[str, Any]:
    """With None for what is not finite."""
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(value))
    return plain
