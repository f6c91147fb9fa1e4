"""`neurosim.open`, and the model that it gives. docs/python.md is their manual."""

import os
from functools import partial
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from neurosim.api import console, keywords, notebook_display, opening, records
from neurosim.api.opening import blaming
from neurosim.api.threads import one_thread
from neurosim.data.rows import whole
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Training
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.language import InputError, read_number, read_whole, show_count, tr, translation
from neurosim.project.editing import edits
from neurosim.project.files import privacy, project_file
from neurosim.project.files.safe_writing import Path, sparing, stamp
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import SavedExperiment

_SEQUENCE_MODELS = ("recurrent", "lstm", "transformer")


def open(source: Any, targets: Any = None, *, language: str | None = None, **flags: Any) -> "Model":
    """A project, a lesson's name, a data file, a folder of pictures, a data frame or arrays.

    The keywords are the commands' flags, such as `hidden="8-8"` or `target="price"`.
    """
    if language is not None:
        keywords.check_choice("language", language, translation.LANGUAGES)
        translation.use(language)
    with one_thread():
        if not isinstance(source, str | os.PathLike):
            return Model(_in_memory(source, targets, flags), is_fresh=True)
        if targets is not None:
            raise InputError(tr("A file has its own targets. Name their column with target=…"))
        open_project = opening.open_bench(keywords.flags_of(flags, os.fspath(source)))
    model = Model(open_project, is_fresh=not opening.is_project(os.fspath(source)))
    if project_file.is_project(source):
        model._own[os.path.realpath(source)] = stamp(source)
    return model


def _in_memory(source: Any, targets: Any, flags: dict[str, Any]) -> OpenProject:
    from neurosim.api import in_memory
    from neurosim.data.importing import interpret

    given, columns = keywords.flags_of(flags), in_memory.columns_of(source)
    if columns is None:
        data = in_memory.array_data(source, targets, given.model in _SEQUENCE_MODELS)
        return opening.fresh_bench(data, "", given, opening.choices_of(given))
    given.kind = [f"{name}=category" for name in in_memory.coded(source)] + (given.kind or [])
    if targets is not None:
        columns, given.target = in_memory.with_targets(columns, targets)
    data, _, notes, *_ = interpret(in_memory.source_of(columns), opening.choices_of(given))
    console.tell(notes)
    return opening.fresh_bench(data, "", given)


class Model:
    """A project with its run. Bad input raises InputError, and changes nothing."""

    def __init__(self, open_project: OpenProject, is_fresh: bool = False) -> None:
        """It `is_fresh` if it was made from data, rather than opened as a project."""
        self.open_project, self._is_fresh = open_project, is_fresh
        # The files that it may replace, as they were when it last read or wrote them.
        self._own: dict[str, object] = {}

    def __repr__(self) -> str:
        run = self.open_project.run
        sizes = "-".join(map(str, run.compiled.architecture.sizes))
        return f"<neurosim.Model {sizes}, epochs={run.epochs}>"

    def _repr_html_(self) -> str:
        html = partial(
            notebook_display.parts_html, self.open_project, "network", "scores", "confusion"
        )
        return notebook_display.ShownDict({}, html)._repr_html_()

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
            open_project = self._with(flags | {"epochs": epochs})
            if (done := open_project.run.epochs) > open_project.project.training.epochs:
                console.tell([tr("The run already has {n} epochs.", n=show_count(done))])
                if epochs is not None:
                    open_project = open_project.edited(
                        partial(edits.setting, section="training", epochs=done)
                    )
            try:
                seconds = console.train(open_project.run, open_project.project.training.epochs)
            finally:
                # An interrupted run keeps what it has learned.
                self.open_project = open_project = open_project.at(
                    Position(open_project.run.result_step)
                )
            result = _as_json(outcome(open_project, seconds))
        if open_project.run.verdict == "diverged":
            console.tell([f"neurosim: {verdict_text(open_project.run)}"])
        return notebook_display.ShownDict(
            result, partial(notebook_display.parts_html, open_project, "scores")
        )

    def steps(self, epochs: int | None = None, **flags: Any) -> list[dict[str, Any]]:
        """From the start of the run: what `steps --json` prints. The model stays as it is."""
        with one_thread():
            open_project = self._with(flags | {"epochs": epochs}, from_start=True)
            open_project = (
                open_project._replace(run=open_project.run.fork(open_project.run.step))
                if not open_project.run.verdict
                else open_project
            )
            step = records.stepped(open_project)
            found = [*map(_as_json, records.records(open_project.run, step))]
        return notebook_display.ShownList(
            found, partial(notebook_display.steps_html, open_project, step)
        )

    def predict(
        self, examples: Any, /, probabilities: bool = False, **flags: Any
    ) -> list[dict[str, Any]]:
        """A dict for each example, by target. They may come in any form that `open` takes."""
        from neurosim.api.predicting import file_table, memory_table

        keywords.check_known(flags, keywords.FOR_PREDICTING)
        open_project = self._with({"threshold": flags.get("threshold")})
        choices, data = opening.choices_of(keywords.flags_of(flags)), open_project.project.data
        with one_thread():
            is_file = isinstance(examples, str | os.PathLike)
            header, *rows = (
                file_table(open_project, os.fspath(examples), choices)
                if is_file
                else memory_table(open_project, examples, choices)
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
        return notebook_display.ShownList(found, partial(notebook_display.rows_html, found))

    def write(
        self,
        start: str = "",
        length: int | str = 200,
        temperature: float | str = 0.8,
        seed: int | str = 0,
    ) -> str:
        """A language model's start, and so many more tokens."""
        from neurosim.lab.inspection import text_generation

        with blaming("length"):
            if not 0 <= (count := read_whole(str(length))) <= text_generation.MOST_WRITTEN:
                limit = f"≥ 0, ≤ {show_count(text_generation.MOST_WRITTEN)}"
                raise InputError(tr("It must be {limit}.", limit=limit))
        with blaming("temperature"):
            if (freedom := read_number(str(temperature))) < 0:
                raise InputError(tr("It must be {limit}.", limit="≥ 0"))
        with blaming("seed"):
            picks = checked(Training, "seed", read_whole(str(seed)))
        with one_thread():
            model = text_generation.TextGenerator(self.open_project.run.compiled, self._flat())
            with blaming("start"):
                tokens = model.read(start)
            return "".join(model.spelled(model.write(tokens, count, freedom, picks)))

    def tune(self, folds: int = 5, sample: int = 0, **trials: Any) -> dict[str, Any]:
        """Cross-validate each combination of these lists. Returns what `tune --json` prints."""
        from neurosim.api.tuning import findings, tuned
        from neurosim.lab.experiments.background_job import is_alike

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
            tuning = tuned(self.open_project.project, texts, str(folds), str(sample))
        project, typed = (
            self.open_project.project,
            ((k, "; ".join(v)) for k, v in tuning.trials.items()),
        )
        others = (each for each in project.tuning.outcomes if not is_alike(each.data, project.data))
        found = SavedExperiment(
            (*typed,), (*tuning.counts.items(),), (tuning.outcome(), *others)[:100]
        )
        self.open_project = self.open_project._replace(project=replace(project, tuning=found))
        return notebook_display.ShownDict(
            _as_json(findings(tuning)), partial(notebook_display.tuning_html, tuning)
        )

    def save(self, path: Path, force: bool = False) -> None:
        """As a project, with its run. Replacing a file that holds something else takes `force`."""
        real, saved = os.path.realpath(path), self.open_project.saved()
        with sparing(() if force or self._own.get(real, ()) == stamp(path) else [path]):
            project_file.save(saved, path)
        self._own[real] = stamp(path)
        console.tell(filter(None, [privacy.project_warning(saved)]))

    def _with(self, flags: dict[str, Any], from_start: bool = False) -> OpenProject:
        if all(value is None for value in flags.values()):
            return self.open_project
        is_fresh = self._is_fresh and not self.open_project.run.step
        open_project = opening.with_flags(
            self.open_project, keywords.flags_of(flags), from_start, is_fresh
        )
        return open_project.reset() if is_fresh else open_project

    def _flat(self) -> Array:
        return self.open_project.run.weights(self.open_project.position.step)

    def _arrays(self, key: str) -> list[Array | None]:
        architecture = self.open_project.run.compiled.architecture
        layers = map(records.layer_weights, architecture.specs, architecture.matrices(self._flat()))
        return [np.array(layer[key]) if key in layer else None for layer in layers]


def _as_json(value: dict[str, Any]) -> dict[str, Any]:
    """With None for what is not finite."""
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(value))
    return plain
