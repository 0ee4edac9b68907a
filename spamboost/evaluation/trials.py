"""Runs methods and models on test messages."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from math import log

import numpy as np

from spamboost.errors import SpamboostError
from spamboost.evaluation.metrics import Trial
from spamboost.evaluation.splits import Split
from spamboost.learning.arrays import Integers, Matrix
from spamboost.learning.methods import fit
from spamboost.learning.settings import Settings
from spamboost.model import corrections
from spamboost.model.corpus import Corpus, Progress
from spamboost.model.fitting import SMOOTHING, distinct, usual_kind
from spamboost.model.records import unpack
from spamboost.model.scorer import Model, score_terms
from spamboost.model.store import Record, Store
from spamboost.tokens import tokenize

# Below this many matrix entries times splits, threads save less than joblib takes to import.
_PARALLEL_WORK = 3_000_000


class Splitter:
    """Fits on each split's training messages alone, and scores its test messages."""

    def __init__(self, records: Sequence[Record], splits: Sequence[Split], jobs: int | None) -> None:
        self._records, self._kind, self._jobs = records, usual_kind(records), jobs
        self._is_spam = np.array([record.is_spam for record in records], bool)
        self._splits = [Split(self._each_once(split.train), split.test) for split in splits]
        self._views: dict[tuple[str, bool], tuple[list[str], list[Matrix]]] = {}
        if any(len(set(self._is_spam[split.train])) < 2 for split in splits):
            raise SpamboostError("a training set has one class only: give more of both ham and spam")

    def _each_once(self, rows: Integers) -> Integers:
        """The rows that `train` would keep, in the order in which it would fit them."""
        records = [self._records[row] for row in rows.tolist()]
        row_of = {record[:2]: row for record, row in zip(records, rows.tolist(), strict=True)}
        return np.array([row_of[record[:2]] for record in sorted(distinct(records).values())])

    def repeated(self) -> int:
        """How many test messages also occur in their training set."""
        total = 0
        for train, test in self._splits:
            seen = {self._records[row].id for row in train.tolist()}
            total += sum(self._records[row].id in seen for row in test.tolist())
        return total

    def run(self, settings: Settings, most_splits: int | None = None) -> Iterator[Trial]:
        names, views = self._tokenised(settings)

        def trial(split: Split) -> Trial:
            # A token that only test messages have is an unused column: the scorer never learns of it.
            training = [x[split.train] for x in views]
            result = fit(training, self._is_spam[split.train], settings, SMOOTHING[self._kind])
            rule, used = result.rule, result.ham + result.spam > 0
            weights = dict(zip(compress(names, used.tolist()), rule.weights[used].tolist(), strict=True))
            scores = []
            for message in unpack(self._records[row].fields for row in split.test.tolist()):
                found = tokenize(message, self._kind, settings.stem, settings.scaled)
                scores.append(sum(score_terms(found, weights, rule.bias, rule.unknown_weight)))
            return np.array(scores), self._is_spam[split.test]

        splits = self._splits[:most_splits]
        if self._jobs == 1 or views[0].nnz * (len(splits) - 1) < _PARALLEL_WORK:
            return map(trial, splits)
        from joblib import Parallel, delayed

        parallel = Parallel(self._jobs or -1, prefer="threads", return_as="generator")
        results: Iterator[Trial] = parallel(delayed(trial)(split) for split in splits)
        return results

    def _tokenised(self, settings: Settings) -> tuple[list[str], list[Matrix]]:
        key = settings.stem, settings.scaled
        if key not in self._views:
            corpus = Corpus(self._kind, settings)
            corpus.add_records(self._records, self._jobs)
            self._views[key] = corpus.finish(range(len(self._records)))
        return self._views[key]


def with_model(model: Model, records: Sequence[Record], progress: Progress) -> Trial:
    scores = []
    for message in unpack(record.fields for record in records):
        scores.append(model.score(model.tokenize(message)))
        progress(1)
    return np.array(scores), np.array([record.is_spam for record in records], bool)


def online(records: Sequence[Record], settings: Settings, progress: Progress) -> Trial:
    """Judge each message and then learn it, from an empty model, with the code that `learn` runs."""
    store = Store.in_memory()
    corrections.start_empty(store, settings)
    scores = []
    for record, message in zip(records, unpack(record.fields for record in records), strict=True):
        model = Model(store)
        scores.append(model.score(model.tokenize(message)))
        if changes := corrections.effective(store, {record.id: record}):
            corrections.apply(store, changes)
        progress(1)
    return np.array(scores), np.array([record.is_spam for record in records], bool)


def interleaved(groups: Iterable[Sequence[Record]]) -> list[Record]:
    """Spread the groups evenly through one stream, each keeping its order."""
    places = [((i + 0.5) / len(group), record) for group in groups for i, record in enumerate(group)]
    return [record for _, record in sorted(places, key=lambda place: place[0])]


def unboosted(model: Model) -> Model:
    """Plain naive Bayes on a model's own counts."""
    summary, store = model.summary, Store.in_memory()
    prior = log(summary.spam / summary.ham) if summary.spam and summary.ham else 0.0
    store.set_summary(summary._replace(method="nb", bias=prior, unknown_weight=0.0))
    store.set_tokens((token, ham, spam, 1.0) for token, ham, spam, _ in model.store.all_tokens())
    return Model(store)
