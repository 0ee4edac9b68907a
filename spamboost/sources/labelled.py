"""Messages with their labels, from tables, mailboxes or a program."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from spamboost.errors import SpamboostError
from spamboost.message.fields import Kind, Label
from spamboost.message.mime import parse
from spamboost.message.raw import as_bytes, canonical
from spamboost.sources.mailboxes import Entry, Mail, entries
from spamboost.sources.tables import read_table

_KIND_SAMPLE = 200
# Moving a message can leave a copy behind in a Maildir, flagged T until it is expunged.
_TRASHED = re.compile(r":2,[A-S]*T[A-Za-z]*$")


class Example(NamedTuple):
    entry: Entry
    is_spam: bool
    kind: Kind | None = None
    """Set for a table's rows, which all go to the model of the kind that most of them are."""


def is_trashed(entry: Entry, named: Container[str]) -> bool:
    """A file that the user named counts, whatever its flags."""
    return bool(_TRASHED.search(entry.source)) and entry.source not in named


def from_pairs(pairs: Iterable[tuple[str, str | bytes]]) -> Iterator[Example]:
    for number, (label, message) in enumerate(pairs, 1):
        if label not in ("ham", "spam"):
            raise SpamboostError(f"unknown label {str(label)[:30]!r}: use 'ham' or 'spam'")
        if not isinstance(message, str | bytes):
            raise SpamboostError(f"message {number} is {message!r:.30}: give text or bytes")
        yield Example(Mail(f"message {number}", as_bytes(message)), label == "spam")


def from_table(path: str) -> Iterator[Example]:
    if os.path.isdir(path):
        raise SpamboostError(f"{path} is a folder, not a table: name it with --spam or --ham")
    rows = read_table(path)
    sample = rows[:: 1 + len(rows) // _KIND_SAMPLE]
    mail = sum(parse(canonical(text.encode())).kind == "mail" for _, text in sample)
    kind: Kind = "mail" if 2 * mail > len(sample) else "sms"
    return (Example(Mail(path, text.encode()), label == "spam", kind) for label, text in rows)


def from_paths(paths: Iterable[str], label: Label, others: Sequence[str] = ()) -> Iterator[Example]:
    """`others` have the other label. One that lies inside a path, as Junk may in Mail, is not part of it."""
    for path in paths:
        if not os.path.exists(path):
            raise SpamboostError(f"cannot find {path}: check the path")
        below = [os.path.relpath(os.path.realpath(other), os.path.realpath(path)) for other in others]
        nested = tuple(
            os.path.join(path, name, "") for name in below if name.split("/")[0] not in (".", "..")
        )
        for entry in entries(path):
            if not ((nested and f"{entry.source}/".startswith(nested)) or is_trashed(entry, [path])):
                yield Example(entry, label == "spam")


def gather(tables: Sequence[str], spam: Sequence[str], ham: Sequence[str]) -> list[Iterator[Example]]:
    """The examples of the tables, of the spam paths and of the ham paths."""
    rows = chain.from_iterable(map(from_table, tables))
    return [rows, from_paths(spam, "spam", ham), from_paths(ham, "ham", spam)]
