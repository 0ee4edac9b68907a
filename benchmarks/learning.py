"""Learning from few messages, and from a stream of them, beside bogofilter."""

import random

import numpy as np

from benchmarks.corpora import MAIL
from benchmarks.mail import contents, scores, trained, truth
from benchmarks.peers import Bogofilter
from benchmarks.processes import table
from models.build import mail_training, write_starter
from spamboost.evaluation import trials
from spamboost.evaluation.metrics import roca_loss
from spamboost.learning.settings import Settings
from spamboost.message.mime import parse
from spamboost.message.raw import canonical
from spamboost.model import corrections
from spamboost.model.corpus import as_records
from spamboost.model.fitting import refitted_copy
from spamboost.model.scorer import Model
from spamboost.sources.labelled import from_pairs
from spamboost.verdict.judge import Panel

DRAWS = 5


def few_message_rows(corpora):
    for name in ("enron1", "enron2"):
        starter = corpora.scratch / "starter.db"
        write_starter(mail_training(corpora, [other for other in MAIL if other != name]), starter)
        train, test = corpora.mail(name, "train"), corpora.mail(name, "test")
        is_spam, messages = truth(test), [parse(canonical(raw)) for _, raw in contents(test)]
        row = [name]
        for count in (5, 25, 100):
            losses = []
            for seed in range(DRAWS):
                classes = ([item for item in train if item[0] == label] for label in ("ham", "spam"))
                given = [item for own in classes for item in random.Random(seed).sample(own, count)]
                panel = Panel(trained(corpora, "few", contents(given)).panel("mail").own, str(starter))
                theirs = Bogofilter(corpora.scratch).train(given).scores([path for _, path in test])
                found = [panel.score(message) for message in messages], theirs
                losses.append([roca_loss(np.array(own), is_spam) for own in found])
            row.append(compared(*np.mean(losses, axis=0)))
        yield row


def compared(ours, theirs):
    return f"{ours:.3f} / {theirs:.3f} ({ours / theirs:.2f})"


def online_rows(corpora):
    for name in MAIL:
        stream = corpora.mail(name, "train") + corpora.mail(name, "test")
        ours, is_spam = trials.online(as_records(from_pairs(contents(stream)))[0], Settings(), lambda _: None)
        theirs = np.array(Bogofilter(corpora.scratch).online(stream))
        yield name, compared(roca_loss(ours, is_spam), roca_loss(theirs, is_spam))


def step_rows(corpora):
    """Past the size at which `learn` refits, how far do its single steps fall behind a full fit?"""
    for name in MAIL:
        train, test = contents(corpora.mail(name, "train")), contents(corpora.mail(name, "test"))
        corrected, tested = test[: len(test) // 2], test[len(test) // 2 :]
        judge = trained(corpora, name, train)
        before = scores(judge, [raw for _, raw in tested])
        store = refitted_copy(judge.panel("mail").own.store)
        for record in as_records(from_pairs(corrected))[0]:
            if changes := corrections.effective(store, {record.id: record}):
                corrections.apply(store, changes)
        stepped = trials.with_model(Model(store), as_records(from_pairs(tested))[0], lambda _: None)[0]
        refitted = scores(trained(corpora, name, train + corrected), [raw for _, raw in tested])
        yield (
            name,
            len(corrected),
            *(f"{roca_loss(s, truth(tested)):.4f}" for s in (before, stepped, refitted)),
        )


def report(corpora):
    heading = "(1-ROCA)%: spamboost / bogofilter (ratio)"
    table("A new user", [heading, "5+5", "25+25", "100+100"], few_message_rows(corpora))
    table("Online", ["corpus", heading], online_rows(corpora))
    headings = ["(1-ROCA)%", "corrections", "before", "after `learn`", "after `train`"]
    table("Corrections", headings, step_rows(corpora))
