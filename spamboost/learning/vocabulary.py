"""Numbers the tokens of many messages, and lays their x out as a sparse matrix."""

import os
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:
    from spamboost.learning.arrays import Integers, Matrix

# Past this, a builder starts again, so that each worker's memory stays flat.
_MOST_REMEMBERED = 300_000


class Chunk(NamedTuple):
    """The rows of a batch of messages, numbered by one process's builder. Cheap to pickle."""

    process: int
    known: int
    """How many tokens that builder's earlier chunks have brought."""
    new_tokens: str
    columns: "array[int]"
    group_sizes: "array[int]"
    group_x: "array[float]"
    row_ends: "array[int]"


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


def _numbered(tokens: Collection[str], numbers: dict[str, int]) -> list[int]:
    # itemgetter is the fastest, but gives a tuple only for two or more.
    return [*itemgetter(*tokens)(numbers)] if len(tokens) > 1 else [numbers[token] for token in tokens]


def _newest(numbers: dict[str, int], known: int) -> list[str]:
    """The tokens after the first `known`, found without a walk over those."""
    return [*islice(reversed(numbers), len(numbers) - known)][::-1]


class ChunkBuilder:
    """Keeps its numbers from chunk to chunk, so that a common token is sent and joined only once."""

    def __init__(self) -> None:
        self._numbers = _numbering()
        self._start_chunk()

    def _start_chunk(self) -> None:
        if len(self._numbers) > _MOST_REMEMBERED:
            self._numbers = _numbering()
        self._known = len(self._numbers)
        self._columns, self._sizes, self._x, self._row_ends = array("I"), array("I"), array("f"), array("I")

    def add_row(self, groups: Iterable[tuple[set[str], float]]) -> None:
        for tokens, x in groups:
            self._columns.fromlist(_numbered(tokens, self._numbers))
            self._sizes.append(len(tokens))
            self._x.append(x)
        self._row_ends.append(len(self._columns))

    def take_chunk(self) -> Chunk:
        rows = self._columns, self._sizes, self._x, self._row_ends
        chunk = Chunk(os.getpid(), self._known, "\n".join(_newest(self._numbers, self._known)), *rows)
        self._start_chunk()
        return chunk


class Vocabulary:
    """Joins chunks into one matrix: a row a message, a column a token."""

    def __init__(self) -> None:
        self._numbers = _numbering()
        self._tokens: list[str] = []
        self._by_process: dict[int, array[int]] = {}
        self._chunks: list[tuple[array[int], Chunk]] = []

    def add(self, part: Chunk) -> None:
        """Each builder's chunks must come in order."""
        if not part.known:
            self._by_process[part.process] = array("I")
        numbers = self._by_process[part.process]
        if part.new_tokens:
            numbers.fromlist(_numbered(part.new_tokens.split("\n"), self._numbers))
            # Sorted while they are in the cache, so that `finish` has only to merge.
            self._tokens += sorted(_newest(self._numbers, len(self._tokens)))
        self._chunks.append((numbers, part._replace(new_tokens="")))

    def finish(self, rows: Sequence[int]) -> "tuple[list[str], Matrix]":
        """The tokens, sorted, and the matrix of `rows`. Neither depends on how the work was split."""
        import numpy as np
        from scipy.sparse import csr_array

        self._tokens.sort()
        rank: Integers = np.empty(len(self._tokens), np.int32)
        rank[array("I", _numbered(self._tokens, self._numbers))] = np.arange(len(rank))
        self._numbers.clear()
        size = sum(len(part.columns) for _, part in self._chunks)
        columns, starts = np.empty(size, np.int32), [0]
        x = np.empty(size, np.float32)
        while self._chunks:
            numbers, part = self._chunks.pop(0)
            entries = slice(starts[-1], starts[-1] + len(part.columns))
            columns[entries] = rank.take(np.take(numbers, part.columns))
            x[entries] = np.repeat(part.group_x, part.group_sizes)
            starts += [entries.start + end for end in part.row_ends]
        matrix = csr_array((x, columns, np.array(starts, np.int32)), shape=(len(starts) - 1, len(rank)))
        del columns, x
        matrix = matrix[np.array(rows, np.int32)]
        return self._tokens, cast("Matrix", matrix.tocsc())
