import runpy
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.importing import ImportChoices, read_text
from neurosim.data.text.data import from_text
from neurosim.lab.evaluation.forecasts import forecast
from neurosim.lab.evaluation.predictions import prediction_rows
from neurosim.lab.inspection.text_generation import TextGenerator
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.project.editing import edits
from neurosim.project.presets.defaults import project_for
from neurosim.ui.files.printing import EXPORTS
from tests.export.cases import SEQUENCES, SIX_REVIEWS
from tests.export.test_script import HOSTILE
from tests.projects import project_of

REVIEWS = "text,stars,liked\n" + "".join(
    f'"{start} {end}",{n % 5},{"yes" if n % 2 else "no"}\n'
    for start in ("L’acqua è un po’", "It isn't", "VERY very", "a b 😀")
    for n, end in enumerate(("calda, no?", "good!", "bad", "Perché sì"))
)
STORY = "The cat sat (on l'erba), and the dog ran.\nIt ran far!\n" * 12


@pytest.fixture(params=[".py", "torch.py"])
def script(request, tmp_path):
    """Trains a project a little, and gives its run, its weights and its script's functions."""
    if request.param == "torch.py":
        pytest.importorskip("torch")

    def export(project, epochs=2):
        open_project = OpenProject.of(project)
        run = open_project.run
        run.advance(epochs * run.compiled.training_count)
        EXPORTS[request.param].write(
            open_project._replace(position=Position(run.step)), tmp_path / "n.py"
        )
        return run.compiled, run.weights(run.step), runpy.run_path(str(tmp_path / "n.py"))

    return export


def worded(model, pairs=False):
    kinds = {"text": "words"}
    ignored = {} if model == "dense" else {"stars": "ignored"}
    data = read_text(REVIEWS, ImportChoices(kinds=kinds, roles=ignored)).data
    project = project_for(data, model=model)
    words = replace(project.data.words, pairs=pairs, left_out=("very",))
    return edits.setting(project, "data", words=words)


PREDICTING = {
    **{name: lambda name=name: project_of(SEQUENCES[name]) for name in ("recurrence", "gated")},
    "six reviews": lambda: project_of(SIX_REVIEWS),
    "pairs of words": lambda: worded("dense", pairs=True),
    **{model: lambda m=model: worded(m) for model in ("recurrent", "lstm", "transformer")},
}


@pytest.mark.parametrize("name", PREDICTING)
def test_the_script_predicts_from_words_and_sequences_as_the_product_does(script, name):
    compiled, weights, names = script(PREDICTING[name]())
    data = compiled.project.data
    _, *expected = prediction_rows(compiled, weights, data.rows.values)
    for cells, answers in zip(data.rows.cells(), expected, strict=True):
        (ours,) = names["predict"](dict(zip(data.columns, cells, strict=True))).values()
        assert str(ours) == answers[0] or ours == pytest.approx(answers[0], rel=1e-9)


@pytest.mark.parametrize("model", ["dense", "lstm"])
@pytest.mark.parametrize("key", ["sunspots", "co2"])
def test_the_script_forecasts_as_the_product_does(script, key, model):
    compiled, weights, names = script(project_for(DATA_SETS[key].load(), model=model))
    values = compiled.project.data.rows.values[:, 1]
    ours = names["forecast"](values.tolist(), 5)
    assert ours == pytest.approx(forecast(compiled, weights, len(values), 5), rel=1e-5)


WRITING = {
    "by hand": (lambda: project_of(SEQUENCES["attention"]), "the"),
    "block": (lambda: project_of(SEQUENCES["block"]), "ab"),
    "letters": (lambda: project_for(from_text(STORY, is_list=False)), "The c"),
    "words": (lambda: project_for(from_text(STORY, "words", False), model="lstm"), "the cat"),
    "list": (lambda: project_for(from_text("ada\nbice\ncarlo\n" * 9), model="recurrent"), "b"),
    "pairs": (lambda: project_for(from_text(STORY + HOSTILE, is_list=False), model="dense"), ""),
}


@pytest.mark.parametrize("name", WRITING)
def test_the_script_writes_the_same_likeliest_text(script, name):
    make, start = WRITING[name]
    compiled, weights, names = script(make(), 15)
    writer = TextGenerator(compiled, weights)
    expected = "".join(writer.spelled(writer.write(writer.read(start), 45, 0, 0)))
    assert names["write"](start, 45, 0) == expected
    assert len(np.unique([*expected])) > 2


def test_a_writing_script_runs_alone_and_names_a_token_that_it_lacks(script, tmp_path):
    script(WRITING["words"][0]())
    good, bad = (
        subprocess.run(
            [sys.executable, "n.py", start], cwd=tmp_path, capture_output=True, text=True
        )
        for start in ("the cat", "the fox")
    )
    assert good.stdout.startswith("the cat ")
    assert (bad.returncode, bad.stderr.strip()[-3:]) == (1, "fox")
