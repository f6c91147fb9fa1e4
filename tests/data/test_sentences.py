import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from neurosim.data.importing import ImportChoices, read_text
from neurosim.data.preparation.sentences import words_of
from neurosim.data.split import TRAINING
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import project_for


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("L'acqua è un po' calda", "l' acqua è un po' calda"),
        ("L’ACQUA È un po’ calda!", "l' acqua è un po' calda"),
        ("perche\u0301, dell'olio", "perché dell' olio"),
        ("I don't think it’s 'good'", "i don't think it's good"),
        ("top👍🏽👍 10/10", "top 👍 👍 10 10"),
        ("…", ""),
    ],
)
def test_a_sentence_splits_into_its_words(sentence, words):
    assert words_of(sentence) == words.split()


def table(sentences):
    lines = (f'"{text}",{"yes" if n % 2 else "no"}' for n, text in enumerate(sentences))
    return "\n".join(["review,liked", *lines])


def counted(sentences, **wording):
    data = read_text(table(sentences), ImportChoices(kinds={"review": "words"})).data
    compiled = CompiledProject(project_for(replace(data, words=replace(data.words, **wording))))
    return compiled, compiled.encoder.encode(data.rows.values)[:, :-1]


@given(st.lists(st.lists(st.sampled_from([*"abcde"]), min_size=1, max_size=6), min_size=4))
def test_each_input_is_how_often_its_word_stands_in_the_sentence(sentences):
    sentences = [["x", *words] for words in sentences]
    compiled, counts = counted(map(" ".join, sentences))
    names = compiled.encoder.names
    assert counts.tolist() == [[words.count(name) for name in names] for words in sentences]


def test_the_vocabulary_comes_from_the_training_rows_alone():
    compiled, _ = counted(f"word{n} is here" for n in range(60))
    learned = np.flatnonzero(compiled.examples.sets == TRAINING)
    assert len(learned) < 60
    assert {*compiled.encoder.names} == {"is", "here", *(f"word{n}" for n in learned)}


@pytest.mark.parametrize(
    ("wording", "names"),
    [
        ({"size": 2}, {"good", "not"}),
        ({"left_out": ("NOT", "so")}, {"good", "bad"}),
        ({"pairs": True, "left_out": ("so",)}, {"good", "not", "bad", "not good", "good good"}),
    ],
)
def test_the_vocabulary_can_be_set(wording, names):
    compiled, _ = counted(["not good", "good good", "not so good", "bad"], **wording)
    assert {*compiled.encoder.names} == names


def test_counts_stand_beside_other_columns():
    text = "stars,review,y\n5,very good,1\n1,very bad,0\n4,good good,1\n2,so bad,0"
    data = read_text(text, ImportChoices(kinds={"review": "words"})).data
    encoder = CompiledProject(project_for(replace(data, scale=False))).encoder
    first = dict(zip(encoder.names, encoder.encode(data.rows.values)[2], strict=False))
    assert first == {"stars": 4, "good": 2, "very": 0, "bad": 0, "so": 0}


def test_memory_follows_the_words_and_not_rows_times_vocabulary():
    def peak(rows):
        picks = np.random.default_rng(0).integers(0, 3000, (rows, 5))
        data = read_text(table(" ".join(f"wo{k}" for k in row) for row in picks)).data
        tracemalloc.start()
        run = Run(CompiledProject(project_for(data)))
        run.advance(run.compiled.training_count)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert run.compiled.architecture.sizes[0] >= 2000
        return most

    assert peak(20_000) - peak(10_000) < 10_000 * 2000 / 4
