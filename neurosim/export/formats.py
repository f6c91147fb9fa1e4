"""Every kind of file that a project can be exported to."""

from functools import partial
from typing import NamedTuple, Protocol

from neurosim.export.code import script
from neurosim.export.code.pytorch import training
from neurosim.export.documents import latex, printed_steps, report, step_tables, tikz
from neurosim.export.paper.sheet import Typesetter
from neurosim.export.paper.web_page import write_web_page
from neurosim.export.progress import Progress, part_of_progress
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr_noop
from neurosim.project.files.safe_writing import Path, write_together


class FileWriter(Protocol):
    """A function that writes a project to one kind of file."""

    def __call__(
        self, open_project: OpenProject, path: Path, progress: Progress = None
    ) -> None: ...


class Export(NamedTuple):
    """A kind of file: its name in the menu, still to be translated, and how it is written."""

    title: str
    write: FileWriter


def exports(typeset: Typesetter) -> dict[str, Export]:
    """Return the exports by their extensions. A second use of one has a word in front of it."""

    def print_table(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
        sheet = printed_steps.step_table_sheet(open_project, part_of_progress(progress, 0, 0.6))
        write_together({path: typeset([sheet], part_of_progress(progress, 0.6, 0.4))})

    def print_report(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
        write_together({path: typeset([report.report_sheet(open_project, progress)])})

    def write_report(open_project: OpenProject, path: Path, progress: Progress = None) -> None:
        write_web_page(path, report.report_sheet(open_project, progress))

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
    # This loads XlsxWriter, which the other exports do not need.
    from neurosim.export.spreadsheets.step_workbook import write_workbook

    write_workbook(open_project, path, progress)
