"""Labelled tables of messages, as people hold them."""

import csv
import io
import re
from collections import Counter
from typing import NamedTuple

from spamboost.errors import SpamboostError
from spamboost.message.fields import Label
from spamboost.text import decode

_WORD_LABELS: dict[str, Label] = {"ham": "ham", "not spam": "ham", "spam": "spam"}
_LABELS: dict[str, Label] = _WORD_LABELS | {"0": "ham", "0.0": "ham", "false": "ham"}
_LABELS.update({"1": "spam", "1.0": "spam", "true": "spam"})
_LABEL_HEADINGS = {"label", "labels", "class", "category", "type", "target", "is_spam", "v1"}
_TEXT_HEADINGS = {"text", "message", "sms", "body", "content", "msg", "v2"}
_SAMPLE_LINES = 300
_MOST_TITLE_ROWS = 10
_LAST = -1


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_table(path: str) -> list[tuple[Label, str]]:
    """Each row's label and text. A row that cannot be read is an error, never skipped."""
    with open(path, "rb") as file:
        text = decode(file.read())
    if "\0" in text[:1000]:
        raise SpamboostError(f"{path} is not a text table: save it as CSV, in UTF-8")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator, column = _layout(path, text)
    rows = _rows(text, separator)
    first = next((i for i, row in enumerate(rows) if _is_data(row.cells, column)), len(rows))
    heading = _heading(path, rows[:first], rows[first : first + 1], column)
    names = [_name(cell) for cell in heading]
    start, width = _text_cells(rows[first : first + _SAMPLE_LINES], names, column)
    table = []
    for row in rows[first:]:
        cells = row.cells
        label = _LABELS.get(_cell(cells, column))
        if cells == heading:
            continue  # files that were joined repeat it
        if label is None or len(cells) <= start:
            raise _bad_row(path, row, column)
        message = separator.join(cells[start : max(start + 1, len(cells) - width)])
        if len(cells) - width > start + 1 and not cells[-1]:
            message = separator.join(_trimmed(cells[start : len(cells) - width]))
        if "subject" in names[: len(cells)] and names.index("subject") != start:
            message = f"Subject: {' '.join(cells[names.index('subject')].split())}\n\n{message}"
        table.append((label, message.strip()))
    return table


def _name(cell: str) -> str:
    return cell.strip(" \t\xa0\ufeff\"'").lower()


def _cell(cells: list[str], column: int) -> str:
    if column == _LAST:
        cells = _trimmed(cells)
    return _name(cells[column]) if len(cells) > max(column, 0) else ""


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def _is_data(cells: list[str], column: int) -> bool:
    is_heading = len(cells) > 1 and _cell(cells, column) == "spam" and _names_the_text(cells)
    return _cell(cells, column) in _LABELS and not is_heading


def _names_the_text(cells: list[str]) -> bool:
    return any(_name(cell) in _TEXT_HEADINGS for cell in cells)


def _layout(path: str, text: str) -> tuple[str, int]:
    """The separator and the label's column that make most of the first lines labelled rows."""
    lines = text.lstrip().split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]
    if not lines[0]:
        raise SpamboostError(f"{path} is empty: it needs rows with a label (ham or spam) and a text")
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    votes: Counter[tuple[str, int]] = Counter()
    for separator in "\t,;|":
        for line in lines:
            for cells in (line.split(separator), next(csv.reader([line], delimiter=separator))):
                for column in (0, _LAST, *range(1, min(len(cells), 10))) if len(cells) > 1 else ():
                    # Words outvote digits, which may be a count or an index.
                    cell = _cell(cells, column)
                    votes[separator, column] += (cell in _LABELS) + 3 * (cell in _WORD_LABELS)
    if not votes.total():
        remedy = "each row needs ham or spam (or 0 or 1), a tab, comma or semicolon, and a text"
        hint = "; name mail with --spam or --ham" if re.match(r"From |[\w-]+: ", text) else ""
        raise SpamboostError(f"no labels in {path}, which starts {lines[0][:30]!r}: {remedy}{hint}")
    best = max(votes.values())
    tied = [layout for layout, count in votes.items() if count == best]
    for separator, column in tied:
        if _cell(lines[0].split(separator), column) in _LABEL_HEADINGS | {"spam"}:
            return separator, column
    return tied[0]


def _rows(text: str, separator: str) -> list[_Row]:
    """Quotes are CSV quoting only if that reading is well-formed and swallows no row."""
    rows = _quoted_rows(text, separator)
    if rows is None:
        rows = []
        for number, line in enumerate(text.split("\n"), 1):
            alone = _quoted_rows(line, separator) if separator != "\t" and '"' in line else None
            rows.append(_Row(number, alone[0].cells if alone else line.split(separator)))
    return [row for row in rows if any(map(str.strip, row.cells))]


def _quoted_rows(text: str, separator: str) -> list[_Row] | None:
    mark = re.escape(separator)
    swallowed = re.compile(rf"(?i)\n(?:ham|spam|[01]){mark}|{mark}(?:ham|spam|[01])\n")
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num > line and any(map(swallowed.search, cells)):
                return None
            rows.append(_Row(line, cells))
            line = reader.line_num + 1
    except csv.Error:
        return None
    return rows


def _heading(path: str, above: list[_Row], data: list[_Row], column: int) -> list[str]:
    """The heading among the rows above the first labelled one. Any other must be a title."""
    if not data:
        raise SpamboostError(f"{path} has no labelled rows: each needs ham or spam, and a text")
    wide = [row for row in above if len(_trimmed(row.cells)) > 1]
    if len(above) > _MOST_TITLE_ROWS:
        raise _bad_row(path, (wide or above)[0], column)
    if not wide:
        return []
    cells = wide[-1].cells
    if _names_the_text(cells) or _cell(cells, column) in _LABEL_HEADINGS:
        return cells
    if len(wide) == 1 and all(re.fullmatch(r"[^\W\d]\w*|", cell.strip()) for cell in cells):
        from difflib import get_close_matches

        if not get_close_matches(_cell(cells, column), _WORD_LABELS):
            return cells
    # Several words where the label would be make a title; one word makes a mistyped label.
    for row in wide:
        if " " not in _cell(row.cells, column):
            raise _bad_row(path, row, column)
    return []


def _text_cells(sample: list[_Row], names: list[str], label_column: int) -> tuple[int, int]:
    """The text's column, and how many columns follow it. Unquoted separators spill between the two."""
    length: Counter[int] = Counter()
    for _, cells in sample:
        for column, cell in enumerate(cells):
            if cell.strip() and _name(cell) not in _LABELS and not cell.strip().isdigit():
                length[column] += len(cell)
    named = [column for column, name in enumerate(names) if name in _TEXT_HEADINGS]
    if named or (names and length):
        start = named[0] if named else length.most_common(1)[0][0]
        after = [name for name in names[start + 1 :] if name and not name.startswith("unnamed")]
        return start, len(names) - start - 1 if after else 0
    start = min(length, default=int(label_column == 0))
    narrowest = min(len(cells) for _, cells in sample)
    if label_column == _LAST:
        return start, 1 + narrowest - min(len(_trimmed(cells)) for _, cells in sample)
    return start, narrowest - label_column if label_column > start else 0


def _bad_row(path: str, row: _Row, column: int) -> SpamboostError:
    found = _cell(row.cells, column)
    cause = "no text" if found in _LABELS else f"unknown label {found[:30]!r}"
    remedy = "give each row ham or spam (or 0 or 1) and a text, quoted if it spans lines"
    return SpamboostError(f"{path}, line {row.line}: {cause}: {remedy}")
