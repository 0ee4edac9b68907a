"""Learns and forgets single messages, without a full fit where that would be slow."""

import struct
from collections.abc import Iterable, Mapping

from spamboost import tokens
from spamboost.learning.settings import Settings
from spamboost.learning.trust import class_trust
from spamboost.model.fitting import fit_records, held_records, weights_only, within_capacity
from spamboost.model.records import CAPACITY, unpack
from spamboost.model.scorer import Model
from spamboost.model.store import Record, Store, Summary

# A full fit of this many messages still answers within a second.
_QUICK_FIT = 2500
_STALE_SHARE = 0.1
_ENOUGH_TRUST = 0.9
# The time of one message's step, and of starting a full fit, in messages of a full fit.
_STEP_COST, _FIT_START_COST = 30, 2000

Changes = Mapping[bytes, Record | None]
"""What each identity becomes: a labelled record, or None to forget it."""


def effective(store: Store | None, changes: Changes) -> dict[bytes, Record | None]:
    """The changes that the model does not have already."""
    return {
        identity: record
        for identity, record in changes.items()
        if (store.label(identity) if store else None) != (record and record.is_spam)
    }


def start_empty(store: Store, settings: Settings) -> None:
    fit_records([], settings, jobs=1).write(store)


def apply(store: Store, changes: Changes, jobs: int | None = 1) -> None:
    """Make `effective` changes: by a full fit where that is quick or needed, else step by step."""
    summary = store.summary()
    if summary.ham + summary.spam and not store.holds_messages():
        raise weights_only(store)
    if _needs_fit(store, summary, changes):
        held = {record.id: record for record in held_records(store) if record.id not in changes}
        held |= {identity: record for identity, record in changes.items() if record}
        kept = {record.id: record for record in within_capacity(held.values())}
        for identity in changes.keys() | (held.keys() - kept.keys()):
            store.delete_record(identity)
        store.add_records(kept[identity] for identity in changes if identity in kept)
        fit_records(kept.values(), summary.settings, jobs).write(store)
        return
    for identity, record in changes.items():
        if old := store.record(identity):
            _remove(store, old)
        if record:
            _add(store, record)
    while (summary := store.summary()).ham + summary.spam > CAPACITY[summary.kind]:
        _remove(store, next(r for r in store.records() if r.is_spam == (summary.spam > summary.ham)))


def _needs_fit(store: Store, summary: Summary, changes: Changes) -> bool:
    fitted = summary.fitted_ham + summary.fitted_spam
    if summary.tokenizer != tokens.VERSION or len(changes) > _STALE_SHARE * fitted:
        return True
    if len(changes) * _STEP_COST > summary.ham + summary.spam + _FIT_START_COST:
        return True
    counts = [summary.ham, summary.spam]
    undoes_fitted = False
    for identity, record in changes.items():
        if old := store.record(identity):
            counts[old.is_spam] -= 1
            undoes_fitted |= old.step is None
        if record:
            counts[record.is_spam] += 1
    trust = class_trust(summary.fitted_ham, summary.fitted_spam)
    if sum(counts) <= _QUICK_FIT:
        return undoes_fitted or trust < _ENOUGH_TRUST or sum(counts) > (1 + _STALE_SHARE) * fitted
    # A large model that had next to none of one class: steps alone would never come to trust it.
    return trust < _ENOUGH_TRUST and min(counts) > 2 * min(summary.fitted_ham, summary.fitted_spam)


class _Edit:
    """One message's tokens, in sorted order, with their counts and weights in the model."""

    def __init__(self, store: Store, record: Record) -> None:
        self.model = Model(store)
        self.found = self.model.tokenize(next(unpack([record.fields])))
        summary = self.model.summary
        scales = summary.content_scale, summary.header_scale
        self.tokens = sorted(
            (token, x, scale)
            for view, scale in zip(self.found[:2], scales, strict=True)
            for group, x in view
            for token in group
        )
        self.known = {
            token: (ham, spam, self.model.bayes.weight(ham, spam, ds))
            for token, ham, spam, ds in store.tokens(token for token, _, _ in self.tokens)
        }
        self.rows = [self.known.get(token, (0, 0, 0.0)) for token, _, _ in self.tokens]

    def write(self, is_spam: bool, count: int, weight_changes: Iterable[float]) -> None:
        store, summary, bayes = self.model.store, self.model.summary, self.model.bayes
        more_ham, more_spam = (0, count) if is_spam else (count, 0)
        kept, unused = [], []
        for (token, _, _), row, change in zip(self.tokens, self.rows, weight_changes, strict=True):
            ham, spam = max(row[0] + more_ham, 0), max(row[1] + more_spam, 0)
            if ham or spam:
                kept.append((token, ham, spam, round(bayes.ds(ham, spam, row[2] + change), 12)))
            else:
                unused.append(token)
        store.set_tokens(kept)
        store.delete_tokens(unused)
        store.set_summary(
            summary._replace(
                ham=summary.ham + more_ham,
                spam=summary.spam + more_spam,
                tokens=summary.tokens + len(kept) - len(self.known),
            )
        )


def _add(store: Store, record: Record) -> None:
    from spamboost.learning.step import step

    edit = _Edit(store, record)
    model = edit.model
    terms = [(x, scale, *row[:2]) for (_, x, scale), row in zip(edit.tokens, edit.rows, strict=True)]
    boosted = model.summary.method != "nb"
    changes = step(model.bayes, terms, record.is_spam, model.score(edit.found), boosted)
    edit.write(record.is_spam, 1, changes)
    store.add_records([record._replace(step=struct.pack(f"<{len(changes)}d", *changes))])


def _remove(store: Store, record: Record) -> None:
    edit = _Edit(store, record)
    if record.step is not None:
        changes = [-change for (change,) in struct.iter_unpack("<d", record.step)]
    else:
        # Part of a full fit: it takes back its share of each weight that leans its way.
        changes = [
            -weight / max(spam if record.is_spam else ham, 1) if (weight > 0) == record.is_spam else 0
            for ham, spam, weight in edit.rows
        ]
    edit.write(record.is_spam, -1, changes)
    store.delete_record(record.id)
