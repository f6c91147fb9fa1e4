"""Training, `predict` and the exported script agree on a series' order, gaps and steps."""

import csv
import io
import re
import runpy
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import neurosim
from neurosim.api.predicting import file_table
from neurosim.data.choices import Ambiguous
from neurosim.data.editing.roles import with_columns
from neurosim.data.importing import ImportChoices, read_text
from neurosim.data.rows import Numbers
from neurosim.data.series.data import VALUE
from neurosim.export.code.script import write_script
from neurosim.lab.evaluation import forecasts
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError
from neurosim.project.files import project_file
from neurosim.project.presets.defaults import project_for
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig

FAULTS = Path(__file__).parents[1] / "data" / "faults" / "series"
MESI = (
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"
)


def form(pattern):
    return lambda moment: moment.strftime(pattern)


def serial(moment):
    return f"{(moment - datetime(1899, 12, 30)) / timedelta(1):.9f}"


def unix(moment):
    return str(int(moment.replace(tzinfo=UTC).timestamp()))


def italian(moment):
    return f"{moment.day} {MESI.split()[moment.month - 1]} {moment.year}"


def week(moment):
    return f"{moment:%Y-%m-%d}/{moment + timedelta(6):%Y-%m-%d}"


def quarter(moment):
    return f"{('I', 'II', 'III', 'IV')[(moment.month - 1) // 3]} trim. {moment.year}"


CLOCKS = [
    *map(form, ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M:%S", "%Y%m%d%H%M%S"]),
    *map(form, ["%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H.%M.%S", "%a %b %d %H:%M:%S %Y"]),
    form("%Y-%m-%d;%H:%M:%S"),
    form("%Y;%m;%d;%H;%M;%S"),
    form("%d/%m/%Y;%H.%M.%S"),
    form("%a %b %d %Y %H:%M:%S GMT+0100 (Central European Time)"),
    lambda moment: f"{int(float(serial(moment)))};{moment:%H:%M:%S}",
    serial,
    unix,
]
DAYS = [
    *map(form, ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%B %d, %Y", "%Y%m%d"]),
    italian,
]
MONTHS = [*map(form, ["%Y-%m", "%b %Y", "%m/%Y", "%YM%m", "%b-%y"])]
PACES = {
    "second": (timedelta(seconds=1), [*CLOCKS, form("%H:%M:%S")]),
    "7 seconds": (timedelta(seconds=7), CLOCKS),
    "10 minutes": (timedelta(minutes=10), [*CLOCKS, form("%H:%M")]),
    "hour": (
        timedelta(hours=1),
        [*CLOCKS, *map(form, ["%Y-%m-%d;%H%M", "%m/%d/%Y;%I %p", "%Y%m%d;%H", "%b %d %Y %H"])],
    ),
    "day": (
        timedelta(days=1),
        [*CLOCKS, *DAYS, form("%d %b"), form("%b %d"), form("%d/%m"), form("%Y-%j")],
    ),
    "week": (timedelta(weeks=1), [*DAYS, form("%G-W%V"), form("%G-%V"), serial, week]),
    "month": (1, [*DAYS, *MONTHS, unix]),
    "quarter": (3, [*DAYS, *MONTHS, quarter]),
    "year": (12, [form("%Y"), form("%Y-%m-%d"), form("%b %Y"), italian]),
}
HEADERS = {0: "time", 1: "date;time", 5: "year;month;day;hour;minute;second"}


def moments(start, pace, count):
    if isinstance(pace, timedelta):
        return [start + n * pace for n in range(count)]
    months = (start.year * 12 + start.month - 1 + n * pace for n in range(count))
    return [datetime(month // 12, month % 12 + 1, 1) for month in months]


def table(dates, values):
    lines = [f"{date};{value}" for date, value in zip(dates, values, strict=True)]
    return "\n".join([f"{HEADERS[dates[0].count(';')]};level", *lines])


def counting(text, **choices):
    """A network that adds 1 to the latest value, so that a forecast counts its own steps."""
    data = read_text(text, ImportChoices(**choices)).data.with_past(2, relative=False)
    weights, biases = Numbers(np.array([[0.0], [1.0]])), Numbers(np.array([1.0]))
    network = NetworkConfig((LayerConfig("identity", weights=weights, biases=biases),))
    return OpenProject.of(Project(replace(data, scale=False), network))


def exported_script(open_project, folder):
    write_script(open_project, folder / "net.py")
    return runpy.run_path(str(folder / "net.py"))


def answers(open_project, text, folder, script=None):
    """What `predict` gives for a file, once the script has been seen to give the same."""
    (folder / "new.csv").write_text(text, "utf-8")
    _, *rows = file_table(open_project, str(folder / "new.csv"), ImportChoices())
    script = script or exported_script(open_project, folder)
    theirs = script["predict_all"](script["read_csv"](folder / "new.csv")).tolist()
    ours = [row[0] for row in rows]
    assert ours == [None if np.isnan(value) else value for value in theirs]
    return ours


@pytest.mark.slow
@pytest.mark.parametrize("pace", PACES)
@settings(max_examples=25)
@given(start=st.datetimes(datetime(1975, 1, 1), datetime(2030, 1, 1)), data=st.data())
def test_any_pace_start_and_spelling_gives_the_true_order_and_one_forecast(
    tmp_path_factory, pace, start, data
):
    step, spellings = PACES[pace]
    spell, count = data.draw(st.sampled_from(spellings)), data.draw(st.integers(35, 60))
    every = moments(start.replace(microsecond=0), step, count + 6)
    dates, values = [spell(moment) for moment in every], [10.5 * n for n in range(count)]
    direction = data.draw(st.sampled_from([1, -1]))
    open_project = counting(table(dates[:count][::direction], values[::direction]))
    assert open_project.project.data.rows.values[:, VALUE].tolist() == values

    folder, last = tmp_path_factory.mktemp("series"), values[-1]
    script = exported_script(open_project, folder)
    next_six = answers(open_project, table(dates[count:], [""] * 6), folder, script)
    assert next_six == [last + n for n in range(1, 7)]
    assert answers(open_project, table(dates[-2:-1], [""]), folder, script) == [last + 5]


@given(
    st.lists(st.integers(1, 40), min_size=45, max_size=45), st.sets(st.integers(3, 43), max_size=5)
)
@settings(max_examples=25)
def test_new_rows_with_gaps_and_missing_values_are_predicted_as_training_would(
    tmp_path_factory, gaps, missing
):
    dates = [str(datetime(2024, 1, 1) + timedelta(int(n)))[:10] for n in np.cumsum(gaps)]
    values = ["" if n in missing else n * n + 0.5 for n in range(45)]
    whole = counting(table(dates, values)).run.compiled
    known = [row for row in range(30, 45) if row not in missing]
    trained = forecasts.predicted(whole, whole.start, np.array(known)).tolist()
    open_project = counting(table(dates[:30], values[:30]))
    given = answers(open_project, table(dates[30:], values[30:]), tmp_path_factory.mktemp("gaps"))
    assert [given[row - 30] for row in known] == trained


def working_days(count):
    days = (datetime(2024, 1, 1) + timedelta(n) for n in range(2 * count))
    return [str(day)[:10] for day in days if day.weekday() < 5][:count]


def mornings(count, jitter=0):
    starts = (datetime(2024, 1, 1 + n // 10, 9, 5 * (n % 10)) for n in range(count))
    return [str(start + timedelta(seconds=jitter * (n * n % 3))) for n, start in enumerate(starts)]


def office_hours(count):
    """Summer time begins on the 31st."""
    hours = (datetime(2024, 3, 28, 9) + timedelta(days=n // 8, hours=n % 8) for n in range(count))
    return [f"{k.isoformat()}+0{1 if k < datetime(2024, 3, 31) else 2}:00" for k in hours]


def breakfasts(count):
    return [f"{day} 07:{n * n % 60:02}" for n, day in enumerate(working_days(count))]


def summers(count):
    return [f"{2000 + n // 3}-0{6 + n % 3}" for n in range(count)]


@pytest.mark.parametrize(
    "dates", [working_days(52), mornings(52), summers(52), office_hours(52), breakfasts(52)]
)
def test_a_forecast_passes_over_the_nights_weekends_and_winters_that_training_did(tmp_path, dates):
    open_project = counting(table(dates[:40], range(40)))
    assert answers(open_project, table(dates[40:], [""] * 12), tmp_path) == [*range(40, 52)]
    assert answers(open_project, table(dates[-1:], [""]), tmp_path) == [51]


def test_a_logger_whose_clock_wanders_is_forecast_a_row_at_a_time(tmp_path):
    dates = mornings(52, jitter=1)
    open_project = counting(table(dates[:40], range(40)))
    assert answers(open_project, table(dates[40:], [""] * 12), tmp_path) == [*range(40, 52)]


def test_tenths_of_a_second_stay_apart(tmp_path):
    dates = [f"2024-03-05 10:00:{n / 10:04.1f}" for n in range(43)]
    open_project = counting(table(dates[:40], range(40)))
    assert len(open_project.project.data.rows) == 40
    assert answers(open_project, table(dates[42:], [""]), tmp_path) == [42]


def test_the_hour_that_comes_twice_when_summer_time_ends_keeps_its_order():
    hours = [(hour, 2) for hour in range(3)] + [(hour, 1) for hour in range(2, 20)]
    dates = [f"2024-10-27T{hour:02}:00:00+0{zone}:00" for hour, zone in hours]
    assert read_text(table(dates, range(21))).data.rows.values[:, 1].tolist() == [*range(21)]


def test_one_day_that_reads_either_way_needs_no_question_and_goes_on_into_the_next(tmp_path):
    dates = [
        f"{moment:%m/%d/%Y %H:%M}"
        for moment in moments(datetime(2024, 3, 4), timedelta(minutes=30), 50)
    ]
    open_project = counting(table(dates[:48], range(48)))
    assert answers(open_project, table(dates[48:], [""] * 2), tmp_path) == [48, 49]


def test_twelve_days_that_could_be_twelve_months_are_asked_about():
    text = table([f"{day:02}/01/2024" for day in range(1, 13)], range(12))
    with pytest.raises(Ambiguous, match="--dates day"):
        read_text(text)
    assert read_text(text, ImportChoices(dates="month")).data.rows.cell(11, 0) == "2024-12"


def test_a_row_of_another_series_or_with_no_date_gets_no_answer(tmp_path):
    open_project = counting((FAULTS / "two-countries.csv").read_text(), where={"location": "bbb"})
    new = "LOCATION,TIME,Value\nAAA,2020-Q1,5\nBBB,2020-Q2,\nBBB,soon,\n"
    assert answers(open_project, new, tmp_path) == [None, 763 + 2, None]


def test_values_without_dates_follow_each_other(tmp_path):
    open_project = counting(table(working_days(40), range(40)))
    assert answers(open_project, "other;level\na;7\nb;9\nc;\nd;\n", tmp_path) == [
        None,
        None,
        10,
        11,
    ]


@pytest.mark.parametrize("name", ["seconds", "mornings"])
def test_a_wave_is_forecast_to_go_on_by_the_command_and_by_its_script(run, tmp_path, name):
    project, script, new = tmp_path / "n.neurosim", tmp_path / "n.py", FAULTS / f"{name}-next.csv"
    run("train", FAULTS / f"{name}.csv", "--epochs", 30, "--save", project)
    run("export", project, script)
    # With -I the script cannot import neurosim from the current folder.
    done = subprocess.run([sys.executable, "-I", script, new], capture_output=True, check=True)
    wave = 20 + 5 * np.sin(np.arange(10) * np.pi / 5)
    for printed in (run("predict", project, new), done.stdout.decode()):
        _, *rows = csv.reader(io.StringIO(printed))
        assert [float(value) for (value,) in rows] == pytest.approx(wave, abs=0.3)


def test_a_list_of_trading_days_skips_a_holiday_as_the_series_did(tmp_path):
    dates = [day for n, day in enumerate(working_days(60)) if n not in (7, 23, 54)]
    open_project = counting(table(dates[:50], range(50)))
    assert answers(open_project, table(dates[50:], [""] * 7), tmp_path) == [*range(50, 57)]


def test_a_leap_day_is_forecast_in_a_series_with_no_year(tmp_path):
    dates = [f"{day:%d %b}" for day in moments(datetime(2024, 1, 19), timedelta(1), 44)]
    open_project = counting(table(dates[:40], range(40)))
    assert dates[41] == "29 Feb"
    assert answers(open_project, table(dates[40:], [""] * 4), tmp_path) == [40, 41, 42, 43]


@pytest.mark.parametrize(
    "text",
    [
        ",time\n0,2024-02-26\n1,2024-02-27\n",
        "id,when\n1,26/02/2024\n2,27/02/2024\n",
        "label,level\nnext,\nafter,\n",
    ],
)
def test_row_numbers_and_labels_beside_the_next_dates_are_no_values(tmp_path, text):
    assert answers(counting(table(working_days(40), range(40))), text, tmp_path) == [40, 41]


def test_dates_with_no_header_are_all_answered_and_hours_of_a_daily_series_are_refused(tmp_path):
    open_project, path = counting(table(working_days(40), range(40))), tmp_path / "new.csv"
    path.write_text("26/02/2024\n27/02/2024\n")
    assert [*file_table(open_project, str(path), ImportChoices())][1:] == [(40,), (41,)]
    path.write_text(table([f"2024-02-26 {hour}:00" for hour in range(9, 14)], [""] * 5))
    with pytest.raises(InputError, match="more often"):
        file_table(open_project, str(path), ImportChoices())


def weekly_pattern():
    dates = [f"{day:%Y-%m-%d}" for day in moments(datetime(2024, 1, 1), timedelta(1), 40)]
    return table(dates, [n % 7 + 0.5 for n in range(40)])


@pytest.mark.parametrize(
    ("language", "message"),
    [("en", "cannot be a category"), ("it", "non può essere una categoria")],
)
def test_earlier_values_cannot_be_made_a_category(tmp_path, language, message):
    project = counting(weekly_pattern()).project
    project_file.save(project, tmp_path / "n.neurosim")
    with pytest.raises(InputError, match=message):
        neurosim.open(tmp_path / "n.neurosim", kind=["level (t−2)=category"], language=language)
    with pytest.raises(InputError, match="level \\(t−2\\)"):
        with_columns(project.data, {}, {"level (t−2)": "category"})


def test_a_series_saved_with_a_category_trains_and_says_why_it_has_no_forecast(tmp_path):
    data = replace(counting(weekly_pattern()).project.data, categories=("level (t−2)",))
    project_file.save(project_for(data), tmp_path / "n.neurosim")
    new = tmp_path / "new.csv"
    new.write_text(table(["2024-02-10"], [""]), "utf-8")
    message = "no forecast, because “level (t−2)” is a category"

    model = neurosim.open(tmp_path / "n.neurosim")
    start = model.weights[0].copy()
    model.train(epochs=2)
    assert not np.array_equal(model.weights[0], start)
    with pytest.raises(InputError, match=re.escape(message)):
        model.predict(new)

    write_script(model.open_project, tmp_path / "net.py")
    command = [sys.executable, "-I", "-X", "utf8", tmp_path / "net.py", new]
    done = subprocess.run(command, capture_output=True, check=False, encoding="utf-8")
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr

    mended = neurosim.open(tmp_path / "n.neurosim", kind=["level (t−2)=number"])
    assert len(mended.predict(new)) == 1
