"""`neurosim.open`, and the model that it gives. docs/python.md is their manual."""

import os
from functools import partial
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from neurosim.api import console, keywords, notebook_display, opening, records
from neurosim.api.options import OpenOptions, errors_of_flag
from neurosim.api.threads import one_thread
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

_SEQUENCE_MODELS = ("recurrent", "lstm", "transformer")


def open(source: Any, targets: Any = None, *, language: str | None = None, **flags: Any) -> "Model":
    """Open a project, a lesson by name, a data file, a folder of pictures, a data frame or arrays.

    The keywords are the commands' flags, such as `hidden="8-8"` or `target="price"`.
    """
    if language is not None:
        translation.use(keywords.checked_choice("language", language, translation.LANGUAGES))
    with one_thread():
        if not isinstance(source, str | os.PathLike):
            options = keywords.options_from(flags)
            return Model(_open_in_memory(source, targets, options), is_fresh=True)
        if targets is not None:
            raise InputError(tr("A file has its own targets. Name their column with target=…"))
        file = os.fspath(source)
        open_project = opening.open_file(file, keywords.options_from(flags))
    model = Model(open_project, is_fresh=not opening.is_project(file))
    if project_file.is_project(source):
        model._file_stamps[os.path.realpath(source)] = stamp(source)
    return model


def _open_in_memory(source: Any, targets: Any, options: OpenOptions) -> OpenProject:
    """Return the default project for arrays, a data frame, a dict of columns or a list of rows."""
    from neurosim.api import in_memory
    from neurosim.data.importing import interpret

    columns = in_memory.columns_of(source)
    if columns is None:
        is_sequence = options.settings.get("model") in _SEQUENCE_MODELS
        data = in_memory.array_data(source, targets, is_sequence)
        return opening.new_project(data, "", options, options.choices)
    # A data frame's own categories count, unless the keywords say otherwise.
    kinds = dict.fromkeys(in_memory.numeric_categories(source), "category")
    choices = replace(options.choices, kinds={**kinds, **options.choices.kinds})
    if targets is not None:
        columns, target_names = in_memory.with_targets(columns, targets)
        choices = replace(choices, targets=tuple(target_names))
    table = interpret(in_memory.source_of(columns), choices)
    console.print_notes(table.notes)
    return opening.new_project(table.data, "", options)


class Model:
    """A project with its run. Bad input raises InputError, and changes nothing."""

    def __init__(self, open_project: OpenProject, is_fresh: bool = False) -> None:
        """Wrap an open project, which `is_fresh` if it was made from data and not loaded."""
        self.open_project = open_project
        self._is_fresh = is_fresh
        # The files that it may replace, as they were when it last read or wrote them.
        self._file_stamps: dict[str, object] = {}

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
        """A copy of each layer's weights, shaped as in a project file, or None if it has none."""
        return self._arrays("weights")

    @property
    def biases(self) -> list[Array | None]:
        """A copy of each layer's biases, or None if it has none."""
        return self._arrays("biases")

    def train(self, epochs: int | None = None, **flags: Any) -> dict[str, Any]:
        """Train until the run has this many epochs in all. Return what `train --json` prints."""
        from neurosim.api.training import outcome

        with one_thread():
            open_project = self._with_keywords(flags | {"epochs": epochs})
            done = open_project.run.epochs
            if done > open_project.project.training.epochs:
                console.print_notes([tr("The run already has {n} epochs.", n=show_count(done))])
                if epochs is not None:
                    open_project = open_project.edited(
                        lambda project: edits.setting(project, "training", epochs=done)
                    )
            try:
                seconds = console.train(open_project.run, open_project.project.training.epochs)
            finally:
                # An interrupted run keeps what it has learned.
                open_project = open_project.at(Position(open_project.run.result_step))
                self.open_project = open_project
            result = _as_json(outcome(open_project, seconds))
        if open_project.run.verdict == "diverged":
            console.print_notes([f"neurosim: {verdict_text(open_project.run)}"])
        return notebook_display.ShownDict(
            result, partial(notebook_display.parts_html, open_project, "scores")
        )

    def steps(self, epochs: int | None = None, **flags: Any) -> list[dict[str, Any]]:
        """Return what `steps --json` prints, from the run's start. The model stays as it is."""
        with one_thread():
            open_project = self._with_keywords(flags | {"epochs": epochs}, from_start=True)
            run = open_project.run
            if not run.verdict:
                # Training a copy leaves the model's own run as it is.
                open_project = open_project._replace(run=run.fork(run.step))
            step = records.stepped(open_project)
            found = [*map(_as_json, records.records(open_project.run, step))]
        return notebook_display.ShownList(
            found, partial(notebook_display.steps_html, open_project, step)
        )

    def predict(
        self, examples: Any, /, probabilities: bool = False, **flags: Any
    ) -> list[dict[str, Any]]:
        """Return a dict of answers for each example. Examples come in any form `open` takes."""
        from neurosim.api.predicting import as_dicts, file_table, memory_table

        keywords.check_known(flags, keywords.PREDICTING_KEYWORDS)
        open_project = self._with_keywords({"threshold": flags.get("threshold")})
        choices = keywords.options_from(flags).choices
        with one_thread():
            if isinstance(examples, str | os.PathLike):
                table = file_table(open_project, os.fspath(examples), choices)
            else:
                table = memory_table(open_project, examples, choices)
            answers = as_dicts(table, open_project.project.data, probabilities)
        return notebook_display.ShownList(answers, partial(notebook_display.rows_html, answers))

    def write(
        self,
        start: str = "",
        length: int | str = 200,
        temperature: float | str = 0.8,
        seed: int | str = 0,
    ) -> str:
        """Return the start, followed by `length` tokens that the language model writes."""
        from neurosim.lab.inspection import text_generation

        with errors_of_flag("length"):
            count = read_whole(str(length))
            if not 0 <= count <= text_generation.MOST_WRITTEN:
                limit = f"≥ 0, ≤ {show_count(text_generation.MOST_WRITTEN)}"
                raise InputError(tr("It must be {limit}.", limit=limit))
        with errors_of_flag("temperature"):
            temperature = read_number(str(temperature))
            if temperature < 0:
                raise InputError(tr("It must be {limit}.", limit="≥ 0"))
        with errors_of_flag("seed"):
            checked_seed = checked(Training, "seed", read_whole(str(seed)))
        with one_thread():
            model = text_generation.TextGenerator(
                self.open_project.run.compiled, self._parameters()
            )
            with errors_of_flag("start"):
                tokens = model.read(start)
            return "".join(model.spelled(model.write(tokens, count, temperature, checked_seed)))

    def tune(self, folds: int = 5, sample: int = 0, **trials: Any) -> dict[str, Any]:
        """Cross-validate each combination of these lists. Return what `tune --json` prints."""
        from neurosim.api.tuning import findings, run_tuning, with_tuning

        texts = [_trial_text(keyword, values) for keyword, values in trials.items()]
        project = self.open_project.project
        with one_thread():
            tuning = run_tuning(project, texts, str(folds), str(sample))
        self.open_project = self.open_project._replace(project=with_tuning(project, tuning))
        return notebook_display.ShownDict(
            _as_json(findings(tuning)), partial(notebook_display.tuning_html, tuning)
        )

    def save(self, path: Path, force: bool = False) -> None:
        """Save the project with its run. It takes `force` to replace some other file."""
        real_path = os.path.realpath(path)
        saved = self.open_project.saved()
        may_replace = force or self._file_stamps.get(real_path, ()) == stamp(path)
        with sparing([] if may_replace else [path]):
            project_file.save(saved, path)
        self._file_stamps[real_path] = stamp(path)
        if warning := privacy.project_warning(saved):
            console.print_notes([warning])

    def _with_keywords(self, flags: dict[str, Any], from_start: bool = False) -> OpenProject:
        """Return the open project as these keywords change it. The model stays as it is."""
        if all(value is None for value in flags.values()):
            return self.open_project
        is_fresh = self._is_fresh and not self.open_project.run.step
        open_project = opening.with_options(
            self.open_project, keywords.options_from(flags), from_start, is_fresh
        )
        return open_project.reset() if is_fresh else open_project

    def _parameters(self) -> Array:
        """Return the flat vector of all weights and biases."""
        return self.open_project.run.weights(self.open_project.position.step)

    def _arrays(self, key: str) -> list[Array | None]:
        """Return each layer's "weights" or "biases"."""
        architecture = self.open_project.run.compiled.architecture
        layers = map(
            records.layer_weights, architecture.specs, architecture.matrices(self._parameters())
        )
        return [np.array(layer[key]) if key in layer else None for layer in layers]


def _trial_text(keyword: str, values: object) -> str:
    """Return a keyword of `tune` as --try would be given it, such as "rate=0.1;0.3;"."""
    if not isinstance(values, str):
        # A semicolon after even a lone value keeps any comma or space inside that value.
        values = "".join(f"{keywords.as_text(keyword, v)};" for v in keywords.as_list(values))
    return f"{keyword.replace('_', '-')}={values}"


def _as_json(value: dict[str, Any]) -> dict[str, Any]:
    """Return the value as it would be read back from JSON, with None for what is not finite."""
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(value))
    return plain
