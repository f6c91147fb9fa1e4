import re

import pytest

from neurosim.export.paper import blocks
from neurosim.export.paper.long_table import CellRow, HeadingRow, LongTable, LongTableColumn
from neurosim.export.paper.sheet import Sheet
from neurosim.ui.files.printing import typeset
from tests.export.test_files import pdf_text

COLUMNS = [LongTableColumn("", "Step", 1), LongTableColumn("New", "weight", 2)]


def numbered_rows(count):
    return [CellRow([f"row{number}", "0.5"]) for number in range(count)]


def table_of(rows, row_height_range=None):
    return LongTable(COLUMNS, rows, 20, 8, row_height_range)


def test_each_page_takes_the_rows_that_fit_under_its_header():
    # The header takes 26 points, so 3 rows of 20 fit in 100 points, and 8 in 200.
    parts = table_of(numbered_rows(13)).split(first_room=100, page_room=200)
    assert [len(part.rows) for part in parts] == [3, 8, 2]


def test_a_heading_goes_to_the_next_page_with_its_first_row():
    rows = [*numbered_rows(2), HeadingRow("Epoch 2"), *numbered_rows(1)]
    _, second = table_of(rows).split(first_room=26 + 40 + 14, page_room=200)
    assert second.rows == rows[2:]


@pytest.mark.parametrize(("room", "row_height"), [(700, 26), (261, 22), (191, 15), (190, 20)])
def test_rows_fill_the_page_unless_they_would_be_too_short_to_write_in(room, row_height):
    table = table_of([HeadingRow("Epoch 1"), *numbered_rows(10)], row_height_range=(15, 26))
    assert table.fitted_to(room).row_height == row_height


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize(("is_landscape", "page_count"), [(False, 3), (True, 5)])
def test_a_printed_table_repeats_its_header_on_numbered_pages(tmp_path, is_landscape, page_count):
    content = [blocks.title("Steps"), table_of(numbered_rows(100)), blocks.paragraph("The end.")]
    sheet = Sheet(content, "Footer", is_landscape=is_landscape)
    (tmp_path / "a.pdf").write_bytes(pdf := typeset([sheet]))
    *pages, _ = pdf_text(tmp_path / "a.pdf").split("\f")
    assert re.findall(r"row(\d+)", "".join(pages)) == [str(number) for number in range(100)]
    for number, page in enumerate(pages, 1):
        assert re.search(rf"(?s)Step +weight.*Footer +{number} */ *{page_count}", page)
    assert "The end." in pages[-1]
    assert typeset([sheet]) == pdf
