"""Labelled messages, read and tokenised on all cores, ready for fitting."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from importlib import import_module
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from spamboost.learning.settings import Settings
from spamboost.learning.vocabulary import Chunk, ChunkBuilder, Vocabulary
from spamboost.message.fields import Kind, Message
from spamboost.message.mime import parse
from spamboost.message.raw import canonical, identity
from spamboost.model.records import pack, unpack
from spamboost.model.store import Record
from spamboost.sources.labelled import Example
from spamboost.sources.mailboxes import Unreadable, read, size_of
from spamboost.tokens import tokenize
from spamboost.workers import batches, ordered_map

if TYPE_CHECKING:
    from spamboost.learning.arrays import Matrix

Progress = Callable[[int], object]
"""Called with the number of messages just finished."""


class _Part(NamedTuple):
    records: list[Record]
    content: Chunk
    headers: Chunk


class _Tokeniser:
    """Turns batches of messages into parts of one corpus. Each worker has its own copy."""

    def __init__(self, kind: Kind, settings: Settings) -> None:
        self._reading = kind, settings.stem, settings.scaled
        self._content, self._headers = ChunkBuilder(), ChunkBuilder()

    def part(self, records: list[Record], messages: Iterable[Message] | None = None) -> _Part:
        for message in messages or unpack(record.fields for record in records):
            tokens = tokenize(message, *self._reading)
            self._content.add_row(tokens.content)
            self._headers.add_row(tokens.headers)
        return _Part(records, self._content.take_chunk(), self._headers.take_chunk())


class Corpus:
    """Records, and their tokens as a model of one kind and with given settings sees them."""

    def __init__(self, kind: Kind, settings: Settings) -> None:
        self.kind, self.settings = kind, settings
        self.records: list[Record] = []
        self._content, self._headers = Vocabulary(), Vocabulary()

    def add(self, part: _Part) -> None:
        self.records += part.records
        self._content.add(part.content)
        self._headers.add(part.headers)

    def add_records(self, records: Iterable[Record], jobs: int | None) -> None:
        work = _Tokeniser(self.kind, self.settings).part
        for part in ordered_map(work, batches(records, lambda record: len(record.fields)), jobs):
            self.add(part)

    def finish(self, rows: Sequence[int]) -> "tuple[list[str], list[Matrix]]":
        """The tokens, and the content and header matrices of the records numbered `rows`."""
        content_tokens, content = self._content.finish(rows)
        header_tokens, headers = self._headers.finish(rows)
        return content_tokens + header_tokens, [content, headers]


def read_examples(
    examples: Iterable[Example],
    settings: Mapping[Kind, Settings],
    jobs: int | None,
    progress: Progress | None = None,
) -> tuple[dict[Kind, Corpus], list[Record], list[Unreadable]]:
    """A corpus for each kind of message; all their records, in input order; what was unreadable."""
    corpora: dict[Kind, Corpus] = {}
    records: list[Record] = []
    unreadable: list[Unreadable] = []
    work = partial(_from_examples, {kind: _Tokeniser(kind, own) for kind, own in settings.items()})
    for parts, in_order, failures in ordered_map(work, _in_batches(examples), jobs):
        for kind, part in parts.items():
            corpora.setdefault(kind, Corpus(kind, settings[kind])).add(part)
        # Fitting needs it, and this process is idle while the workers read.
        import_module("scipy.sparse")
        records += in_order
        unreadable += failures
        if progress:
            progress(len(in_order))
    return corpora, records, unreadable


def as_records(examples: Iterable[Example], jobs: int | None = 1) -> tuple[list[Record], list[Unreadable]]:
    """The examples as records, and what could not be read."""
    records: list[Record] = []
    unreadable: list[Unreadable] = []
    for some, failures in ordered_map(_without_messages, _in_batches(examples), jobs):
        records += some
        unreadable += failures
    return records, unreadable


def _in_batches(examples: Iterable[Example]) -> Iterator[list[Example]]:
    return batches(examples, lambda example: size_of(example.entry))


def _without_messages(examples: list[Example]) -> tuple[list[Record], list[Unreadable]]:
    records, _, unreadable = _parsed(examples)
    return records, unreadable


def _parsed(examples: list[Example]) -> tuple[list[Record], list[Message], list[Unreadable]]:
    records: list[Record] = []
    messages: list[Message] = []
    unreadable: list[Unreadable] = []
    found = ((mail, example) for example in examples for mail in read([example.entry]))
    for batch in batches(found, lambda pair: len(pair[0][1])):
        # A stage at a time is kinder to the CPU's cache.
        raws, given = [], []
        for mail, example in batch:
            if isinstance(mail, Unreadable):
                unreadable.append(mail)
            elif (raw := canonical(mail.raw)) or example.kind:  # an empty file is an empty mbox
                raws.append(raw)
                given.append(example)
        parsed = [
            message._replace(kind=kind) if kind and kind != message.kind else message
            for message, (_, _, kind) in zip(map(parse, raws), given, strict=True)
        ]
        records += map(Record, [*map(identity, raws)], [example.is_spam for example in given], pack(parsed))
        messages += parsed
    return records, messages, unreadable


def _from_examples(
    tokenisers: Mapping[Kind, _Tokeniser], examples: list[Example]
) -> tuple[dict[Kind, _Part], list[Record], list[Unreadable]]:
    records, messages, unreadable = _parsed(examples)
    parts = {}
    for kind in {message.kind for message in messages}:
        chosen = [message.kind == kind for message in messages]
        parts[kind] = tokenisers[kind].part([*compress(records, chosen)], compress(messages, chosen))
    return parts, records, unreadable
