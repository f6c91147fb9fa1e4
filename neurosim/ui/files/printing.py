"""The exports that make PDFs, joined to the Qt code that prints them.

Importing this loads no Qt, so a command that writes no PDF starts quickly.
"""

from collections.abc import Sequence
from functools import partial

from neurosim.export import formats
from neurosim.export.homework import worksheets
from neurosim.export.paper.sheet import Sheet
from neurosim.export.progress import Progress


def typeset(sheets: Sequence[Sheet], progress: Progress = None) -> bytes:
    """Return one PDF of these sheets. Once the window exists, any thread may call this."""
    from neurosim.ui.files.paper.pdf import pdf_of

    return pdf_of(sheets, progress)


EXPORTS = formats.exports(typeset)
write_worksheets = partial(worksheets.write_worksheets, typeset)
