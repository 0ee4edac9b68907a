"""What ten times the input costs. The sizes take turns, since a machine's speed drifts."""

import sys
from functools import partial

from benchmarks import inputs
from benchmarks.processes import SPAMBOOST, race, table, timed
from benchmarks.scale import API, judges
from benchmarks.speed import train_anew


def jobs(corpora, count, judge, sms_judge):
    ham, spam = inputs.write_mboxes(corpora, count)
    folder, (_, texts) = inputs.write_folder(corpora, count), inputs.write_sms(corpora, count)
    classify = partial(timed, SPAMBOOST, "classify", "--model")
    return {
        "`classify`, an mbox": partial(classify, judge, ham, spam),
        "`classify --lines`, SMS": partial(classify, sms_judge, "--lines", texts),
        "API, `classify_many`": partial(timed, sys.executable, "-c", API, judge, folder),
        "`train`": partial(train_anew, corpora.scratch / "growth.db", "--ham", ham, "--spam", spam),
    }


def rows(corpora):
    models = judges(corpora)
    small, large = (jobs(corpora, count, *models) for count in (10_000, 100_000))
    for name in small:
        little, much = race([small[name], large[name]], 3)
        yield name, f"{much.seconds / little.seconds:.1f}"


def report(corpora):
    table("Ten times the input", ["from 10,000 to 100,000 messages", "times as long"], rows(corpora))
