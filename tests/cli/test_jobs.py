"""A file's job is recognised, or asked about; and no row or score rests on a guess."""

import csv
import random
import shlex
import shutil
import subprocess
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import neurosim
from neurosim.data.choices import Ambiguous
from neurosim.data.editing.roles import with_columns
from neurosim.data.importing import ImportChoices, read_data, read_text
from neurosim.data.split import TEST, TRAINING, VALIDATION, split
from neurosim.lab.experiments.folds import assign_folds

FAULTS = Path(__file__).parents[1] / "data" / "faults"
REVIEWS = [*csv.reader((FAULTS / "sentences" / "train.csv").read_text("utf-8").splitlines())][1:]
DAYS = [date(2023, 1, 1) + timedelta(n) for n in range(60)]
PUPILS = [
    f"{first} {last}"
    for first in ("Ada", "Maria Chiara", "Gian Luca", "Eva", "Bo", "Lia")
    for last in ("De Santis", "Rossi", "della Valle", "Neri", "Di Stefano", "Gallo", "Lo Russo")
]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def roles(result):
    return {column["name"]: column["role"] for column in result["columns"]}


def offered(message):
    """The flags of each answer that a command's question lists."""
    lines = (line.strip() for line in message.splitlines())
    return [shlex.split(line.partition("  (")[0]) for line in lines if line.startswith("--")]


@pytest.mark.parametrize(
    ("name", "count", "first", "last"),
    [
        ("no-year", 40, 0, 39),
        ("no-year-over-new-year", 60, 0, 59),
        ("serial-dates", 200, 20, 17.06),
        ("unix-times", 60, 50.9, 76.3),
        ("quarters", 60, 50.8, 76),
        ("short-dates", 60, 50.8, 75.7),
        ("constant-columns", 60, 50.7, 75.8),
        ("hour-column", 720, 10.6, 8.9),
        ("date-in-four-columns", 96, 50.2, 93.8),
    ],
)
def test_a_series_is_recognised_and_starts_with_its_oldest_value(run, name, count, first, last):
    path = FAULTS / "series" / f"{name}.csv"
    assert run("data", path, "--json")["kind"] == "series"
    written = [
        float(row[-1] or row[-2]) for row in [*csv.reader(path.read_text().splitlines())][1:]
    ]
    values = read_data(path).data.rows.values[:, 1].tolist()
    assert (len(values), values[0], values[-1]) == (count, first, last)
    assert values in (written, written[::-1])


@pytest.mark.parametrize("header", [["level"], []])
def test_one_column_of_numbers_is_a_series(header):
    values = [round(np.sin(n), 2) for n in range(40)]
    data = read_text("\n".join(map(str, [*header, *values]))).data
    assert (data.kind, data.rows.values[:, 1].tolist()) == ("series", values)


def test_prices_are_asked_about_and_each_answer_holds_out_the_latest_days(run):
    path = FAULTS / "series" / "prices.csv"
    forecast, as_table = offered(run("train", path, "--target", "Close", status=2))
    result = run("data", path, *forecast, "--json")
    assert (result["kind"], roles(result)["Close"]) == ("series", "target")
    assert run("data", path, "--target", "Close", *as_table, "--json")["kind"] == "table"

    header, *lines = path.read_text().splitlines()
    newest_first = "\n".join([header, *lines[::-1]])
    data = read_text(newest_first, ImportChoices(targets=("Close",), past=0)).data
    assert [row[0] for row in data.rows.cells()] == [line[:10] for line in lines]
    assert split(data).tolist() == [TRAINING] * 67 + [VALIDATION] * 23 + [TEST] * 22


def test_a_table_by_time_is_tuned_on_earlier_rows_and_keeps_its_order_when_saved(tmp_path):
    model = neurosim.open(FAULTS / "series" / "prices.csv", target="Close", past=0)
    model.save(tmp_path / "a.neurosim")
    _, folds = assign_folds(neurosim.open(tmp_path / "a.neurosim").open_project.run.compiled, 3)
    assert folds.tolist() == sorted(folds.tolist())
    assert len(model.tune(folds=3, rate=[0.01], epochs=[2])["results"][0]["folds"]) == 3


def test_three_header_rows_name_the_date_and_the_prices(run):
    result = run("data", FAULTS / "series" / "prices-three-header-rows.csv", "--past", 0, "--json")
    assert [*roles(result)] == ["Date", "Close", "High", "Low", "Open", "Volume"]
    assert result["rows"] == 60


@pytest.mark.parametrize("flags", [[], ["--past", "4"]])
def test_several_series_are_asked_about_and_never_averaged(run, flags):
    path = FAULTS / "series" / "two-countries.csv"
    first, second, *_ = offered(run("data", path, *flags, status=2))
    assert (first, second) == (["--where", "LOCATION=AAA"], ["--where", "LOCATION=BBB"])
    result = run("data", path, *flags, *second, "--json")
    assert (result["kind"], result["rows"]) == ("series", 60)
    assert read_data(path, ImportChoices(where={"LOCATION": "BBB"})).data.rows.cell(59, 1) == 763
    assert "AAA, BBB" in run("data", path, "--where", "LOCATION=CCC", status=2)


def test_series_that_two_columns_tell_apart_are_narrowed_down_a_question_at_a_time():
    rows = [
        (shop, item, day, 100 * shop + n)
        for shop in (1, 2, 3)
        for item in ("tea", "jam")
        for n, day in enumerate(DAYS)
    ]
    text, choices = table("shop,item,date,sold", rows), ImportChoices()
    for _ in range(2):
        with pytest.raises(Ambiguous) as asked:
            read_text(text, choices)
        choices = choices.answered(asked.value.questions[0].answers[1])
    assert choices.where == {"shop": "2", "item": "jam"}
    assert read_text(text, choices).data.rows.values[:, 1].tolist() == [*range(200, 260)]


@given(st.randoms(use_true_random=True), st.sampled_from(["Timestamp", "Inviato il"]))
def test_a_forms_timestamps_are_no_series_and_its_names_are_no_sentences(chance, heading):
    moments = datetime(2024, 3, 5, 9) + np.cumsum(
        [timedelta(seconds=1 + int(chance.expovariate(0.01))) for _ in PUPILS]
    )
    rows = [
        (f"{moment:%Y/%m/%d %H:%M:%S}", name, chance.randint(0, 30), chance.randint(30, 99) / 10)
        for moment, name in zip(moments, PUPILS, strict=True)
    ]
    data = read_text(table(f"{heading},Name,Hours,Mark", rows)).data
    assert (data.kind, data.by_time, data.inputs) == ("table", False, ("Hours",))


def test_birthdays_are_no_series():
    chance = random.Random(0)
    born = [date(2008, 1, 1) + timedelta(chance.randrange(900)) for _ in PUPILS]
    rows = [
        (name, day, 150 + n % 31, 40.5 + n % 17)
        for n, (name, day) in enumerate(zip(PUPILS, born, strict=True))
    ]
    data = read_text(table("name,born,height,weight", rows)).data
    assert (data.kind, data.by_time, data.inputs) == ("table", False, ("height",))


@pytest.mark.parametrize(
    ("name", "inputs", "target"),
    [
        ("repeated", ("testo", "reparto"), "classe"),
        ("label-first", ("message", "length"), "label"),
        ("label-twice", ("testo",), "label_name"),
    ],
)
def test_sentences_are_an_input_and_their_class_is_the_target(name, inputs, target):
    data = read_data(FAULTS / "sentences" / f"{name}.csv").data
    assert (data.kind, data.sentences) == ("sentences", inputs[:1])
    assert (data.inputs, data.targets) == (inputs, (target,))


def test_a_class_of_any_name_beats_the_sentences_length_and_is_asked_about_beside_a_price():
    rows = [(label, text, len(text)) for text, label in REVIEWS]
    assert read_text(table("v1,v2,v3", rows)).data.targets == ("v1",)
    rows = [(label, text, 100.5 + n) for n, (text, label) in enumerate(REVIEWS)]
    with pytest.raises(Ambiguous, match=r"(?s)--target zone.*--target price"):
        read_text(table("zone,description,price", rows))


def test_the_target_in_another_spelling_is_left_out_with_a_note_unless_it_is_asked_for(run):
    path = FAULTS / "sentences" / "label-twice.csv"
    assert "under another name: label." in run("data", path)
    assert roles(run("data", path, "--target", "label", "--json"))["label_name"] == "ignored"
    assert roles(run("data", path, "--input", "label", "--json"))["label"] == "input"


def test_a_renamed_target_stays_if_it_is_the_only_input_and_so_does_a_telling_number():
    rows = [(n % 3, 10 * (n % 3) + n / 100, n * 7 % 11, "abc"[n % 3]) for n in range(45)]
    data = read_text(table("code,size,noise,kind", rows)).data
    assert (data.inputs, data.ignored) == (("size", "noise"), ("code",))
    assert read_text(table("code,kind", [(row[0], row[3]) for row in rows])).data.inputs == (
        "code",
    )

    on_size = read_text(table("code,size,noise,kind", rows), ImportChoices(targets=("size",))).data
    assert "code" in on_size.inputs
    assert with_columns(on_size, {"kind": "target", "size": "input"}, {}).ignored == ("code",)


def test_a_truth_table_keeps_the_input_that_its_output_copies():
    rows = [(*f"{n:05b}", n % 2) for n in range(32)]
    assert len(read_text(table("a,b,c,d,e,y", rows)).data.inputs) == 5


@pytest.mark.parametrize(
    "copied",
    [lambda text: text + ".", str.upper, lambda text: "«" + text.replace(" e ", "; e ") + "!!»"],
)
def test_sentences_that_the_network_cannot_tell_apart_stay_in_one_set(copied):
    rows = [(text, len(text), label) for own, label in REVIEWS for text in (own, copied(own))]
    sets = split(read_text(table("testo,lettere,classe", rows)).data)
    assert sets[::2].tolist() == sets[1::2].tolist()
    assert set(sets.tolist()) == {TRAINING, VALIDATION, TEST}


def test_rows_that_differ_by_a_filled_gap_or_by_rounding_stay_in_one_set():
    rows = []
    for n in range(40):
        zone = "south" if n % 5 == 0 else "north"
        rows.append((f"{n * 97 % 401 / 10}", n * n % 37, n % 13, zone, n / 4))
        rows.append(
            (f"{n * 97 % 401 * 0.1!r}", n * n % 37, n % 13, zone.replace("north", ""), n / 4)
        )
    sets = split(read_text(table("a,b,c,zone,y", rows)).data)
    assert sets[::2].tolist() == sets[1::2].tolist()


@pytest.mark.parametrize(("name", "count"), [("hash-rows", 60), ("company-called-total", 7)])
def test_a_row_that_fits_the_table_is_an_example(run, name, count):
    assert run("data", FAULTS / "tables" / f"{name}.csv", "--json")["rows"] == count


def test_a_row_whose_numbers_prove_it_a_total_and_one_that_is_commented_out_are_skipped():
    text = (FAULTS / "tables" / "company-called-total.csv").read_text()
    assert len(read_text(text.replace("218,102,4", "527,194,15")).data.rows) == 6
    assert len(read_text("a,b,y\n1,2,3\n# 4,5,6\n7,8,9\n3,1,1\n").data.rows) == 3


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ((FAULTS / "sentences" / "blank-second-line.csv").read_text(), 3),
        ("testo\n# che bello\nbello\n\nNota: il cibo era davvero molto molto buono\n", 3),
        (
            "testo,classe\nil cibo,pos\nil letto,neg\nil bagno era sporco e molto freddo,\n",
            3,
        ),
    ],
)
def test_predict_answers_every_row_that_has_content(run, tmp_path, text, count):
    run(
        "train",
        FAULTS / "sentences" / "train.csv",
        "--epochs",
        1,
        "--save",
        tmp_path / "n.neurosim",
    )
    (tmp_path / "new.csv").write_text(text)
    answers = run("predict", tmp_path / "n.neurosim", tmp_path / "new.csv").splitlines()[1:]
    assert [answer[:3] in ("pos", "neg") for answer in answers] == [True] * count


def test_columns_from_python_are_taken_as_they_are():
    columns = {
        "member": ["yes", None, None, "no", None, "# new", "Total"],
        "age": [1, 2, None, 4, None, 6, 13],
        "spent": [1, 5, None, 7, 2, 3, 18],
    }
    cells = neurosim.open(columns).open_project.project.data.rows.cells()
    assert cells == [list(row) for row in zip(*columns.values(), strict=True) if any(row)]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_codes_that_a_workbook_shows_with_leading_zeros_are_categories(tmp_path, suffix):
    path = FAULTS / "tables" / "formatted-codes.xlsx"
    if suffix == "ods":
        if not shutil.which("soffice"):
            pytest.skip("LibreOffice is not installed")
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", tmp_path]
        subprocess.run([*command, path], check=True)
        path = tmp_path / "formatted-codes.ods"
    codes = [
        line[:5] for line in (FAULTS / "tables" / "formatted-codes.csv").read_text().split()[1:]
    ]
    assert [row[0] for row in read_data(path).data.rows.cells()] == codes
    assert "00184" in codes


@pytest.mark.parametrize(
    ("name", "lines"), [("gutenberg.txt", 100), ("subtitles.srt", 120), ("verse.txt", 60)]
)
def test_prose_opens_as_a_text_without_its_licence_or_timings(run, name, lines):
    assert run("data", FAULTS / "texts" / name, "--json")["kind"] == "text"
    text = neurosim.open(FAULTS / "texts" / name).open_project.project.data.body.splitlines()
    assert [line.startswith("il ") for line in text] == [True] * lines


@pytest.mark.parametrize("separator", [", ", "\t", ";"])
def test_a_text_file_of_sentences_and_classes_is_still_a_table(run, tmp_path, separator):
    (tmp_path / "a.txt").write_text("\n".join(map(separator.join, REVIEWS)), "utf-8")
    assert run("data", tmp_path / "a.txt", "--json")["kind"] == "sentences"


def outside_folder(shared, name):
    """Return a folder of other people's files, or skip the test if this machine lacks it."""
    folder = shared / "real-inputs" / name
    if not folder.is_dir():
        pytest.skip(f"the outside files have no folder of {name}")
    return folder


@pytest.mark.parametrize(
    ("name", "flags", "count", "first"),
    [
        ("Airline", "", 144, "1949-01"),
        ("ShampooSales", "", 36, "1991-01"),
        ("co2-weekly", "", 2284, "1958-03-29"),
        ("datasets_UKgas", "", 108, 1960),
        ("elec_equip", "", 257, "1995-01"),
        ("nile", "", 100, 1871),
        ("pageviews", "", 348, "2013-02-11 21:00"),
        ("sea_surface_temperature", "", 19225, "2016-02-15 00:00"),
        ("seattle-temps", "", 8759, "2010-01-01 00:00"),
        ("stevedata_turnips", "", 1429, "2021-04-11 05:00"),
        ("unemp", "", 203, "1959-01"),
        ("seattle-weather", "--past 14 --target temp_max", 1461, "2012-01-01"),
        ("iowa-electricity", "--where source=Renewables", 17, "2001"),
        ("stocks", "--where symbol=MSFT", 123, "2000-01"),
    ],
)
def test_real_series_are_read_or_asked_about(run, shared, tmp_path, name, flags, count, first):
    path = outside_folder(shared, "series") / f"{name}.csv"
    if flags:
        assert flags.split() in offered(run("data", path, status=2))
    run("train", path, *flags.split(), "--epochs", 1, "--save", tmp_path / "n.neurosim")
    data = neurosim.open(tmp_path / "n.neurosim").open_project.project.data
    assert (data.kind, len(data.rows), data.rows.cell(0, 0)) == ("series", count, first)


@pytest.mark.parametrize(
    ("name", "count", "sentences", "target"),
    [
        ("drugsComTrain.tsv", 600, "review", "rating"),
        ("polarity-de-amazon.csv", 200, "y", "x1"),
        ("polarity-fr-amazon.csv", 1500, "x1", "y"),
        ("polarity-nl-bol.com.csv", 3000, "y", "x1"),
        ("spam-apache.csv", 250, "y", "x1"),
    ],
)
def test_real_reviews_are_read_whole(shared, name, count, sentences, target):
    """The counts are those of Python's csv module."""
    data = read_data(outside_folder(shared, "reviews") / name).data
    assert (len(data.rows), data.sentences, data.targets) == (count, (sentences,), (target,))


def test_reviews_of_many_lines_are_one_row_each():
    review = '"Well, it was ""fine"".\nThe food, the bed, the view.\nSadly, no tea, and {} flies."'
    data = read_text(table("label,review", [(n % 2, review.format(n)) for n in range(300)])).data
    assert (len(data.rows), data.sentences) == (300, ("review",))


def test_a_diary_is_asked_about_and_a_stray_flag_is_no_other_job():
    notes = [text for text, _ in REVIEWS]
    diary = [
        (day, 70 + n / 10, note) for n, (day, note) in enumerate(zip(DAYS, notes, strict=True))
    ]
    with pytest.raises(Ambiguous, match="--target weight"):
        read_text(table("date,weight,note", diary))
    flagged = [
        (day, 70 + n / 10, "final" if n < 59 else "provisional") for n, day in enumerate(DAYS)
    ]
    assert read_text(table("date,weight,status", flagged)).data.kind == "series"


def test_values_that_look_like_row_numbers_are_a_series_beside_their_dates():
    assert read_text(table("height,day", enumerate(DAYS))).data.columns[:2] == ("day", "height")


@pytest.mark.parametrize("name", ["salary per year", "time", "screen time", "cases to date"])
@pytest.mark.parametrize(("low", "high"), [(1000, 2000), (10_000, 70_000)])
def test_a_quantity_is_no_date_whatever_it_is_called(name, low, high):
    amounts = sorted(random.Random(1).sample(range(low, high), 60))
    data = read_text(table(f"age,{name}", [(20 + k % 37, k) for k in amounts])).data
    assert (data.kind, data.by_time, data.targets) == ("table", False, (name,))
    data = read_text(table(f"date,{name}", zip(DAYS, amounts, strict=True))).data
    assert (data.kind, data.columns[:2]) == ("series", ("date", name))


def test_a_column_is_dropped_as_part_of_the_date_only_if_it_is_one():
    rows = [(day, f"{day:%A}", day.month, 20.5 + n % 9) for n, day in enumerate(DAYS)]
    assert read_text(table("date,weekday,month,temp", rows)).data.kind == "series"
    with pytest.raises(Ambiguous, match=r"(?s)--target day.*--target night"):
        read_text(table("date,day,night", [(day, 20 + n % 9, n % 5) for n, day in enumerate(DAYS)]))


def test_scores_of_matches_are_no_dates_and_a_loggers_milliseconds_are_asked_about():
    scores = [(f"{1 + n * n % 5}-{1 + n % 4}", 1000 + 37 * n) for n in range(120)]
    assert read_text(table("score,crowd", scores)).data.inputs == ("score",)
    with pytest.raises(Ambiguous, match="--target level"):
        read_text(table("time_ms,level", [(1000 * n, n % 7) for n in range(100)]))


@pytest.mark.parametrize(
    "rows",
    [
        [("A", day, n) for n, day in enumerate(DAYS)] + [("B", day, 900) for day in DAYS[:6]],
        [("AB"[n % 2], f"2024-01-01 10:{n // 2:02}:0{n % 2}", n % 2 * 9) for n in range(80)],
        [(name, 2005 + n, 70 + n) for name in "ABC" for n in range(15)],
    ],
)
def test_series_are_told_apart_when_one_is_short_or_they_are_read_in_turn(rows):
    name = "year" if rows[0][1] == 2005 else "date"
    with pytest.raises(Ambiguous, match="--where place=B"):
        read_text(table(f"place,{name},level", rows))


@pytest.mark.parametrize("spell", [str.title, str.upper])
def test_sentences_in_capitals_are_sentences_and_long_names_and_addresses_are_not(spell):
    rows = [
        (f"{name} Jr. (Florence Briggs Thayer Smith)", f"via dei mille {n}", spell(text), label)
        for n, (name, (text, label)) in enumerate(zip(PUPILS, REVIEWS, strict=False))
    ]
    assert read_text(table("who,indirizzo,said,classe", rows)).data.inputs == ("said",)


def test_a_rating_is_the_target_wherever_it_stands_and_is_not_given_away_one_hot():
    stars = [1 + n % 4 for n in range(60)]
    rows = [
        (day, text, *(int(k == own) for k in (2, 3, 4)), own, n % 3)
        for n, (day, (text, _), own) in enumerate(zip(DAYS, REVIEWS, stars, strict=True))
    ]
    data = read_text(table("at,content,s2,s3,s4,score,thumbs", rows)).data
    assert (data.targets, data.inputs) == (("score",), ("content", "thumbs"))


def test_when_every_input_gives_the_answer_away_a_note_says_so():
    reading = read_text(
        table("code,letter,label", [(n % 2, "NP"[n % 2], "ab"[n % 2]) for n in range(40)])
    )
    assert "the answer stands in the inputs: code, letter." in " ".join(reading.notes)
