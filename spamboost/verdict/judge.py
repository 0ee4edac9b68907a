"""Sends a message to the models of its kind, and gives the verdict."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from spamboost.errors import SpamboostError
from spamboost.learning.trust import starter_say
from spamboost.message.fields import KINDS, Kind, Message
from spamboost.message.mime import parse
from spamboost.message.raw import as_bytes, canonical, identity
from spamboost.model.locations import PathLike, exists, own_model, starter_model
from spamboost.model.scorer import Clue, Model
from spamboost.verdict.cutoffs import Cutoffs, Verdict, probability


class Panel:
    """The models that judge one kind of message: the user's own, and a starter whose say fades."""

    def __init__(self, own: Model | None, starter: str | None = None) -> None:
        self.own = own
        self.members = [("own", 1.0, own)] if own else []
        say = starter_say(own.summary.ham, own.summary.spam) if own else 1.0
        if starter and say:
            self.members.append(("starter", say, Model.open(starter)))

    def load(self) -> None:
        for _, _, model in self.members:
            model.load()

    def score(self, message: Message, clues: list[Clue] | None = None) -> float:
        score, reading = 0.0, None
        for name, say, model in self.members:
            if model.reading != reading:
                found, reading = model.tokenize(message), model.reading
            score += say * model.score(found)
            if clues is not None:
                clues += [c._replace(share=say * c.share, model=name) for c in model.clues(found)]
        return score


class Filter:
    """Judges messages by one model file, or else by the user's models and the starters."""

    def __init__(self, model: "PathLike | None" = None, cutoffs: Cutoffs | None = None) -> None:
        self.path = None if model is None else os.fspath(model)
        self.cutoffs = cutoffs or Cutoffs()
        self._panels: dict[Kind, Panel] = {}
        if self.path is not None:
            self._panels = dict.fromkeys(KINDS, self._open("mail"))

    def panel(self, kind: Kind) -> Panel:
        if kind not in self._panels:
            self._panels[kind] = self._open(kind)
        return self._panels[kind]

    def _open(self, kind: Kind) -> Panel:
        if self.path is not None:
            return Panel(Model.open(self.path))
        path = own_model(kind)
        return Panel(Model.open(path) if exists(path) else None, starter_model(kind))

    def load(self) -> None:
        """Read the models into memory now. Otherwise that happens once it pays."""
        for kind in KINDS:
            with suppress(SpamboostError):  # raised again by any message that needs this model
                self.panel(kind).load()

    def reload(self, kind: Kind) -> None:
        """Read a kind's models anew. If that fails, the old ones stay."""
        panel = self._open(kind)
        panel.load()
        self._panels.update(dict.fromkeys([kind] if self.path is None else KINDS, panel))

    def classify(self, message: str | bytes, explain: bool = False) -> Verdict:
        """Judge a raw e-mail or a bare text."""
        return self.classify_batch([message], explain)[0]

    def classify_batch(self, messages: Iterable[str | bytes], explain: bool = False) -> list[Verdict]:
        """Judge messages that fit in memory together. A stage at a time is kinder to the CPU's cache."""
        raws = [canonical(as_bytes(message)) for message in messages]
        parsed = zip([*map(identity, raws)], [*map(parse, raws)], strict=True)
        return [self._verdict(key, message, explain) for key, message in parsed]

    def _verdict(self, key: bytes, parsed: Message, explain: bool) -> Verdict:
        panel = self.panel(parsed.kind)
        clues: list[Clue] | None = [] if explain else None
        score = panel.score(parsed, clues)
        learned = panel.own.label(key) if panel.own else None
        label = "spam" if learned else "ham"
        if learned is not None and self.cutoffs.answer(score) != label:
            # On this very message, the user's word is final.
            pinned = max(self.cutoffs.spam, 0) + 1 if learned else min(self.cutoffs.ham, 0) - 1
            if clues is not None:
                clues.append(Clue(f"(learned as {label})", pinned - score, model="own"))
            score = pinned
        ranked = tuple(sorted(clues, key=lambda clue: (-abs(clue.share), clue.token))) if clues else ()
        return Verdict(self.cutoffs.answer(score), probability(score), score, ranked)

    def classify_many(self, messages: Iterable[str | bytes], jobs: int | None = 1) -> Iterator[Verdict]:
        """Judge a stream, in order. With `jobs` above 1 (None: one a core), large ones fork workers."""
        from spamboost.workers import batches, ordered_map

        if isinstance(messages, str | bytes):
            raise SpamboostError("classify_many takes several messages: use classify for one")
        for verdicts in ordered_map(self.classify_batch, batches(messages, len), jobs, self.load):
            yield from verdicts
