"""Every kind of file that a project can be exported to."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol

from neurosim.export.code import script
from neurosim.export.code.pytorch import training
from neurosim.export.documents import latex, report, step_tables, tikz
from neurosim.export.paper.blocks import Typesetter, write_page
from neurosim.export.step_listing import Progress
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr_noop
from neurosim.project.files.safe_writing import Path, write_together

# Makes a PDF of SVG pages. It takes Qt, so it is handed in from the window's side.
Printer = Callable[[Iterable[str]], bytes]


class FileWriter(Protocol):
    def __call__(
        self, open_project: OpenProject, path: Path, progress: Progress = None
    ) -> None: ...


class Export(NamedTuple):
    title: str
    write: FileWriter


def exports(printer: Printer, typeset: Typesetter) -> dict[str, Export]:
    """By extension. A second use of an extension has a word in front of it."""

    def print_table(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
        write_together({path: printer(step_tables.table_pages(open_project, progress))})

    def print_report(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
        write_together({path: typeset([report.report_sheet(open_project, progress)])})

    def write_report(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
        write_page(path, report.report_sheet(open_project, progress))

    return {
        ".xlsx": Export(tr_noop("Step table, with live formulas"), _write_workbook),
        ".csv": Export(tr_noop("Step table, as CSV"), step_tables.write_csv),
        ".pdf": Export(tr_noop("Step table, to print"), print_table),
        ".html": Export(tr_noop("Step table, as a web page"), step_tables.write_html),
        ".tex": Export(tr_noop("Step table, as LaTeX"), latex.write_latex),
        "report.pdf": Export(tr_noop("Report, to print"), print_report),
        "report.html": Export(tr_noop("Report, as a web page"), write_report),
        ".py": Export(tr_noop("Python script, with NumPy"), script.write_script),
        "torch.py": Export(
            tr_noop("Python script, with PyTorch"), partial(script.write_script, torch=True)
        ),
        "train.py": Export(tr_noop("PyTorch script that trains"), training.write_training_script),
        "train.ipynb": Export(tr_noop("PyTorch notebook that trains"), training.write_notebook),
        "tikz.tex": Export(tr_noop("The network, as TikZ"), tikz.write_tikz),
    }


def _write_workbook(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
    from neurosim.export.spreadsheets.step_workbook import write_workbook

    write_workbook(open_project, path, progress)
