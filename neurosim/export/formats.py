"""Every kind of file that a project can be exported to."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol

from neurosim.export import latex, report, script, tables, tikz
from neurosim.export.blocks import Typesetter, write_page
from neurosim.export.listing import Progress
from neurosim.export.pytorch import training
from neurosim.lab.bench import Bench
from neurosim.language import later
from neurosim.project.writing import Path, write_together

# Makes a PDF of SVG pages. It takes Qt, so it is handed in from the window's side.
Printer = Callable[[Iterable[str]], bytes]


class Writer(Protocol):
    def __call__(self, bench: Bench, path: Path, progress: Progress = None) -> None: ...


class Export(NamedTuple):
    title: str
    write: Writer


def exports(printer: Printer, typeset: Typesetter) -> dict[str, Export]:
    """By extension. A second use of an extension has a word in front of it."""

    def print_table(bench: Bench, path: Path, progress: Progress = None) -> None:
        write_together({path: printer(tables.table_pages(bench, progress))})

    def print_report(bench: Bench, path: Path, progress: Progress = None) -> None:
        write_together({path: typeset([report.report_sheet(report.Subject(bench), progress)])})

    def write_report(bench: Bench, path: Path, progress: Progress = None) -> None:
        write_page(path, report.report_sheet(report.Subject(bench), progress))

    return {
        ".xlsx": Export(later("Step table, with live formulas"), _write_workbook),
        ".csv": Export(later("Step table, as CSV"), tables.write_csv),
        ".pdf": Export(later("Step table, to print"), print_table),
        ".html": Export(later("Step table, as a web page"), tables.write_html),
        ".tex": Export(later("Step table, as LaTeX"), latex.write_latex),
        "report.pdf": Export(later("Report, to print"), print_report),
        "report.html": Export(later("Report, as a web page"), write_report),
        ".py": Export(later("Python script, with NumPy"), script.write_script),
        "torch.py": Export(
            later("Python script, with PyTorch"), partial(script.write_script, torch=True)
        ),
        "train.py": Export(later("PyTorch script that trains"), training.write_training_script),
        "train.ipynb": Export(later("PyTorch notebook that trains"), training.write_notebook),
        "tikz.tex": Export(later("The network, as TikZ"), tikz.write_tikz),
    }


def _write_workbook(bench: Bench, path: Path, progress: Progress = None) -> None:
    from neurosim.export.workbook import write_workbook

    write_workbook(bench, path, progress)
