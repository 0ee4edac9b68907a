"""What a user can choose about training."""

from typing import NamedTuple

METHODS = ("logit", "real", "discrete", "original", "nb")
_DEFAULT_ROUNDS = {"logit": 10, "real": 20, "discrete": 20, "original": 40, "nb": 0}


class Settings(NamedTuple):
    method: str = "logit"
    rounds: int = _DEFAULT_ROUNDS["logit"]
    stem: str = ""

    @property
    def scaled(self) -> bool:
        """Whether x falls with a message's length. The other methods ask only if a word is there."""
        return self.method == "logit"

    def changed(self, method: str | None, rounds: int | None, stem: str | None) -> "Settings":
        """These settings, with each choice that is not None."""
        if rounds is None:
            same_method = method in (None, self.method)
            rounds = self.rounds if same_method else _DEFAULT_ROUNDS[method or ""]
        stem = self.stem if stem is None else stem.lower()
        return Settings(method or self.method, rounds, "" if stem == "none" else stem)
