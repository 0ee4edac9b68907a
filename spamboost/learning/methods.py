"""Fits token weights by each method. All give a linear rule, which the model stores as DS."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import hstack

from spamboost.learning.arrays import Booleans, Floats, Integers, Matrix, per_token, presence
from spamboost.learning.bayes import Likelihood, NaiveBayes
from spamboost.learning.boosting import Round, Rule, boost, exponential
from spamboost.learning.learners import confident_stump, discrete_stump
from spamboost.learning.logit import logit_rule, resemblance
from spamboost.learning.original import original_passes
from spamboost.learning.round_zero import round_zero
from spamboost.learning.settings import Settings


class Fit(NamedTuple):
    """The arrays have an entry for each column of the content matrix, then of the header matrix."""

    ham: Integers
    spam: Integers
    totals: tuple[float, float]
    ds: Floats
    rule: Rule


def fit(views: Sequence[Matrix], is_spam: Booleans, settings: Settings, smoothing: float) -> Fit:
    """Fit the content and header views. A column that no message uses gets the weight 0."""
    used = [np.diff(view.indptr) > 0 for view in views]
    content, headers = (x if u.all() else x[:, u] for x, u in zip(views, used, strict=True))
    in_use = np.concatenate(used)
    spam = np.concatenate([per_token(presence(x), is_spam) for x in views]).astype(np.int64)
    ham = np.concatenate([np.diff(x.indptr) for x in views]) - spam
    added = smoothing * max(in_use.sum(), 1)
    totals = float(ham.sum() + added), float(spam.sum() + added)
    bayes = NaiveBayes(*totals, smoothing)
    log_ham, log_spam = _look_up(bayes.log_ham, ham), _look_up(bayes.log_spam, spam)

    if is_spam.all() or not is_spam.any() or not content.nnz:
        rule = resemblance(content, headers, is_spam)
    elif settings.method == "logit":
        rule = logit_rule(content, headers, is_spam, settings.rounds, smoothing)
    elif settings.method in ("nb", "original"):
        passes = settings.rounds if settings.method == "original" else 0
        x = hstack([content, headers], format="csc")
        rule = _original(x, is_spam, log_ham[in_use], log_spam[in_use], passes)
    else:
        rule = _adaboost(hstack([content, headers], format="csc"), is_spam, settings, smoothing)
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


def _original(x: Matrix, is_spam: Booleans, log_ham: Floats, log_spam: Floats, passes: int) -> Rule:
    prior = float(np.log(is_spam.sum() / (~is_spam).sum()))
    ds: Floats = np.ones(len(log_ham))
    for tuned in original_passes(x, is_spam, log_ham, log_spam, prior, passes):
        ds = tuned
    return Rule(log_spam * ds - log_ham, prior, (1.0, 1.0))


def _adaboost(x: Matrix, is_spam: Booleans, settings: Settings, smoothing: float) -> Rule:
    start, scale, importance = round_zero(x, is_spam, smoothing)
    learner = partial(discrete_stump if settings.method == "discrete" else confident_stump, x)
    # The exponential loss is least at half the log-odds.
    half = Round(start.weights / 2, start.offset / 2, start.margins / 2)
    end = boost(exponential, learner, np.where(is_spam, 1.0, -1.0), importance, half, settings.rounds)
    return Rule(2 * end.weights, 2 * end.offset, (scale, scale))
