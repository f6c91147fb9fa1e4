"""Every kind of file that a project can be exported to."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, Protocol

from neurosim.export import latex, report, script, tables
from neurosim.export.listing import Progress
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


def exports(printer: Printer) -> dict[str, Export]:
    """By extension. A second use of an extension has a word in front of it."""

    def printed(pages: Callable[[Bench, Progress], Iterable[str]]) -> Writer:
        def write(bench: Bench, path: Path, progress: Progress = None) -> None:
            write_together({path: printer(pages(bench, progress))})

        return write

    return {
        ".xlsx": Export(later("Step table, with live formulas"), _write_workbook),
        ".csv": Export(later("Step table, as CSV"), tables.write_csv),
        ".pdf": Export(later("Step table, to print"), printed(tables.table_pages)),
        ".html": Export(later("Step table, as a web page"), tables.write_html),
        ".tex": Export(later("Step table, as LaTeX"), latex.write_latex),
        "report.pdf": Export(later("Report, to print"), printed(report.report_pages)),
        "report.html": Export(later("Report, as a web page"), report.write_report_html),
        ".py": Export(later("Python script, with NumPy"), script.write_script),
        "torch.py": Export(
            later("Python script, with PyTorch"), partial(script.write_script, torch=True)
        ),
    }


def _write_workbook(bench: Bench, path: Path, progress: Progress = None) -> None:
    from neurosim.export.workbook import write_workbook

    write_workbook(bench, path, progress)
