"""Accuracy on SMS, beside scikit-learn."""

import numpy as np

import spamboost
from benchmarks.peers import svm
from benchmarks.processes import evaluate, table
from spamboost.evaluation.splits import Protocol


def svm_error(rows, protocol):
    errors = []
    for train, test in protocol.splits(len(rows))[1]:
        answers = svm([rows[i] for i in train]).predict([rows[i][1] for i in test])
        errors.append(np.mean(answers != [rows[i][0] for i in test]))
    return 100 * np.mean(errors)


def accuracy_rows(corpora):
    cases = [
        ("4,574/1,000, seeds 0-19", [corpora.sms], Protocol(), []),
        ("seeds 100-119", [corpora.sms], Protocol(seed=100), ["--seed", 100]),
        ("seeds 1000-1019", [corpora.sms], Protocol(seed=1000), ["--seed", 1000]),
        ("seeds 0-19, without duplicates", [corpora.sms], Protocol(), ["--distinct"]),
        ("first 1,674, last 3,900", [corpora.sms], Protocol(first=1674), ["--first", 1674]),
    ]
    for language in ("turkish", "indonesian"):
        halves = [corpora.folder(f"sms-{language}", f"{half}.tsv") for half in ("train", "test")]
        first = len(spamboost.read_table(str(halves[0])))
        cases.append((f"{language.title()}, halves", halves, Protocol(first=first), ["--first", first]))
    for name, paths, protocol, options in cases:
        rows = [row for path in paths for row in spamboost.read_table(str(path))]
        peer = svm_error(list(dict.fromkeys(rows)) if "--distinct" in options else rows, protocol)
        ours = evaluate(*paths, *options)["logit"]
        verdicts = f"{ours['spam_caught_percent']:.1f}", f"{ours['ham_blocked_percent']:.2f}"
        yield name, f"{ours['error_percent']:.2f}", f"{peer:.2f}", *verdicts


def report(corpora):
    headings = ["SMS", "error %", "SVM's error %", "spam caught %", "ham blocked %"]
    table("SMS", headings, accuracy_rows(corpora))
