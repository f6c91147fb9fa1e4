from datetime import date, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.data.choices import Ambiguous
from neurosim.data.importing import ImportChoices, read_text
from neurosim.data.preparation.dates import NO_TIME, read_times
from neurosim.data.split import split
from neurosim.lab.evaluation.forecasts import forecast
from neurosim.lab.runs.run import Run
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import project_for

FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%a %d-%b-%y"]


def table(dates, values, separator=";"):
    lines = (f"{d}{separator}{v}" for d, v in zip(dates, values, strict=True))
    return "\n".join([f"date{separator}sales", *lines])


def months(count):
    return [f"{2000 + n // 12}-{n % 12 + 1:02}" for n in range(count)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 marzo 2024", (2024, 3, 3)),
        ("1° gen. 2020", (2020, 1, 1)),
        ("lunedì 04/03/2024", (2024, 3, 4)),
        ("martedì 5 marzo 2024", (2024, 3, 5)),
        ("mar-24", (2024, 3, 1)),
        ("March 2nd, 1999", (1999, 3, 2)),
        ("2021 Q3", (2021, 7, 1)),
        ("20240229", (2024, 2, 29)),
        ("02/03/2024 7:30 pm", (2024, 3, 2, 19, 30)),
        ("2024-03-02T19:30:05Z", (2024, 3, 2, 19, 30, 5)),
        ("30/02/2024", None),
        ("12", None),
        ("many 2024", None),
    ],
)
def test_a_date_is_read_as_people_write_it(text, expected):
    times = [read_times([text], order)[0] for order in ("dmy", "my")]
    found = [np.datetime64(int(time), "us").item() for time in times if time != NO_TIME]
    assert found == ([datetime(*expected)] if expected else [])


@given(st.dates(date(1960, 1, 1), date(2040, 1, 1)), st.sampled_from(FORMS), st.randoms())
def test_days_in_any_notation_and_order_give_the_same_series(first, form, random):
    rows = [((first + timedelta(n)).strftime(form), n * n % 17) for n in range(40)]
    random.shuffle(rows)
    data = read_text(table(*zip(*rows, strict=True))).data
    assert data.rows.values[:, 1].tolist() == [n * n % 17 for n in range(40)]
    assert data.rows.cell(0, 0) == first.isoformat()


def test_dates_that_could_be_either_way_round_are_asked_about():
    text = table([f"{k * 5 % 12 + 1}/{k * 7 % 11 + 1}/2020" for k in range(12)], range(12))
    with pytest.raises(Ambiguous, match="--dates"):
        read_text(text)
    assert read_text(text, ImportChoices(dates="month")).data.kind == "series"


def test_gaps_repeats_and_empty_values_get_a_note_each():
    dates = [*months(30)[:10], *months(30)[13:], "2000-02"]
    reading = read_text(table(dates, [*range(20), "", *range(6), 4]))
    notes = " ".join(reading.notes)
    for part in ("once: 1, the first of them 2000-02", "after 2000-10", "no value: 1"):
        assert part in notes
    assert reading.data.rows.values[1, 1] == 2.5


def test_one_cell_that_is_no_date_is_named_and_several_are_refused():
    reading = read_text(table([*months(20), "2002-13"], range(21)))
    assert len(reading.data.rows) == 20
    assert "2002-13" in " ".join(reading.notes)
    with pytest.raises(InputError, match="soon"):
        read_text(table([*months(20), "soon", "later"], range(22)))


DAYS = [date(2020, 1, 1) + timedelta(n) for n in range(70)]


@pytest.mark.parametrize(
    "dates",
    [
        [day.strftime("%d %b") for day in DAYS],
        [day.strftime("%b %d") for day in DAYS],
        [day.strftime("%y-%m-%d") for day in DAYS],
        [f"01/{n % 12 + 1:02}/{47 + n // 12}" for n in range(70)],
        [f"{1980 + n}/{(81 + n) % 100:02}" for n in range(40)],
        [f"{2020 + n // 52}-W{n % 52 + 1:02}" for n in range(70)],
    ],
)
def test_short_dates_keep_their_order(dates):
    data = read_text(table(dates[::-1], range(len(dates))[::-1])).data
    assert data.rows.values[:, 1].tolist() == [*range(len(dates))]


def test_a_date_may_take_three_columns():
    lines = (f"{day.year},{day.month},{day.day},{n}" for n, day in enumerate(DAYS))
    data = read_text("\n".join(["year,month,day,v", *[*lines][::-1]])).data
    assert data.rows.values[:, 1].tolist() == [*range(70)]


@pytest.mark.parametrize("first", ["date", "id"])
def test_reviews_beside_a_date_or_a_code_are_no_series(first):
    starts = DAYS if first == "date" else range(1501, 1571)
    lines = (f"{k};This one was number w{n} here;{n % 2}" for n, k in enumerate(starts))
    data = read_text("\n".join([f"{first};review;liked", *lines])).data
    assert (data.kind, data.sentences) == ("sentences", ("review",))


def test_numbers_that_count_up_are_years_only_under_a_fitting_name():
    assert (
        read_text(table(range(1800, 1840), range(40)).replace("date", "area")).data.kind != "series"
    )


def test_the_same_dates_are_held_out_however_far_back_it_looks():
    text = table(months(60), np.sin(range(60)).round(2))
    short, long = (split(read_text(text, ImportChoices(past=past)).data) for past in (1, 24))
    assert np.array_equal(short[24:], long[24:])


def test_the_split_is_by_time_and_the_scaling_knows_nothing_of_later_values():
    values = np.random.default_rng(1).normal(size=100).round(2)
    changed = np.append(values[:80], values[80:] + 1000)
    one, other = (
        CompiledProject(project_for(read_text(table(months(100), each)).data))
        for each in (values, changed)
    )
    used = one.examples.sets[one.examples.sets < 3]
    assert (np.diff(used.astype(int)) >= 0).all()
    assert {*used.tolist()} == {0, 1, 2}
    assert np.array_equal(one.inputs[: one.training_count], other.inputs[: other.training_count])
    assert one.targets[0].mean == other.targets[0].mean


@pytest.mark.parametrize("model", ["dense", "lstm"])
def test_a_series_that_only_grows_is_forecast_to_go_on(model):
    values = 100 + 3 * np.arange(132) + np.random.default_rng(2).normal(size=132)
    project = project_for(read_text(table(months(120), values[:120].round(1))).data, model=model)
    run = Run(CompiledProject(project))
    run.advance(project.training.epochs * run.compiled.training_count)
    ahead = forecast(run.compiled, run.weights(run.step), 120, 12)
    assert ahead == pytest.approx(values[120:], abs=8)


def test_a_table_of_years_can_still_be_a_curve():
    text = table(range(1990, 2020), range(30))
    assert read_text(text).data.kind == "series"
    assert read_text(text, ImportChoices(past=0)).data.inputs == ("date",)
