import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurosim.project import site_settings


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.delenv("NEUROSIM_SETTINGS", raising=False)
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    return tmp_path / "neurosim.ini"


def test_without_a_file_nothing_is_set(settings):
    assert (
        site_settings.language(),
        site_settings.lessons_folder(),
        site_settings.read().mistakes,
    ) == ("", "", ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["neurosim.ini", "neurosim.ini.txt"])
def test_every_way_that_notepad_saves_is_read(settings, encoding, name):
    mark = "\ufeff" if "16" in encoding else ""
    text = f'{mark}Language=it\r\n\r\n; nota\r\n[neurosim]\r\n lessons = "Attività #3" \r\n'
    settings.with_name(name).write_bytes(text.encode(encoding))
    assert site_settings.language() == "it"
    assert site_settings.lessons_folder() == str(settings.parent / "Attività #3")
    assert site_settings.read().mistakes == ()


@pytest.mark.parametrize(
    ("line", "code"),
    [("lingua = Italiano", "it"), ("language = it-IT", "it"), ("LANGUAGE = English", "en")],
)
def test_a_language_may_be_named_in_several_ways(settings, line, code):
    settings.write_text(line)
    assert site_settings.language() == code


def test_a_mistake_costs_only_its_own_line(settings, tmp_path):
    settings.write_text(f"language = klingon\nlessons = {tmp_path / 'a'}\nlanguge = it\nlingua =")
    assert (site_settings.language(), site_settings.lessons_folder()) == ("", str(tmp_path / "a"))
    assert site_settings.read().mistakes == (
        "Line 1: the language should be one of en, it.",
        "Line 3 should start with language = or lessons =",
    )


def test_a_variable_names_another_file(settings, tmp_path, monkeypatch):
    settings.write_text("language = en")
    (other := tmp_path / "other.ini").write_text("language = it")
    monkeypatch.setenv("NEUROSIM_SETTINGS", str(other))
    assert site_settings.language() == "it"


@given(st.sampled_from([b"", b"lessons=~", b"language=", b"\xff\xfe"]), st.binary())
def test_no_content_stops_the_program(settings, start, rest):
    settings.write_bytes(start + rest)
    assert site_settings.language() in ("", "en", "it")
