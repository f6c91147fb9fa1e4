import csv
import math
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from neurosim.data.datasets.builtin import DATA_SETS
from neurosim.data.examples import examples_of
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.data.text.data import from_text
from neurosim.lab.evaluation.baseline_scores import baselines
from neurosim.lab.inspection.text_generation import TextGenerator
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for

REAL = Path(__file__).parents[3] / "shared" / "real-inputs"
RHYME = "One, two, three, four, five, once I caught a big fish alive.\n" * 30
NAMES = ["Ada", "Bice", "Carlo", "Dario", "Elsa", "Fabio", "Gaia", "Ivo", "Lia", "Marco", "Nina"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text, name="in.txt", encoding="utf-8"):
    Path(name).write_text(text, encoding=encoding)
    return name


def reviews(labels=None):
    rows = [*DATA_SETS["reviews"].load().rows.cells()]
    labels = labels or (lambda own: own)
    pairs = zip((text for text, _ in rows), labels([label for _, label in rows]), strict=True)
    return saved("\n".join(f"{text}\t{label}" for text, label in pairs))


def test_reviews_train_with_no_flags_and_the_saved_project_reads_new_ones(run):
    result = run("train", reviews(), "--save", "net.neurosim", "--json")
    assert result["validation"]["accuracy"] > 0.7
    new = saved('"Excellent, I loved it!"\n"Terrible and rude, zzyzx"\n', "new.csv")
    _, good, bad = csv.reader(run("predict", "net.neurosim", new).splitlines())
    assert (good[0], bad[0]) == ("positive", "negative")


def test_shuffled_labels_score_as_a_guess_does(run):
    name = reviews(lambda own: np.random.default_rng(0).permutation(own))
    assert run("train", name, "--json")["validation"]["accuracy"] < 0.57


def series(values):
    lines = (f"{1700 + year},{value:.2f}" for year, value in enumerate(values))
    return saved("\n".join(["year,value", *lines]), "series.csv")


def test_sunspots_beat_the_same_as_last_year_by_a_quarter(run):
    values = DATA_SETS["sunspots"].load().rows.values[:, 1]
    result = run("train", series(values), "--save", "net.neurosim", "--json")
    held = np.flatnonzero(examples_of(project_file.load("net.neurosim").data).sets == VALIDATION)
    same = np.sqrt(np.mean((values[held] - values[held - 1]) ** 2))
    assert result["baselines"]["same_as_last"]["rmse"] == pytest.approx(same)
    assert result["validation"]["rmse"] < 0.75 * same


def test_a_date_is_forecast_the_same_alone_or_among_others(run):
    days = [date(2020, 1, 1) + timedelta(n) for n in range(120)]
    texts = [day.strftime("%m/%d/%Y") for day in days]
    lines = (f"{text},{3 * n + n % 7}" for n, text in enumerate(texts[:91]))
    run("train", saved("\n".join(["day,v", *lines]), "s.csv"), "--save", "net.neurosim")

    def forecasts(*places):
        name = saved("\n".join(["day", *(texts[n] for n in places)]), "new.csv")
        return [*map(float, run("predict", "net.neurosim", name).split()[1:])]

    every = forecasts(*range(80, 110))
    assert forecasts(85, 92, 100) == [every[5], every[12], every[20]]
    assert forecasts(94) == [every[14]] == [pytest.approx(3 * 94 + 3, abs=4)]


def test_a_schedule_follows_more_epochs_and_gives_way_to_its_own_flags(run):
    def schedule(*arguments):
        run("train", *arguments, "--save", "net.neurosim", "--force")
        training = project_file.load("net.neurosim").training
        return training.warm_up, training.cool_down

    assert schedule(series(range(40)), "--epochs", 2) == (0, 2)
    assert schedule("net.neurosim", "--epochs", 20) == (0, 20)
    assert schedule("series.csv", "--epochs", 10, "--warm-up", 5) == (5, 10)


def test_repeated_reviews_are_words_and_a_first_line_that_names_a_column_is_a_review(run):
    lines = Path(reviews()).read_text().splitlines()[:100]
    run("train", saved("\n".join(["text\tliked", *lines * 2])), "--save", "net.neurosim")
    assert project_file.load("net.neurosim").data.sentences == ("text",)
    for new in (
        "text me later\nI liked it\nbad food here",
        "5 stars great\n1 star bad\n2 stars bad",
    ):
        assert len(run("predict", "net.neurosim", saved(new, "new.txt")).splitlines()) == 1 + 3


def test_a_random_walk_is_forecast_no_better_than_by_its_last_value(run):
    result = run("train", series(np.random.default_rng(5).normal(size=400).cumsum()), "--json")
    assert result["validation"]["rmse"] == pytest.approx(
        result["baselines"]["same_as_last"]["rmse"], rel=0.06
    )


@pytest.mark.slow
@pytest.mark.parametrize("model", ["recurrent", "lstm", "transformer"])
@pytest.mark.parametrize("by", ["letters", "words"])
@pytest.mark.parametrize("epochs", [12, 60])
def test_each_family_learns_a_rhyme_by_heart_and_writes_it(run, model, by, epochs):
    flags = "--text", by, "--model", model, "--epochs", epochs, "--save", "net.neurosim"
    run("train", saved(RHYME), *flags)
    written = run(
        "write",
        "net.neurosim",
        "--start",
        "One, two, three, fo" + "ur" * (by == "words"),
        "--temperature",
        0,
        "--length",
        50,
    )
    assert written.startswith(
        "one, two, three, four, five, once i caught a big fish alive.\none, two"
    )


@pytest.mark.slow
def test_a_transformer_on_a_short_text_still_writes_its_words_past_the_first_row(run):
    story = DATA_SETS["stories"].load().body[:1500]
    run("train", saved(story), "--text", "letters", "--save", "net.neurosim")
    words = run("write", "net.neurosim", "--temperature", 0.3, "--length", 400).split()
    assert np.mean([word in story.split() for word in words]) > 0.8


def test_the_same_seed_writes_the_same_and_an_unknown_token_is_named(run):
    run(
        "train", saved("\n".join(NAMES)), "--text", "letters", "--epochs", 2, "--save", "n.neurosim"
    )
    first, again, other = (run("write", "n.neurosim", "--seed", seed) for seed in (1, 1, 2))
    assert first == again != other
    assert "z, 7" in run("write", "n.neurosim", "--start", "az7", status=2)


def test_what_is_no_text_to_learn_from_is_refused_with_its_cause(run):
    Path("book.pdf").write_bytes(b"%PDF-1.7\n1 0 obj\n")
    with zipfile.ZipFile("book.docx", "w") as archive:
        archive.writestr("word/document.xml", RHYME)
    causes = {
        "book.pdf": "PDF",
        "book.docx": "word processor",
        saved("Far too short to learn from.", "short.txt"): "too short",
        saved("word " * 1_300_000, "long.txt"): "too long",
    }
    for name, cause in causes.items():
        assert cause in run("train", name, "--text", "letters", status=2)


def test_a_book_validates_on_its_end_and_a_list_on_whole_items():
    book = from_text(" ".join(f"w{n}" for n in range(900)), "words", is_list=False)
    sets = examples_of(book).sets
    learned, held = (
        {*book.rows.values[sets == set, 16:].ravel()} for set in (TRAINING, VALIDATION)
    )
    assert book.hop == 1
    assert len(held) > 80
    assert not learned & held
    assert sets[-1] == VALIDATION
    data = from_text(
        "\n".join(name * (1 + 9 * (n == 3)) + str(n) for n in range(9) for name in NAMES)
    )
    sets, goes_on = examples_of(data).sets, data.rows.values[:, 0] != 0
    assert goes_on.any()
    assert np.array_equal(sets[goes_on], sets[np.flatnonzero(goes_on) - 1])


def test_the_lines_to_beat_are_a_blind_guess_and_counted_pairs():
    """Every other letter is certain, and the rest are a coin's toss. A new line is a token too."""
    text = "".join(np.random.default_rng(0).choice(["ab", "ac"], 5000))
    losses = [each.loss for each in baselines(CompiledProject(project_for(from_text(text))))]
    assert losses == pytest.approx([math.log(4), math.log(2) / 2], abs=0.005)


def test_only_whole_training_items_are_marked_as_copied():
    compiled = CompiledProject(project_for(from_text("\n".join(NAMES))))
    writer, data = TextGenerator(compiled, compiled.start), compiled.project.data
    for name, set in zip(NAMES, compiled.examples.sets[data.rows.values[:, 0] == 0], strict=True):
        typed = f"{name}o\n{name}\n"
        assert [typed[a:b] for a, b in writer.copied_spans(typed)] == [name] * int(set == TRAINING)


@pytest.mark.skipif(not REAL.exists(), reason="the shared folder is absent")
@pytest.mark.parametrize("name", ["amazon_cells_labelled.txt", "yelp_labelled.txt"])
def test_real_reviews_come_within_a_point_of_scikit_learn(run, name):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    from sklearn.linear_model import LogisticRegression

    gaps = []
    # On 200 validation rows, one split alone is off by two points either way.
    for seed in range(6):
        saving = "--save", f"{seed}.neurosim"
        result = run("train", REAL / name, "--seed", seed, *saving, "--json")
        data = project_file.load(f"{seed}.neurosim").data
        rows, sets = np.array([*data.rows.cells()], object), examples_of(data).sets
        learned, held = (rows[sets == set] for set in (TRAINING, VALIDATION))
        counter = text.CountVectorizer().fit(learned[:, 0])
        peer = LogisticRegression().fit(counter.transform(learned[:, 0]), learned[:, 1].astype(int))
        theirs = peer.score(counter.transform(held[:, 0]), held[:, 1].astype(int))
        gaps.append(result["validation"]["accuracy"] - theirs)
    assert np.mean(gaps) >= -0.005
