"""The Python API. docs/api.md has examples."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from spamboost.errors import SpamboostError
from spamboost.message.fields import Label
from spamboost.model.locations import PathLike
from spamboost.verdict.cutoffs import HAM_CUTOFF, SPAM_CUTOFF, Cutoffs
from spamboost.verdict.judge import Filter

if TYPE_CHECKING:
    from spamboost.model.training import Update


def load(
    model: "PathLike | None" = None, *, spam_cutoff: float = SPAM_CUTOFF, ham_cutoff: float = HAM_CUTOFF
) -> Filter:
    """A filter that judges by `model`, or else by the user's own models and the starters."""
    return Filter(model, Cutoffs(spam_cutoff, ham_cutoff))


def train(
    examples: Iterable[tuple[str, str | bytes]],
    model: "PathLike | None" = None,
    *,
    method: str | None = None,
    rounds: int | None = None,
    stem: str | None = None,
    replace: bool = False,
    jobs: int | None = 1,
) -> "list[Update]":
    """Add (label, message) pairs to a model, and boost over all that it holds."""
    from spamboost.model import training
    from spamboost.sources.labelled import from_pairs

    choices = training.Choices(method, rounds, stem)
    return training.train(from_pairs(examples), _path(model), choices, replace, jobs)[0]


def learn(message: str | bytes, label: Label, model: "PathLike | None" = None) -> "Update":
    """Learn one message at once. A label that it had before is replaced."""
    return _correct(message, label, model, forget=False)


def forget(message: str | bytes, model: "PathLike | None" = None) -> "Update":
    """Take one message out of a model."""
    return _correct(message, "ham", model, forget=True)


def _correct(message: str | bytes, label: Label, model: "PathLike | None", forget: bool) -> "Update":
    from spamboost.model import training
    from spamboost.sources.labelled import from_pairs

    updates, _ = training.learn(from_pairs([(label, message)]), _path(model), forget, jobs=1)
    if not updates:
        raise SpamboostError("the message is empty: there is nothing to learn or forget")
    return updates[0]


def _path(model: "PathLike | None") -> str | None:
    return None if model is None else os.fspath(model)
