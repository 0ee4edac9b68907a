"""Works out a table's separator, header and label column from its first rows."""

import csv
import io
import re
from itertools import islice
from typing import NamedTuple

from spamboost.errors import SpamboostError

_WORDS = {"ham": False, "not spam": False, "spam": True}
_TRUTHS = {"0": False, "0.0": False, "false": False, "1": True, "1.0": True, "true": True}
LABELS = _WORDS | _TRUTHS

_LABEL_HEADING = re.compile(r"(?:label|[ck]lass?|[ck]ategor|type$|target|eti[kq]|v1$|spam\W+(?:or )?ham)\w*")
_TRUTH_HEADING = re.compile(r"(?:is\W?_?)?(spam|ham)\W?")
_TEXT_HEADINGS = (
    re.compile(r"text|message|sms|body|content|msg|v2"),
    re.compile(r"(?:sms|e?-?mail|message|msg)[ _]?(?:text|body|content)?|teks"),
)
_SEPARATORS = "\t,;|"
SAMPLE_ROWS = 300
_MOST_TITLE_ROWS = 10
_MOST_COLUMNS = 30
_LAST = -1


class Row(NamedTuple):
    line: int
    cells: list[str]


class Layout(NamedTuple):
    separator: str
    column: int
    """The label's. It is -1 if that is the last, wherever unquoted separators have pushed it."""
    heading: list[str]
    first_line: int
    padded: bool
    """Whether a spreadsheet filled the rows out with empty cells."""

    @property
    def names(self) -> list[str]:
        return [_name(cell) for cell in (trimmed(self.heading) if self.column < 0 else self.heading)]

    @property
    def text_column(self) -> int | None:
        return _text_column(self.heading)

    def is_spam(self, label: str) -> bool:
        asked = self.heading and _TRUTH_HEADING.fullmatch(cell_at(self.heading, self.column))
        return LABELS[label] != bool(label in _TRUTHS and asked and asked[1] == "ham")


def _name(cell: str) -> str:
    return cell.strip(" \t\xa0\ufeff\"'").lower() if len(cell) < 100 else cell


def trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def cell_at(cells: list[str], column: int) -> str:
    if column == _LAST:
        cells = trimmed(cells)
    return _name(cells[column]) if len(cells) > max(column, 0) else ""


def _text_column(cells: list[str]) -> int | None:
    named = (i for form in _TEXT_HEADINGS for i, cell in enumerate(cells) if form.fullmatch(_name(cell)))
    return next(named, None)


def find_layout(path: str, text: str) -> Layout:
    if not text.strip():
        raise SpamboostError(f"{path} is empty: it needs rows with a label (ham or spam) and a text")
    samples = {separator: _first_rows(text, separator) for separator in _SEPARATORS}
    merits = {
        (separator, column): _merit(rows, column)
        for separator, rows in samples.items()
        for column in (0, _LAST, *range(1, min(max(len(row.cells) for row in rows), _MOST_COLUMNS)))
    }
    separator, column = max(merits, key=merits.__getitem__)
    if not merits[separator, column][1]:
        remedy = "each row needs ham or spam (or 0 or 1), a tab, comma or semicolon, and a text"
        hint = "; name mail with --spam or --ham" if re.match(r"From |[\w-]+: ", text) else ""
        raise SpamboostError(f"no labels in {path}, which starts {text.lstrip()[:30]!r}: {remedy}{hint}")
    rows = samples[separator]
    tied = [
        place[1]
        for place, merit in merits.items()
        if merit == merits[separator, column] and place[0] == separator
    ]
    if len({tuple(cell_at(row.cells, other) for row in rows[-20:] if row.cells[1:]) for other in tied}) > 1:
        raise SpamboostError(
            f"several columns of {path} could be the label: add a header that names one label"
        )
    padded = sum(row.cells != trimmed(row.cells) for row in rows) > len(rows) / 2
    if heading := _heading(rows, column):
        return Layout(separator, column, heading.cells, heading.line + 1, padded)
    data = (row for row in rows[:_MOST_TITLE_ROWS] if not _is_title(row.cells, column))
    return Layout(separator, column, [], next(data, rows[0]).line, padded)


def _first_rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text[:5_000_000]), delimiter=separator)
    rows, line = [], 1
    for cells in islice(reader, 10 * SAMPLE_ROWS):
        if trimmed(cells):
            rows.append(Row(line, cells))
        line = reader.line_num + 1
    return rows[:SAMPLE_ROWS] or [Row(1, [])]


def _merit(rows: list[Row], column: int) -> tuple[bool, float]:
    """`label` outvotes words, words outvote a vaguer heading, and that outvotes bare digits."""
    cells = [cell_at(row.cells, column) for row in rows if len(row.cells) > 1]
    votes = sum((cell in LABELS) + (cell in _WORDS) / 2 for cell in cells)
    heading = _heading(rows, column) if votes else None
    name = cell_at(heading.cells, column) if heading else ""
    is_plainly_named = name.startswith("label") or bool(_TRUTH_HEADING.fullmatch(name))
    return is_plainly_named, votes * (1.2 if _LABEL_HEADING.fullmatch(name) else 1)


def _heading(rows: list[Row], column: int) -> Row | None:
    for number, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        name = cell_at(row.cells, column)
        below = [cell_at(other.cells, column) for other in rows[number + 1 : number + 20]]
        over_truths = bool(below) and all(cell in _TRUTHS for cell in below)
        if len(row.cells) < 2 or not name:
            continue
        if name in LABELS:
            return row if over_truths and name in _WORDS and _text_column(row.cells) is not None else None
        one_word_each = all(re.fullmatch(r"[\w?]*", _name(cell)) for cell in row.cells)
        if (
            _LABEL_HEADING.fullmatch(name)
            or _text_column(row.cells) is not None
            or (over_truths and one_word_each)
        ):
            return row
    return None


def _is_title(cells: list[str], column: int) -> bool:
    """Else it is a row, and its unknown label will be reported."""
    name = cell_at(cells, column)
    if len(trimmed(cells)) < 2:
        return name not in LABELS
    first = _name(cells[0])
    is_a_phrase = column == 0 and (len(first.split()) > 2 or (" " in first and "spam" not in first))
    return name not in LABELS and (is_a_phrase or bool(re.fullmatch(r"(?:19|20)\d\d", _name(cells[-1]))))
