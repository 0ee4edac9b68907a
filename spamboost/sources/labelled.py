"""Messages with their labels, from tables, mailboxes or a program."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from spamboost.errors import SpamboostError
from spamboost.message.fields import Kind, Label
from spamboost.message.mime import parse
from spamboost.message.raw import as_bytes, canonical
from spamboost.sources.mailboxes import Entry, Mail, entries
from spamboost.sources.tables import read_table

_KIND_SAMPLE = 200


class Example(NamedTuple):
    entry: Entry
    is_spam: bool
    kind: Kind | None = None
    """Set for a table's rows, which all go to the model of the kind that most of them are."""


def from_pairs(pairs: Iterable[tuple[str, str | bytes]]) -> Iterator[Example]:
    for number, (label, message) in enumerate(pairs, 1):
        if label not in ("ham", "spam"):
            raise SpamboostError(f"unknown label {str(label)[:30]!r}: use 'ham' or 'spam'")
        yield Example(Mail(f"message {number}", as_bytes(message)), label == "spam")


def from_table(path: str) -> Iterator[Example]:
    if os.path.isdir(path):
        raise SpamboostError(f"{path} is a folder, not a table: name it with --spam or --ham")
    rows = read_table(path)
    sample = rows[:: 1 + len(rows) // _KIND_SAMPLE]
    mail = sum(parse(canonical(text.encode())).kind == "mail" for _, text in sample)
    kind: Kind = "mail" if 2 * mail > len(sample) else "sms"
    return (Example(Mail(path, text.encode()), label == "spam", kind) for label, text in rows)


def from_paths(paths: Iterable[str], label: Label) -> Iterator[Example]:
    for path in paths:
        for entry in entries(path):
            yield Example(entry, label == "spam")


def gather(tables: Sequence[str], spam: Sequence[str], ham: Sequence[str]) -> Iterator[Example]:
    for path in (*tables, *spam, *ham):
        if not os.path.exists(path):
            raise SpamboostError(f"cannot find {path}: check the path")
    rows = chain.from_iterable(map(from_table, tables))
    return chain(rows, from_paths(spam, "spam"), from_paths(ham, "ham"))
