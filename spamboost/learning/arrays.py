"""The array types and sparse products that the mathematics is written in."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csc_array

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Booleans: TypeAlias = NDArray[np.bool_]
Matrix: TypeAlias = "csc_array[np.float32]"
"""x, with a row a message and a column a token."""


def per_message(x: Matrix, token_values: Floats) -> Floats:
    # A vector of doubles would make scipy copy the matrix at each product.
    return np.asarray(x @ token_values.astype(np.float32), np.float64)


def per_token(x: Matrix, message_values: Floats | Booleans) -> Floats:
    return np.asarray(x.T @ message_values.astype(np.float32), np.float64)


def with_values(x: Matrix, values: Floats) -> Matrix:
    return type(x)((values.astype(np.float32, copy=False), x.indices, x.indptr), shape=x.shape)


def presence(x: Matrix) -> Matrix:
    return with_values(x, np.ones(x.nnz, np.float32))


def dot(a: Floats, b: Floats) -> float:
    # Not BLAS: its result depends on the number of threads.
    return float((a * b).sum())


def sigmoid(margins: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * margins))
