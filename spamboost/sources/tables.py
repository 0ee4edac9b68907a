"""Labelled tables of messages, as people hold them."""

import csv
import io
import re
from contextlib import suppress
from typing import NamedTuple

from spamboost.errors import SpamboostError, describe
from spamboost.message.fields import Label
from spamboost.sources.layout import LABELS, SAMPLE_ROWS, Layout, Row, cell_at, find_layout, trimmed
from spamboost.text import decode

_PROSE = re.compile(r"(?m)^(?!(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ).*?(?:[^\W\d] +[^\W\d]|[^\W\d\x00-\x7f])")


class _Span(NamedTuple):
    """The text's column, and how many columns follow it. Unquoted separators spill between the two."""

    start: int
    following: int


def read_table(path: str) -> list[tuple[Label, str]]:
    """Each row's label and text. A row that cannot be read is an error, never skipped."""
    try:
        with open(path, "rb") as file:
            text = decode(file.read())
    except OSError as error:
        raise SpamboostError(f"cannot read {describe(error)}: check the path") from None
    if "\0" in text[:1000]:
        raise SpamboostError(f"{path} is not a text table: save it as CSV, in UTF-8")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    layout = find_layout(path, text)
    rows = [row for row in _rows(path, text, layout) if row.line >= layout.first_line and trimmed(row.cells)]
    if not rows:
        raise SpamboostError(f"{path} has no labelled rows: each needs ham or spam, and a text")
    names = layout.names
    start, following = _text_span(rows[:SAMPLE_ROWS], layout)
    table: list[tuple[Label, str]] = []
    for line, cells in rows:
        if layout.heading == [cells[0].lstrip("\ufeff"), *cells[1:]]:
            continue  # files that were joined repeat it
        found = cell_at(cells, layout.column)
        if found not in LABELS or len(cells) <= start:
            cause = "no text" if found in LABELS else f"unknown label {found[:30]!r}"
            remedy = "rows need ham or spam (or 0 or 1) and a text; a header names them label and text"
            raise SpamboostError(f"{path}, line {line}: {cause}: {remedy}")
        end = len(cells) - following if layout.column >= 0 else len(trimmed(cells)) - 1 - following
        spilled = cells[start : max(start + 1, end)]
        message = layout.separator.join(trimmed(spilled) if layout.padded else spilled).strip()
        if "subject" in names[: len(cells)] and names.index("subject") != start:
            message = f"Subject: {' '.join(cells[names.index('subject')].split())}\n\n{message}"
        table.append(("spam" if layout.is_spam(found) else "ham", message))
    return table


def _rows(path: str, text: str, layout: Layout) -> list[Row]:
    """Quotes are CSV quoting only if that reading is well-formed and swallows no row."""
    lines, separator = text.split("\n"), layout.separator
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    rows, start = [], 0
    long_rows: list[list[str]] = []  # of each row of several lines, what would be those lines' labels
    try:
        for cells in reader:
            if reader.line_num > start + 1 and reader.line_num >= layout.first_line:
                long_rows.append(labels := _labels(lines[start : reader.line_num], layout))
                if all(label in LABELS and (label.isalpha() or separator == "\t") for label in labels):
                    raise csv.Error
            rows.append(Row(start + 1, cells))
            start = reader.line_num
    except csv.Error:
        if any({*labels} - LABELS.keys() for labels in long_rows):
            remedy = 'close it, or double it ("") inside a quoted text'
            raise SpamboostError(f"{path}, line {start + 1}: a stray quote in this row: {remedy}") from None
        return [Row(number, _line_alone(line, separator)) for number, line in enumerate(lines, 1)]
    # In prose, a digit and a comma prove little, unless all of the file's long rows are full of them.
    if long_rows and all(len(labels) > 2 and {*labels} <= LABELS.keys() for labels in long_rows):
        line = next(row.line for row in rows if "\n" in "".join(row.cells))
        cause = "a quote opens either one long text or several rows"
        raise SpamboostError(f"{path}, line {line}: {cause}: label the rows ham and spam, not 0 and 1")
    return rows


def _labels(lines: list[str], layout: Layout) -> list[str]:
    split = [line.replace('"', "*").split(layout.separator) for line in lines if line.strip()]
    return [cell_at(cells, layout.column) for cells in split if trimmed(cells) and cells != layout.heading]


def _line_alone(line: str, separator: str) -> list[str]:
    if separator != "\t":
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=separator, strict=True))
    return line.split(separator)


def _text_span(sample: list[Row], layout: Layout) -> _Span:
    names = layout.names
    width = len(names) or min(len(trimmed(cells) if layout.column < 0 else cells) for _, cells in sample)
    label = layout.column % max(width, 1)

    def rank(column: int) -> tuple[bool, bool, int]:
        """Prose beats addresses and dates; then a heading decides; then the number of letters."""
        text = "\n".join(cells[column] for _, cells in sample if len(cells) > column)
        return bool(_PROSE.search(text)), column == layout.text_column, sum(map(str.isalpha, text))

    others = [column for column in range(max(width, 2)) if column != label]
    start = max(others, key=rank)
    if not names:
        # Columns of prose just before it are its beginning, cut off by an unquoted separator.
        while start - 1 in others and rank(start - 1)[0]:
            start -= 1
    last_named = max(
        (i for i, name in enumerate(names) if name and not name.startswith("unnamed")), default=0
    )
    if layout.column < 0:
        return _Span(start, label - start - 1 if names else 0)
    if start > label and last_named <= start:
        return _Span(start, 0)
    return _Span(start, width - start - 1 if names else width - label)
