"""CSV and xlsx, in which no text can become a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping

from mlgrader.pages.labels import DECIMALS, points
from mlgrader.pages.tables import Table, Value

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_text(value: Value) -> str:
    """Format a value for CSV. That has no types, so text that a spreadsheet would run gets an apostrophe before it."""
    if isinstance(value, str):
        return ("'" if _FORMULA.match(value) else "") + _UNWRITABLE.sub(" ", value)
    return "" if value is None else points(value)


def csv_bytes(table: Table) -> bytes:
    """Encode a table as CSV with a byte-order mark, without which Excel garbles Korean."""
    return csv_text([as_text(value) for value in row] for row in table).encode("utf-8-sig")


def csv_text(rows: Iterable[list[str]], separator: str = ",") -> str:
    """Format rows as CSV. A row with any separator in it is quoted, since a spreadsheet may not split at ours."""
    text = io.StringIO()
    plain, quoted = csv.writer(text, delimiter=separator), csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    for row in rows:
        (quoted if re.search("[;\t]", "".join(row)) else plain).writerow(row)
    return text.getvalue()


def xlsx_bytes(tables: Mapping[str, Table]) -> bytes:
    import openpyxl
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for title, table in tables.items():
        sheet = book.create_sheet(re.sub(r"[\\*?:/\[\]']", "_", title)[:28])
        sheet.freeze_panes = "C2"
        for column, values in enumerate(zip(*table), 1):
            sheet.column_dimensions[get_column_letter(column)].width = min(max(len(as_text(v)) for v in values) + 3, 40)
            for row, value in enumerate(values, 1):
                if isinstance(value, str) and value:
                    cell = sheet.cell(row, column, _UNWRITABLE.sub(" ", value))
                    cell.data_type, cell.number_format = "s", "@"
                elif isinstance(value, int | float):
                    sheet.cell(row, column, round(value, DECIMALS))
            sheet.cell(1, column).font = Font(bold=True)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
