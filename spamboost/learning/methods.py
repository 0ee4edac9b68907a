"""Fits token weights by each method. All give a linear rule, which the model stores as DS."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from spamboost.learning.arrays import Booleans, Floats, Integers, Matrix, per_token, presence
from spamboost.learning.bayes import Likelihood, NaiveBayes, smoothed_total
from spamboost.learning.boosting import Round, boost, exponential, logistic
from spamboost.learning.learners import MassLearner, confident_stump, discrete_stump
from spamboost.learning.original import original_passes
from spamboost.learning.round_zero import Start, round_zero
from spamboost.learning.settings import Settings
from spamboost.learning.trust import class_trust, header_trust

# Content and headers repeat each other in part, so their log-odds do not simply add.
_CONTENT_SAY_BESIDE_HEADERS = 0.6
_RESEMBLANCE_SAY = 8.0


class Rule(NamedTuple):
    weights: Floats
    bias: float
    scales: tuple[float, float]
    """The factor on the naive Bayes weights of content tokens and of header tokens."""


class Fit(NamedTuple):
    """The arrays have an entry for each column of the content matrix, then of the header matrix."""

    ham: Integers
    spam: Integers
    totals: tuple[float, float]
    ds: Floats
    rule: Rule


def fit(views: Sequence[Matrix], is_spam: Booleans, settings: Settings) -> Fit:
    """Fit the content and header views. A column that no message uses gets the weight 0."""
    used = [np.diff(view.indptr) > 0 for view in views]
    content, headers = (x if u.all() else x[:, u] for x, u in zip(views, used, strict=True))
    in_use = np.concatenate(used)
    spam = np.concatenate([per_token(presence(x), is_spam) for x in views]).astype(np.int64)
    ham = np.concatenate([np.diff(x.indptr) for x in views]) - spam
    totals = smoothed_total(ham.sum(), in_use.sum()), smoothed_total(spam.sum(), in_use.sum())
    bayes = NaiveBayes(*totals)
    log_ham, log_spam = _look_up(bayes.log_ham, ham), _look_up(bayes.log_spam, spam)

    if is_spam.all() or not is_spam.any() or not content.nnz:
        rule = Rule(_resemblance(content, headers, is_spam), 0.0, (0.0, 0.0))
    elif settings.method == "logit":
        rates = [c[in_use][content.shape[1] :] / n.sum() for c, n in ((ham, ~is_spam), (spam, is_spam))]
        rule = _logit(content, headers, is_spam, settings.rounds, rates[1] - rates[0])
    else:
        from scipy.sparse import hstack

        x = hstack([content, headers], format="csc")
        if settings.method in ("nb", "original"):
            passes = settings.rounds if settings.method == "original" else 0
            rule = _original(x, is_spam, log_ham[in_use], log_spam[in_use], passes)
        else:
            rule = _adaboost(x, is_spam, settings)
    weights = np.zeros(len(in_use))
    weights[in_use] = rule.weights
    # Rounding makes plain naive Bayes store exactly 1.
    ds = ((weights + log_ham) / log_spam).round(12)
    return Fit(ham, spam, totals, ds, rule._replace(weights=weights))


def _look_up(likelihood: Likelihood, counts: Integers) -> Floats:
    table = np.zeros(counts.max(initial=0) + 1)
    occurring = np.flatnonzero(np.bincount(counts))
    table[occurring] = [likelihood[count] for count in occurring.tolist()]
    return table[counts]


def _last(start: Round, rounds: Iterator[Round]) -> Round:
    return deque(chain([start], rounds), maxlen=1)[0]


def _original(x: Matrix, is_spam: Booleans, log_ham: Floats, log_spam: Floats, passes: int) -> Rule:
    prior = float(np.log(is_spam.sum() / (~is_spam).sum()))
    ds: Floats = np.ones(len(log_ham))
    for tuned in original_passes(x, is_spam, log_ham, log_spam, prior, passes):
        ds = tuned
    return Rule(log_spam * ds - log_ham, prior, (1.0, 1.0))


def _adaboost(x: Matrix, is_spam: Booleans, settings: Settings) -> Rule:
    start, scale, importance = round_zero(x, is_spam)
    learner = partial(discrete_stump if settings.method == "discrete" else confident_stump, x)
    # The exponential loss is least at half the log-odds.
    half = Round(start.weights / 2, start.offset / 2, start.margins / 2, 0.0)
    y = np.where(is_spam, 1.0, -1.0)
    end = _last(half, boost(exponential, learner, y, importance, half, settings.rounds))
    return Rule(2 * end.weights, 2 * end.offset, (scale, scale))


def _logit_view(x: Matrix, is_spam: Booleans, rounds: int, with_offset: bool) -> tuple[Round, Start]:
    zero = round_zero(x, is_spam)
    start = zero.round
    if not with_offset:
        start = start._replace(offset=0.0, margins=start.margins - start.offset)
    learner = MassLearner(x, np.abs(start.weights))
    y = np.where(is_spam, 1.0, -1.0)
    return _last(start, boost(logistic, learner, y, zero.importance, start, rounds)), zero


def _logit(content: Matrix, headers: Matrix, is_spam: Booleans, rounds: int, leanings: Floats) -> Rule:
    header_weights: Floats = np.zeros(headers.shape[1])
    header_say = header_scale = 0.0
    with ThreadPoolExecutor(1) as pool:
        content_fit = pool.submit(_logit_view, content, is_spam, rounds, with_offset=True)
        has_headers = np.bincount(headers.indices, minlength=len(is_spam)) > 0
        labels = is_spam[has_headers]
        if labels.any() and not labels.all():
            # No offset: a message without headers must get nothing from this view.
            end, zero = _logit_view(headers[has_headers], labels, rounds, with_offset=False)
            header_say = header_trust(leanings, zero.round.margins, labels)
            header_weights, header_scale = end.weights, zero.scale
        end, zero = content_fit.result()
    trust = class_trust(int(is_spam.sum()), int((~is_spam).sum()))
    content_say = trust * (1 - (1 - _CONTENT_SAY_BESIDE_HEADERS) * header_say * has_headers.mean())
    header_say *= trust
    weights = np.concatenate([content_say * end.weights, header_say * header_weights])
    if trust < 1:
        weights += (1 - trust) * _resemblance(content, headers, is_spam)
    return Rule(weights, content_say * end.offset, (content_say * zero.scale, header_say * header_scale))


def _resemblance(content: Matrix, headers: Matrix, is_spam: Booleans) -> Floats:
    """Weights that are safe without the other class: only a message much like a known one moves.

    With one class, a common token may be common in all mail, so only rare ones count.
    """
    mass = per_token(content, np.where(is_spam, 1.0, -1.0))
    length = (content.data**2).sum() / max(len(is_spam), 1) + 1e-9
    weights = _RESEMBLANCE_SAY * mass / np.diff(content.indptr) ** 2.0 / length
    return np.concatenate([weights, np.zeros(headers.shape[1])])
