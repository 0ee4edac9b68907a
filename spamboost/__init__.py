"""A boosted naive Bayes spam filter for e-mail and SMS."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spamboost.api import forget, learn, load, train
    from spamboost.errors import SpamboostError
    from spamboost.model.scorer import Clue
    from spamboost.model.training import Update
    from spamboost.sources.tables import read_table
    from spamboost.verdict.cutoffs import Verdict
    from spamboost.verdict.judge import Filter

__version__ = "0.1.0"
__all__ = [
    "Clue",
    "Filter",
    "SpamboostError",
    "Update",
    "Verdict",
    "forget",
    "learn",
    "load",
    "read_table",
    "train",
]

_HOMES = {
    "Clue": "model.scorer",
    "Filter": "verdict.judge",
    "SpamboostError": "errors",
    "Update": "model.training",
    "Verdict": "verdict.cutoffs",
    "read_table": "sources.tables",
}

if not TYPE_CHECKING:
    # Imported on first use: `filter` must pass mail on even when a library fails to import.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'spamboost' has no attribute {name!r}")
        return getattr(import_module(f"spamboost.{_HOMES.get(name, 'api')}"), name)
