"""Numbers the tokens of many messages, and lays their x out as a sparse matrix."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from spamboost.learning.arrays import Integers, Matrix


class Chunk(NamedTuple):
    """The rows of a batch of messages, numbered by a vocabulary of its own. Cheap to pickle."""

    tokens: str
    columns: "array[int]"
    group_sizes: "array[int]"
    group_x: "array[float]"
    row_ends: "array[int]"


class ChunkBuilder:
    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._columns: list[int] = []
        self._sizes, self._x, self._row_ends = array("I"), array("f"), array("I")

    def add_row(self, groups: Iterable[tuple[set[str], float]]) -> None:
        for tokens, x in groups:
            self._columns += map(self._numbers.__getitem__, tokens)
            self._sizes.append(len(tokens))
            self._x.append(x)
        self._row_ends.append(len(self._columns))

    def finish(self) -> Chunk:
        columns = array("I", self._columns)
        return Chunk("\n".join(self._numbers), columns, self._sizes, self._x, self._row_ends)


class Vocabulary:
    """Joins chunks into one matrix: a row a message, a column a token."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)
        self._chunks: list[tuple[array[int], Chunk]] = []

    def add(self, part: Chunk) -> None:
        tokens = part.tokens.split("\n") if part.tokens else []
        numbers = array("I", list(map(self._numbers.__getitem__, tokens)))
        self._chunks.append((numbers, part._replace(tokens="")))

    def finish(self, rows: Sequence[int]) -> "tuple[list[str], Matrix]":
        """The tokens, sorted, and the matrix of `rows`. Neither depends on how the work was split."""
        import numpy as np
        from scipy.sparse import csr_array, vstack

        unsorted = list(self._numbers)
        self._numbers.clear()
        order = sorted(range(len(unsorted)), key=unsorted.__getitem__)
        rank: Integers = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        blocks = [csr_array((0, len(order)), dtype=np.float32)]
        while self._chunks:
            numbers, part = self._chunks.pop(0)
            columns = rank.take(numbers).take(part.columns)
            x = np.repeat(part.group_x, part.group_sizes)
            starts = np.array([0, *part.row_ends], np.int32)
            blocks.append(csr_array((x, columns, starts), shape=(len(starts) - 1, len(order))))
        matrix = vstack(blocks, format="csr")
        blocks.clear()
        matrix = matrix[np.array(rows, np.int32)]
        return [unsorted[number] for number in order], matrix.tocsc()
