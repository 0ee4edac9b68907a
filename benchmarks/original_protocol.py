"""Mark Liu's NaiveBayesSpamFilter, by its own protocol and on unseen messages."""

import re

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

import spamboost
from benchmarks.processes import table
from spamboost.learning.original import original_passes

SPLITS, PASSES, TESTED = 10, 40, 1000


def one_split(texts, is_spam, seed):
    order = np.random.default_rng(seed).permutation(len(texts))
    train, test = order[TESTED:], order[:TESTED]
    words = CountVectorizer(analyzer=lambda text: re.findall("[a-z]+", text.lower()))
    x = words.fit(texts[train]).transform(texts).tocsr()
    # Counts start at 1, and class totals at 2.
    counts = [np.asarray(x[train[is_spam[train] == label]].sum(0)).ravel() for label in (False, True)]
    log_ham, log_spam = (np.log((count + 1) / (count.sum() + 2)) for count in counts)
    prior = np.log(is_spam[train].sum() / (~is_spam[train]).sum())

    def error(ds):
        return 100 * np.mean((x[test] @ (log_spam * ds - log_ham) + prior > 0) != is_spam[test])

    def errors_when_tuned_on(rows):
        return [error(ds) for ds in original_passes(x[rows], is_spam[rows], log_ham, log_spam, prior, PASSES)]

    return error(1), min(errors_when_tuned_on(test)), errors_when_tuned_on(train)[-1]


def report(corpora):
    labels, texts = zip(*spamboost.read_table(str(corpora.sms)), strict=True)
    is_spam = np.array(labels) == "spam"
    errors = np.mean([one_split(np.array(texts), is_spam, seed) for seed in range(SPLITS)], axis=0)
    ways = [
        "plain naive Bayes",
        "DS tuned on the test messages, best pass",
        "DS tuned on the training messages",
    ]
    rows = [(way, f"{error:.2f}") for way, error in zip(ways, errors, strict=True)]
    table("The original", ["its tokens and rule", "error %"], rows)
