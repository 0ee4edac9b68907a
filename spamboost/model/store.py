"""The model file: one SQLite database. docs/model-format.md describes it."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, NamedTuple

from spamboost.errors import SpamboostError
from spamboost.learning.settings import METHODS, Settings
from spamboost.message.fields import KINDS, Kind

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"SpBo")
_MOST_PARAMETERS = 960

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE model (
    kind TEXT, method TEXT, rounds INTEGER, stem TEXT, tokenizer INTEGER,
    ham INTEGER, spam INTEGER, tokens INTEGER, fitted_ham INTEGER, fitted_spam INTEGER,
    ham_total REAL, spam_total REAL, smoothing REAL, bias REAL, content_scale REAL, header_scale REAL,
    unknown_weight REAL);
CREATE TABLE tokens (token TEXT PRIMARY KEY, ham INTEGER, spam INTEGER, ds REAL) WITHOUT ROWID;
CREATE TABLE messages (age INTEGER PRIMARY KEY, id BLOB, is_spam INTEGER, fields BLOB, step BLOB);
CREATE INDEX labels ON messages (id, is_spam);
"""


class Summary(NamedTuple):
    """The one row of the table `model`."""

    kind: Kind
    method: str
    rounds: int
    stem: str
    tokenizer: int
    ham: int
    spam: int
    tokens: int
    fitted_ham: int
    fitted_spam: int
    ham_total: float
    spam_total: float
    smoothing: float
    bias: float
    content_scale: float
    header_scale: float
    unknown_weight: float

    @property
    def settings(self) -> Settings:
        return Settings(self.method, self.rounds, self.stem)


class Record(NamedTuple):
    """A learned message. `step` is what it added to the weights, if it came after the last fit."""

    id: bytes
    is_spam: bool
    fields: bytes
    step: bytes | None = None

    def without_step(self) -> "Record":
        return Record(self.id, self.is_spam, self.fields)


TokenRow = tuple[str, int, int, float]
"""A token, its ham and spam counts, and its DS."""


class Store:
    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._db = connection
        self.name = name

    def __del__(self) -> None:
        self._db.close()

    @classmethod
    def open(cls, path: str) -> "Store":
        """Open for reading. Updates replace the file, so this takes no lock and writes nothing."""
        try:
            with open(path, "rb") as file:
                head, size = file.read(100), os.fstat(file.fileno()).st_size
        except FileNotFoundError:
            remedy = f"check the path, or make one with `spamboost train --model {path}`"
            raise SpamboostError(f"no model at {path}: {remedy}") from None
        except OSError as error:
            remedy = "check the path and its permissions"
            raise SpamboostError(f"cannot read the model {path} ({error.strerror}): {remedy}") from None
        if int.from_bytes(head[68:72]) != _APPLICATION_ID:
            raise damaged(path, "not a spamboost model")
        if (version := int.from_bytes(head[60:64])) > FORMAT:
            raise SpamboostError(f"the model {path} has a newer format ({version}): upgrade spamboost")
        if size < int.from_bytes(head[16:18]) * int.from_bytes(head[28:32]):
            raise damaged(path, "cut short")
        return cls(_connect(path, "immutable=1"), path)

    @classmethod
    def in_memory(cls, name: str = "(in memory)") -> "Store":
        store = cls(sqlite3.connect(":memory:", check_same_thread=False), name)
        store._db.executescript(_SCHEMA)
        return store

    @classmethod
    @contextmanager
    def editing(cls, draft: str, name: str) -> Iterator["Store"]:
        """Open a private draft of the model `name`. A failure discards it, so it needs no journal."""
        store = cls(_connect(draft, "nolock=1"), name)
        try:
            store._db.executescript(
                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
                "PRAGMA cache_size = -32000;" + ("" if os.path.getsize(draft) else _SCHEMA)
            )
            yield store
            store._db.commit()
        except sqlite3.OperationalError as error:
            remedy = "it is unchanged; check for a full disk"
            raise SpamboostError(f"cannot write the model {name} ({error}): {remedy}") from None
        except sqlite3.DatabaseError as error:
            raise damaged(name, error) from None
        finally:
            store._db.close()

    def _rows(self, query: str, *parameters: object) -> Iterator[Any]:
        def pages() -> Iterator[list[Any]]:
            try:
                cursor = self._db.execute(query, parameters)
                while page := cursor.fetchmany(2000):
                    yield page
            except (sqlite3.DatabaseError, UnicodeError) as error:
                raise damaged(self.name, error) from None

        return chain.from_iterable(pages())

    def summary(self) -> Summary:
        row = next(self._rows(f"SELECT {', '.join(Summary._fields)} FROM model"), None)
        if row is None or None in row or row[0] not in KINDS or row[1] not in METHODS:
            raise damaged(self.name, "its settings are unreadable")
        return Summary(*row)

    def all_tokens(self) -> Iterator[TokenRow]:
        """Common ones first: loaded so, they lie together in memory, and scoring is a third faster."""
        query = "SELECT * FROM tokens WHERE ham + spam {} 10"
        return chain(self._rows(query.format(">=")), self._rows(query.format("<")))

    def tokens(self, wanted: Iterable[str]) -> Iterator[TokenRow]:
        for some in _slices(wanted, _MOST_PARAMETERS):
            marks = ",".join("?" * len(some))
            yield from self._rows(f"SELECT * FROM tokens WHERE token IN ({marks})", *some)

    def labels(self) -> dict[bytes, bool]:
        return dict(self._rows("SELECT id, is_spam FROM messages"))

    def label(self, identity: bytes) -> bool | None:
        rows = self._rows("SELECT is_spam FROM messages WHERE id = ?", identity)
        return next((bool(is_spam) for (is_spam,) in rows), None)

    def records(self, limit: int = -1) -> Iterator[Record]:
        """Oldest first."""
        query = "SELECT id, is_spam, fields, step FROM messages ORDER BY age LIMIT ?"
        return map(Record._make, self._rows(query, limit))

    def holds_messages(self) -> bool:
        return any(self.records(limit=1))

    def record(self, identity: bytes) -> Record | None:
        query = "SELECT id, is_spam, fields, step FROM messages WHERE id = ?"
        return next(map(Record._make, self._rows(query, identity)), None)

    def set_summary(self, summary: Summary) -> None:
        self._db.execute("DELETE FROM model")
        self._insert("model", [summary], len(summary))

    def set_tokens(self, rows: Iterable[TokenRow]) -> None:
        self._insert("tokens", rows, 4)

    def delete_tokens(self, tokens: Collection[str]) -> None:
        self._db.executemany("DELETE FROM tokens WHERE token = ?", zip(tokens))

    def clear_fit(self) -> None:
        self._db.execute("DELETE FROM tokens")
        self._db.execute("UPDATE messages SET step = NULL WHERE step IS NOT NULL")

    def add_records(self, records: Iterable[Record]) -> None:
        self._insert("messages (id, is_spam, fields, step)", records, 4)

    def delete_record(self, identity: bytes) -> None:
        self._db.execute("DELETE FROM messages WHERE id = ?", (identity,))

    def _insert(self, table: str, rows: Iterable[tuple[object, ...]], width: int) -> None:
        # Many rows to a statement: twice as fast as executemany.
        row = f"({','.join('?' * width)})"
        for some in _slices(rows, _MOST_PARAMETERS // width):
            values = ",".join([row] * len(some))
            self._db.execute(f"REPLACE INTO {table} VALUES {values}", [*chain.from_iterable(some)])


def _slices(items: Iterable[Any], size: int) -> Iterator[list[Any]]:
    remaining = iter(items)
    while some := list(islice(remaining, size)):
        yield some


def _connect(path: str, option: str) -> sqlite3.Connection:
    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(os.path.abspath(path)))
    return sqlite3.connect(f"file:{escaped}?{option}", uri=True, check_same_thread=False)


def damaged(name: str, cause: object) -> SpamboostError:
    remedy = "restore a backup, or move it away and train again"
    return SpamboostError(f"the model {name} is damaged ({cause}): {remedy}")
