"""Floors on the public corpora, so that no change makes the filter worse unnoticed."""

import pytest

import spamboost
from benchmarks.mail import contents, padded, scores, trained, truth
from spamboost.evaluation.metrics import roca_loss
from tests.support import run_json

BOGOFILTER = {"spamassassin": 0.0253, "enron1": 0.572, "enron2": 0.889}


def test_sms(corpora):
    (report,) = run_json("eval", corpora.sms, "--first", 1674)
    figures = report["methods"]["logit"]
    assert figures["error_percent"] <= 0.8 and figures["ham_blocked_percent"] <= 0.1


@pytest.mark.parametrize(("name", "count"), [("kaggle-spam", 5572), ("no-header", 5572), ("type-text", 5574)])
def test_the_sms_collection_as_people_hold_it(corpora, name, count):
    rows = spamboost.read_table(str(corpora.source / "sms-forms" / f"{name}.csv"))
    clean = spamboost.read_table(str(corpora.sms))
    assert len(rows) == count and sum(label == "spam" for label, _ in rows) == 747
    assert sum(len(text) for _, text in rows) == pytest.approx(sum(len(text) for _, text in clean), rel=0.005)


@pytest.mark.parametrize(("name", "share"), [("spamassassin", 0.25), ("enron1", 0.5), ("enron2", 0.25)])
def test_mail(corpora, name, share):
    train, test = contents(corpora.mail(name, "train")), contents(corpora.mail(name, "test"))
    judge, is_spam = trained(corpora, name, train), truth(test)
    found = scores(judge, [raw for _, raw in test])
    assert roca_loss(found, is_spam) <= share * BOGOFILTER[name]
    assert (found[~is_spam] >= judge.cutoffs.spam).mean() <= 0.001
    if name == "spamassassin":
        spam, ham = (
            [raw for label, raw in test if label == "spam"],
            [raw for label, raw in train if label == "ham"],
        )
        assert (found[is_spam] >= judge.cutoffs.spam).mean() >= 0.95
        assert (scores(judge, padded(spam, ham)) > 0).mean() >= 0.95


def flagged(*paths):
    verdicts = [found["verdict"] for found in run_json("classify", *paths)]
    return verdicts.count("spam") / len(verdicts)


def test_the_mail_starter(corpora):
    assert flagged(corpora.folder("today-list-ham")) <= 0.003
    assert flagged(corpora.folder("today-transactional-ham")) == 0
    assert flagged(*corpora.today_spam("test")) >= 0.6


def test_old_ham_and_new_spam_do_not_make_new_ham_spam(corpora):
    spam = [("spam", path.read_bytes()) for path in corpora.today_spam("train")]
    spamboost.train(
        spam + [item for item in contents(corpora.mail("spamassassin", "train")) if item[0] == "ham"]
    )
    assert flagged(corpora.folder("today-list-ham")) <= 0.003


def test_every_mime_sample_gets_a_verdict(corpora):
    paths = sorted(corpora.folder("mime-samples").rglob("*.eml"))
    assert len(run_json("classify", *paths)) == len(paths) > 180
