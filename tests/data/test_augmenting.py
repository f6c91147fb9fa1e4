import numpy as np
import pytest
from msgspec.structs import replace

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.datasets.generators import generate, recipe_for
from neurosim.data.examples import examples_of
from neurosim.data.options import Augmentation
from neurosim.data.pictures.augmenting import warped
from neurosim.engine.seeded_random import SeededRandom
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import project_for

ALL = Augmentation(1, 20, 0.1)


def altered(data, settings, rows=slice(0, 200), epoch=0):
    examples = examples_of(data)
    inputs = examples.inputs("float64")[rows, :-1].copy()
    before = inputs.copy()
    examples.encoder.augmenter(settings)(inputs, SeededRandom(3), epoch, rows.start)
    return before, inputs


def test_a_picture_turns_clockwise_and_moves_right_and_down():
    picture = np.arange(1.0, 17).reshape(1, 4, 4)

    def warp(*how):
        return warped(picture, *np.array(how, float)[:, None])[0]

    assert warp(np.pi / 2, 0, 0) == pytest.approx(np.rot90(picture[0], -1), abs=1e-5)
    assert warp(0, 1, 2).tolist() == [[0] * 4, [0] * 4, [0, 1, 2, 3], [0, 5, 6, 7]]
    assert warp(0, -0.5, 0)[0].tolist() == [1.5, 2.5, 3.5, 2]


@pytest.mark.parametrize("key", ["digits", "penguins"])
def test_a_row_is_altered_by_its_epoch_and_position_alone(key):
    data = DATA_SETS[key].load()
    before, whole = altered(data, ALL)
    assert (whole != before).any(axis=1).all()
    assert (altered(data, ALL, slice(37, 50))[1] == whole[37:50]).all()
    assert (altered(data, ALL, epoch=1)[1] != whole).any(axis=1).all()


def test_jitter_has_the_size_asked_for_and_spares_categories():
    before, after = altered(DATA_SETS["penguins"].load(), Augmentation(noise=0.2))
    assert (after - before).std(axis=0) == pytest.approx([0.2] * 4 + [0] * 4, abs=0.03)


def test_a_feature_follows_its_jittered_columns():
    _, after = altered(replace(generate(recipe_for("moons")), features=("x1·x2",)), ALL)
    assert after[:, 2] == pytest.approx(after[:, 0] * after[:, 1])


def test_an_augmented_run_replays_to_the_same_bits_and_differs_from_a_plain_one():
    data = DATA_SETS["digits"].load()
    plain, long, short = (
        Run(CompiledProject(project_for(replace(data, augmentation=each))))
        for each in (Augmentation(), ALL, ALL)
    )
    for run, step in ((plain, 1500), (long, 4000), (short, 700), (short, 1500)):
        run.advance(step)
    assert long.weights(1500).tobytes() == short.weights(1500).tobytes()
    assert long.weights(1500).tobytes() != plain.weights(1500).tobytes()
    assert (long.compiled.inputs == plain.compiled.inputs).all()
