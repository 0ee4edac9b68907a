"""Accuracy on mail, beside bogofilter, and how well the starter does on today's mail."""

import random
from collections import Counter

import numpy as np

import spamboost
from benchmarks.corpora import MAIL
from benchmarks.peers import Bogofilter
from benchmarks.processes import evaluate, table
from spamboost.evaluation.metrics import roca_loss
from spamboost.message.mime import parse
from spamboost.message.raw import canonical

PADDING_WORDS = 300


def contents(labelled):
    return [(label, path.read_bytes()) for label, path in labelled]


def truth(labelled):
    return np.array([label == "spam" for label, _ in labelled])


def scores(judge, messages):
    return np.array([verdict.score for verdict in judge.classify_many(messages, jobs=None)])


def trained(corpora, name, labelled, **options):
    model = corpora.scratch / f"{name}.db"
    spamboost.train(labelled, model, replace=True, jobs=None, **options)
    return spamboost.load(model)


def padded(spam, ham):
    """Each spam with a run of the ham's words at the end of its last text part."""
    words = [word for raw in ham for word in parse(canonical(raw)).text.split()]
    pick = random.Random(0)
    for raw in spam:
        start = pick.randrange(len(words) - PADDING_WORDS)
        padding = b"\n" + " ".join(words[start : start + PADDING_WORDS]).encode() + b"\n"
        closing = raw.rstrip().rfind(b"\n--") if raw.rstrip().endswith(b"--") else -1
        yield raw + padding if closing < 0 else raw[:closing] + padding + raw[closing:]


def accuracy_rows(corpora):
    for name in MAIL:
        train, test = corpora.mail(name, "train"), corpora.mail(name, "test")
        is_spam, training, messages = truth(test), contents(train), [raw for _, raw in contents(test)]
        judge = trained(corpora, name, training)
        ours = scores(judge, messages)
        theirs = np.array(Bogofilter(corpora.scratch).train(train).scores([path for _, path in test]))
        spam = [raw for raw, label in zip(messages, is_spam, strict=True) if label]
        diluted = scores(judge, padded(spam, [raw for label, raw in training if label == "ham"]))
        losses = roca_loss(ours, is_spam), roca_loss(theirs, is_spam)
        flagged = ours >= judge.cutoffs.spam, theirs >= 0.99
        yield (
            name,
            f"{losses[0]:.4f} / {losses[1]:.4f}",
            f"{losses[0] / losses[1]:.2f}",
            f"{100 * np.mean((ours > 0) != is_spam):.2f} / {100 * np.mean((theirs > 0.5) != is_spam):.2f}",
            " / ".join(f"{100 * found[is_spam].mean():.1f}" for found in flagged),
            " / ".join(f"{100 * found[~is_spam].mean():.2f}" for found in flagged),
            f"{100 * np.mean(diluted > 0):.1f}",
        )


def method_rows(corpora):
    sms = evaluate(corpora.sms, "--compare")
    for method in ("nb", "original", "discrete", "real", "logit"):
        row = [
            f"`{method}`",
            f"{sms[method]['one_minus_roca_percent']:.3f} / {sms[method]['error_percent']:.2f}",
        ]
        for name in MAIL:
            judge = trained(corpora, name, contents(corpora.mail(name, "train")), method=method)
            test = contents(corpora.mail(name, "test"))
            found, is_spam = scores(judge, [raw for _, raw in test]), truth(test)
            row.append(f"{roca_loss(found, is_spam):.3f} / {100 * np.mean((found > 0) != is_spam):.2f}")
        yield row


def calibration_rows(corpora):
    found, is_spam = [], []
    for name in MAIL:
        test = contents(corpora.mail(name, "test"))
        judge = trained(corpora, name, contents(corpora.mail(name, "train")))
        found += [verdict.probability for verdict in judge.classify_many(raw for _, raw in test)]
        is_spam += list(truth(test))
    found, is_spam = np.array(found), np.array(is_spam)
    edges = [0, 0.01, 0.2, 0.5, 0.9, 0.99, 1]
    for band, (low, high) in enumerate(zip(edges, edges[1:], strict=False)):
        inside = np.digitize(found, edges[1:-1]) == band
        yield f"{low} to {high}", inside.sum(), f"{found[inside].mean():.3f}", f"{is_spam[inside].mean():.3f}"


def starter_rows(corpora):
    judge = spamboost.load()
    sets = {
        name: sorted(corpora.folder(name).iterdir()) for name in ("today-list-ham", "today-transactional-ham")
    }
    sets["today-spam, unseen half"] = unseen = corpora.today_spam("test")
    sets["of those, the unredacted"] = [path for path in unseen if b"[.]" not in path.read_bytes()]
    for name, paths in sets.items():
        counts = Counter(judge.classify(path.read_bytes()).verdict for path in paths)
        yield name, len(paths), counts["ham"], counts["unsure"], counts["spam"]


def report(corpora):
    columns = ["(1-ROCA)%", "ratio", "error %", "spam caught %", "ham blocked %", "padded spam above 0, %"]
    table("Mail", ["spamboost / bogofilter", *columns], accuracy_rows(corpora))
    table("Methods", ["(1-ROCA)% / error %", "SMS", *MAIL], method_rows(corpora))
    table("Calibration", ["probability", "messages", "mean", "share that is spam"], calibration_rows(corpora))
    table("The mail starter", ["set", "messages", "ham", "unsure", "spam"], starter_rows(corpora))
