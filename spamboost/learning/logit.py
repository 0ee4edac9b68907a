"""The default method: boosts content and headers apart under the logistic loss, then adds them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from spamboost.learning.arrays import Booleans, Floats, Matrix, per_message, per_token, presence
from spamboost.learning.boosting import Round, Rule, boost, logistic
from spamboost.learning.learners import MassLearner
from spamboost.learning.round_zero import Start, round_zero
from spamboost.learning.trust import caution, class_trust, youth

# Content and headers repeat each other in part, so their log-odds do not simply add.
_CONTENT_SAY_BESIDE_HEADERS = 0.6
_LEAST_HEADER_SAY = 0.1
_UNKNOWN_SAY = 5.0
_RESEMBLANCE_SAY = 8.0
_CHANCE_RESEMBLANCE = 0.125  # of two unrelated messages


def logit_rule(content: Matrix, headers: Matrix, is_spam: Booleans, rounds: int, smoothing: float) -> Rule:
    def boosted(x: Matrix, labels: Booleans, with_prior: bool) -> tuple[Round, Start]:
        zero = round_zero(x, labels, smoothing, with_prior)
        learner = MassLearner(x, np.abs(zero.round.weights))
        y = np.where(labels, 1.0, -1.0)
        return boost(logistic, learner, y, zero.importance, zero.round, rounds), zero

    header_weights: Floats = np.zeros(headers.shape[1])
    header_say = header_scale = 0.0
    has_headers = np.bincount(headers.indices, minlength=len(is_spam)) > 0
    labels = is_spam[has_headers]
    with ThreadPoolExecutor(1) as pool:
        content_fit = pool.submit(boosted, content, is_spam, with_prior=True)
        if labels.any() and not labels.all():
            # The content has the prior. A message without headers must get nothing from this view.
            x = headers[has_headers]
            end, zero = boosted(x, labels, with_prior=False)
            header_weights, header_scale = end.weights, zero.scale
            header_say = _header_say(x, labels, zero.round.margins)
        end, zero = content_fit.result()
    ham, spam = int((~is_spam).sum()), int(is_spam.sum())
    trust = class_trust(ham, spam)
    content_say = trust * (1 - (1 - _CONTENT_SAY_BESIDE_HEADERS) * header_say * has_headers.mean())
    header_say *= trust
    weights = np.concatenate([content_say * end.weights, header_say * header_weights])
    bias = content_say * end.offset - trust * caution(ham, spam)
    if trust < 1:
        fallback = resemblance(content, headers, is_spam)
        weights += (1 - trust) * fallback.weights
        bias += (1 - trust) * fallback.bias
    unknown_weight, usual_share = _unknown_tokens(content, is_spam)
    unknown_weight *= trust * youth(ham, spam)
    scales = content_say * zero.scale, header_say * header_scale
    return Rule(weights, bias - unknown_weight * usual_share, scales, unknown_weight)


def _unknown_tokens(content: Matrix, is_spam: Booleans) -> tuple[float, float]:
    """A weight for a message's share of unknown tokens, if spam has more of them; and the usual share."""
    present = presence(content)
    alone = (np.diff(content.indptr) == 1).astype(float)
    shares = per_message(present, alone) / np.maximum(per_message(present, np.ones(len(alone))), 1)
    in_spam, in_ham = shares[is_spam].mean(), shares[~is_spam].mean()
    return float(_UNKNOWN_SAY * np.clip((in_spam - in_ham) / 0.05, 0, 1)), float(in_spam + in_ham) / 2


def _header_say(headers: Matrix, is_spam: Booleans, leave_one_out_margins: Floats) -> float:
    """Low when headers tell the classes apart too well, as when the folders differ in age or route."""
    spam, ham = is_spam.sum(), (~is_spam).sum()
    share_of_spam_less_share_of_ham = per_token(presence(headers), is_spam / spam - ~is_spam / ham)
    by_one_token = (0.95 - np.abs(share_of_spam_less_share_of_ham).max()) / 0.1
    mistakes = ((leave_one_out_margins > 0) != is_spam).sum()
    by_all_tokens = mistakes / (1 + 0.02 * min(spam, ham))
    return float(max(_LEAST_HEADER_SAY, min(1, by_one_token, by_all_tokens)))


def resemblance(content: Matrix, headers: Matrix, is_spam: Booleans) -> Rule:
    """A rule that is safe without the other class: only a message much like a known one moves.

    With one class, a common token may be common in all mail, so only rare ones count.
    """
    mass = per_token(content, np.where(is_spam, 1.0, -1.0))
    length = (content.data**2).sum() / max(len(is_spam), 1) + 1e-9
    weights = _RESEMBLANCE_SAY * mass / np.diff(content.indptr) ** 2.0 / length
    leaning = (is_spam.sum() - (~is_spam).sum()) / max(len(is_spam), 1)
    bias = -_RESEMBLANCE_SAY * _CHANCE_RESEMBLANCE * leaning
    return Rule(np.concatenate([weights, np.zeros(headers.shape[1])]), float(bias), (0.0, 0.0))
