"""A full fit of a model to the messages that it holds."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import compress
from typing import NamedTuple

from spamboost import tokens
from spamboost.errors import SpamboostError
from spamboost.learning.settings import Settings
from spamboost.message.fields import Kind
from spamboost.model.corpus import Corpus
from spamboost.model.records import CAPACITY, kind_of
from spamboost.model.store import Record, Store, Summary, TokenRow

SMOOTHING: dict[Kind, float] = {"sms": 0.1, "mail": 0.2}


class Fitted(NamedTuple):
    summary: Summary
    rows: Iterator[TokenRow]

    def write(self, store: Store) -> None:
        store.clear_fit()
        store.set_tokens(self.rows)
        store.set_summary(self.summary)


def usual_kind(records: Collection[Record]) -> Kind:
    sms = sum(kind_of(record.fields) == "sms" for record in records)
    return "sms" if 2 * sms > len(records) else "mail"


def distinct(records: Iterable[Record]) -> dict[bytes, Record]:
    """Each message once. One that comes with both labels is ham, the safer mistake."""
    chosen: dict[bytes, Record] = {}
    for record in records:
        if chosen.setdefault(record.id, record).is_spam and not record.is_spam:
            chosen[record.id] = record
    return chosen


def within_capacity(records: Collection[Record]) -> list[Record]:
    """`records` come oldest first."""
    counts = Counter(record.is_spam for record in records)
    retiring: Counter[bool] = Counter()
    for _ in range(len(records) - CAPACITY[usual_kind(records)]):
        retiring[counts[True] - retiring[True] > counts[False] - retiring[False]] += 1
    kept = []
    for record in records:
        retiring[record.is_spam] -= 1
        if retiring[record.is_spam] < 0:
            kept.append(record)
    return kept


def fit_records(
    records: Collection[Record], settings: Settings, jobs: int | None, ready: Corpus | None = None
) -> Fitted:
    """Fit to `records`, in whatever order. Those in `ready` are tokenised already."""
    import numpy as np

    from spamboost.learning.methods import fit

    kind = usual_kind(records)
    corpus = ready if ready and ready.kind == kind else Corpus(kind, settings)
    tokenised = {record.id for record in corpus.records}
    corpus.add_records((record for record in records if record.id not in tokenised), jobs)
    row_of = {record.id: row for row, record in enumerate(corpus.records)}
    in_order = sorted(records)
    names, views = corpus.finish([row_of[record.id] for record in in_order])
    is_spam = np.array([record.is_spam for record in in_order], bool)
    result = fit(views, is_spam, settings, SMOOTHING[kind])

    used = result.ham + result.spam > 0
    columns = (result.ham[used].tolist(), result.spam[used].tolist(), result.ds[used].tolist())
    classes = int((~is_spam).sum()), int(is_spam.sum())
    summary = Summary(
        kind,
        *settings,
        tokens.VERSION,
        *classes,
        int(used.sum()),
        *classes,
        *result.totals,
        SMOOTHING[kind],
        result.rule.bias,
        *result.rule.scales,
        result.rule.unknown_weight,
    )
    return Fitted(summary, zip(compress(names, used.tolist()), *columns, strict=True))


def held_records(store: Store) -> list[Record]:
    """All of a model's messages, oldest first and without their steps."""
    records = [record.without_step() for record in store.records()]
    summary = store.summary()
    if len(records) != summary.ham + summary.spam:
        raise weights_only(store)
    return records


def weights_only(store: Store) -> SpamboostError:
    remedy = "leave out --model to build on the starters, or name a new file"
    return SpamboostError(f"the model {store.name} does not hold its messages, so it cannot learn: {remedy}")


def refitted_copy(store: Store) -> Store:
    """For a model made by another version of the tokenizer, until its next update refits the file."""
    records = held_records(store)
    copy = Store.in_memory(store.name)
    copy.add_records(records)
    fit_records(records, store.summary().settings, jobs=1).write(copy)
    return copy
