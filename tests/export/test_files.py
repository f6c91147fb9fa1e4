import csv
import re
import shutil
import subprocess
import threading
import zipfile
from concurrent.futures import CancelledError
from html.parser import HTMLParser

import pytest
from PySide6.QtGui import QFont, QRawFont
from python_calamine import CalamineWorkbook

from neurosim import RESOURCES
from neurosim.export.documents.report import report_sheet
from neurosim.export.paper.text_fitting import text_width
from neurosim.export.spreadsheets.plain_tables import write_table
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, translation
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.ui.files.printing import EXPORTS
from tests.export.cases import (
    AND,
    BACKPROP,
    GRAPH,
    MAPS,
    SEQUENCES,
    SIX_REVIEWS,
    bench_of,
    pencil,
    trained,
)
from tests.projects import document, neuron

pytestmark = pytest.mark.usefixtures("qapp")

HOSTILE = '=1+1<script>alert(1)</script><img src="a.png">\\input{a} $&#%^^_~[*\x01 età 日本'
TABLES = [".csv", ".xlsx", ".html", ".pdf", ".tex"]


def exported(folder, doc, kind):
    EXPORTS[kind].write(bench_of(doc), path := folder / f"out-{kind}")
    return path


def hostile(doc):
    return doc | {"title": HOSTILE, "data": doc["data"] | {"columns": [HOSTILE, "<r>x</r>", "y"]}}


def csv_rows(path, mark=","):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=mark))


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is absent")
    return subprocess.check_output(["pdftotext", "-layout", path, "-"]).decode()


def tags_of(path):
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.feed(path.read_text(encoding="utf-8"))
    return tags


@pytest.mark.parametrize(("language", "mark", "point"), [("en", ",", "."), ("it", ";", ",")])
def test_the_csv_is_the_pencils_table_with_the_languages_marks(tmp_path, language, mark, point):
    translation.use(language)
    _, *rows = csv_rows(exported(tmp_path, AND, ".csv"), mark)
    table = pencil(AND["data"]["rows"], (-0.1, 0.2, 0.1), 0.1, False)
    expected = [[f"{float(value):g}".replace(".", point) for value in row] for row in table]
    assert [[*row[4:6], *row[7:14]] for row in rows] == expected
    assert "> 0" in rows[0][-1]


def test_a_networks_csv_has_a_column_for_each_weight(tmp_path):
    header, *rows = csv_rows(exported(tmp_path, trained(BACKPROP, rate=0, epochs=1), ".csv"))
    assert header[-4:-1] == ["New w[1]", "w[2]", "b"]
    assert [row[-4:-1] for row in rows[:3]] == [
        ["0.5", "0.9", "-0.2"],
        ["-0.6", "0.7", "0.4"],
        ["0.6", "-0.4", "0.1"],
    ]


def test_the_pdf_and_the_web_page_hold_the_handouts_rows(tmp_path):
    page = re.sub("<[^>]*>", " ", exported(tmp_path, AND, ".html").read_text(encoding="utf-8"))
    for text in (page, pdf_text(exported(tmp_path, AND, ".pdf"))):
        assert "4 (1, 1) 0.1 1 1 0 0.0 0.0 0.0 0.1 0.1 −0.1 OK" in " ".join(text.split())


def test_a_long_pdf_repeats_its_header_and_loses_no_epoch(tmp_path):
    *pages, _ = pdf_text(exported(tmp_path, trained(BACKPROP, epochs=12), ".pdf")).split("\f")
    assert len(pages) > 2
    assert all("Slope" in page for page in pages)
    assert re.findall(r"Epoch (\d+)", "".join(pages)) == [str(n) for n in range(1, 13)]


@pytest.mark.parametrize("kind", [".html", "report.html"])
def test_names_are_no_markup_in_a_web_page(tmp_path, kind):
    assert not tags_of(exported(tmp_path, hostile(AND), kind)) & {"script", "img", "src", "href"}


def test_names_are_text_in_a_pdf(tmp_path):
    assert "=1+1<script>" in pdf_text(exported(tmp_path, hostile(AND), "report.pdf"))


def test_names_are_no_formulas_in_a_spreadsheet(tmp_path):
    assert csv_rows(exported(tmp_path, hostile(AND), ".csv"))[0][2] == "'" + HOSTILE
    sheet = zipfile.ZipFile(exported(tmp_path, hostile(AND), ".xlsx")).read(
        "xl/worksheets/sheet1.xml"
    )
    assert b"<f>1+1" not in sheet
    assert b"<r>" not in sheet


@pytest.mark.slow
@pytest.mark.parametrize(("doc", "language"), [(AND, "it"), (BACKPROP, "en")])
def test_latex_compiles_and_takes_no_command_from_a_name(tmp_path, doc, language):
    translation.use(language)
    path = exported(tmp_path, hostile(doc) | {"notation": {"threshold": True}}, ".tex")
    assert "\\input" not in path.read_text(encoding="ascii")
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is absent")
    subprocess.run(
        ["pdflatex", "-halt-on-error", path.name], cwd=tmp_path, check=True, capture_output=True
    )


@pytest.mark.parametrize("kind", TABLES)
def test_too_long_a_table_is_refused_before_any_training(tmp_path, kind):
    open_project = bench_of(trained(BACKPROP, epochs=10**6))
    with pytest.raises(InputError, match=r"up to epoch \d"):
        EXPORTS[kind].write(open_project, tmp_path / "out")
    assert not open_project.run.step
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", EXPORTS)
@pytest.mark.parametrize("doc", [AND, BACKPROP])
def test_no_epochs_at_all_still_make_a_file(tmp_path, doc, kind):
    assert exported(tmp_path, trained(doc, epochs=0), kind).stat().st_size


def test_a_perceptron_that_stops_in_time_is_not_refused(tmp_path):
    assert len(csv_rows(exported(tmp_path, trained(AND, epochs=10**6), ".csv"))) == 17


@pytest.mark.parametrize("kind", [k for k in EXPORTS if not k.startswith("t")])
def test_cancelling_leaves_the_old_file_whole(tmp_path, kind):
    def progress(share):
        if share:
            raise CancelledError

    (path := tmp_path / "out").write_text("old")
    with pytest.raises(CancelledError):
        EXPORTS[kind].write(bench_of(trained(BACKPROP, epochs=40)), path, progress)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_pdf_can_be_written_from_another_thread(tmp_path):
    thread = threading.Thread(target=exported, args=(tmp_path, AND, ".pdf"))
    thread.start()
    thread.join()
    assert "final check" in pdf_text(tmp_path / "out-.pdf")


def report_html(open_project):
    return "".join(block.html for block in report_sheet(open_project).blocks)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_report_has_regions_for_two_inputs(name):
    open_project = OpenProject.of(EXAMPLES[name].project())
    open_project.run.advance(2 * open_project.run.compiled.training_count)
    page = report_html(open_project._replace(position=Position(open_project.run.step)))
    assert ('aria-label="Regions"' in page) == (len(open_project.project.data.inputs) == 2)
    assert "nan" not in page


def test_a_report_of_an_earlier_moment_has_the_rate_of_that_moment():
    open_project = bench_of(BACKPROP)
    open_project.run.advance(8)
    open_project = open_project.at(Position(8)).edited(
        lambda p: edits.setting(p, "training", rate=0.037)
    )
    open_project.run.advance(12)
    assert " → 0.037 in epoch 3<" in report_html(open_project.at(Position(12)))
    assert "0.037" not in report_html(open_project.at(Position(8)))


@pytest.mark.parametrize(("kind", "sign"), [(".tex", rb"\infty"), (".html", "−∞".encode())])
def test_a_perceptrons_sum_may_be_too_large_for_a_float(tmp_path, kind, sign):
    doc = document([[1e300], [-1e300]], [0, 1], neuron("step", 0, 0), rule="perceptron")
    assert sign in exported(tmp_path, doc, kind).read_bytes()


def test_a_report_scores_no_test_set():
    project = edits.set_split(EXAMPLES["moons"].project(), split=(60, 20, 20))
    page = report_html(OpenProject.of(project))
    assert (">validation<" in page, ">test<" in page, "not been opened" in page) == (
        True,
        False,
        True,
    )


def test_a_plain_table_keeps_its_numbers_and_its_text(tmp_path):
    translation.use("it")
    for name in ("marks.csv", "marks.XLSX"):
        write_table(tmp_path / name, ["Nome", "Voto"], [["=A1", 7.5], ["Niccolò", None]])
    assert csv_rows(tmp_path / "marks.csv", ";")[1:] == [["'=A1", "7,5"], ["Niccolò", ""]]
    with open(tmp_path / "marks.XLSX", "rb") as file:
        sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1:] == [["=A1", 7.5], ["Niccolò", ""]]
    with pytest.raises(InputError, match=r"\.csv, \.xlsx"):
        write_table(tmp_path / "marks.doc", [], [])


@pytest.mark.parametrize("kind", EXPORTS)
def test_every_export_takes_skips_sums_and_normalisations(tmp_path, kind):
    assert all(
        exported(tmp_path, doc, kind).stat().st_size > 500
        for doc in (GRAPH, MAPS, SIX_REVIEWS, *SEQUENCES.values())
    )


@pytest.mark.parametrize(
    "text", ["−0.1111", "Δw₁ = η·δ", "Velocità di apprendimento", "WIDE ½ → ≥"]
)
def test_a_page_measures_text_as_the_font_draws_it(qapp, text):
    path = f"{RESOURCES}/fonts/NeurosimSans-Regular.otf"
    font = QRawFont(path, 1000, QFont.HintingPreference.PreferNoHinting)
    width = sum(each.x() for each in font.advancesForGlyphIndexes(font.glyphIndexesForString(text)))
    assert text_width(text, 1000) == pytest.approx(width, rel=0.002)


@pytest.mark.parametrize("kind", [".pdf", ".html", ".tex"])
def test_a_networks_table_gives_its_starting_weights_and_activations(tmp_path, kind):
    layers = [
        {"activation": "tanh", "weights": [[0.11, 0.12], [0.21, 0.22]], "biases": [0.31, 0.32]},
        {"activation": "sigmoid", "weights": [[0.41], [0.42]], "biases": [0.43]},
    ]
    path = exported(tmp_path, document([[1, 2]], [1], layers, rate=0.5, epochs=1), kind)
    text = pdf_text(path) if kind == ".pdf" else path.read_text("utf-8")
    start = text.partition("Starting weights")[2].partition("Epoch 1")[0]
    assert sorted(re.findall(r"0\.\d+", start)) == [
        f"0.{k}" for k in (11, 12, 21, 22, 31, 32, 41, 42, 43)
    ]
    assert all(part in text for part in ("Hidden: tanh; Output: sigmoid", "= 0.5; "))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("doc", [hostile(AND), MAPS])
def test_the_tikz_picture_compiles_to_one_page(tmp_path, doc):
    path = exported(tmp_path, doc, "tikz.tex")
    subprocess.run(
        ["pdflatex", "-halt-on-error", path.name], cwd=tmp_path, check=True, capture_output=True
    )
    text = pdf_text(path.with_suffix(".pdf"))
    assert (text.count("\f"), "convolution" in text or "0.2" in text) == (1, True)
