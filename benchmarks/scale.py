"""Time and memory of every interface as the input grows."""

import shutil
import sys
from collections import defaultdict
from functools import partial

from benchmarks import inputs
from benchmarks.processes import SPAMBOOST, race, table, timed
from benchmarks.server import serve_once
from benchmarks.speed import train_anew

SIZES = (1, 1000, 10_000, 100_000)
API = """
import pathlib, sys, spamboost
messages = map(pathlib.Path.read_bytes, pathlib.Path(sys.argv[2]).iterdir())
print(sum(verdict.score for verdict in spamboost.load(sys.argv[1]).classify_many(messages, jobs=None)))
"""


def shown(cost):
    return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def judges(corpora):
    """A model of 10,000 mails, and one of the SMS Spam Collection."""
    judge, sms_judge = corpora.scratch / "judge.db", corpora.scratch / "sms-judge.db"
    ham, spam = inputs.write_mboxes(corpora, 10_000)
    train_anew(judge, "--ham", ham, "--spam", spam)
    train_anew(sms_judge, corpora.sms)
    return judge, sms_judge


def bulk_jobs(corpora, count, judge, sms_judge):
    """By name, what to call for the cost of each way through `count` messages."""
    ham, spam = inputs.write_mboxes(corpora, count)
    mboxes = [path for path in (ham, spam) if path.stat().st_size]
    folder, (_, texts) = inputs.write_folder(corpora, count), inputs.write_sms(corpora, count)
    classify = partial(timed, SPAMBOOST, "classify", "--model")
    return {
        "`classify`, a folder": partial(classify, judge, folder),
        "`classify`, an mbox": partial(classify, judge, *mboxes),
        "`classify --lines`, SMS": partial(classify, sms_judge, "--lines", texts),
        "API, `classify_many`": partial(timed, sys.executable, "-c", API, judge, folder),
        "`train`": partial(train_anew, corpora.scratch / "scale.db", "--ham", ham, "--spam", spam),
    }


def size_rows(corpora):
    cells = defaultdict(list)
    (judge, sms_judge), model = judges(corpora), corpora.scratch / "scale.db"
    correction = corpora.today_spam("test")[0]
    for count in SIZES:
        (ham, spam), folder = inputs.write_mboxes(corpora, count), inputs.write_folder(corpora, count)
        jobs = bulk_jobs(corpora, count, judge, sms_judge)
        train = jobs.pop("`train`")  # last, since the rows below it use its model
        for name, job in jobs.items():
            cells[name].append(shown(job()))
        cells["`serve`, from its start"].append(shown(serve_once(corpora, judge, sorted(folder.iterdir()))))
        shutil.copy(judge, model)
        cells["`learn`, a folder"].append(
            shown(timed(SPAMBOOST, "learn", "--spam", "--model", model, folder))
        )
        both = ["--ham", ham, "--spam", spam]
        cells["`eval --repeats 1`"].append(
            shown(timed(SPAMBOOST, "eval", *both, "--repeats", 1)) if count > 1 else ""
        )
        cells["`train`"].append(shown(train()))
        cells["that model's size"].append(f"{model.stat().st_size / 1e6:.1f} MB")
        cells["one `learn` on it"].append(
            shown(timed(SPAMBOOST, "learn", "--spam", "--model", model, correction))
        )
        one_filter = partial(timed, SPAMBOOST, "filter", "--model", model, stdin=folder / "000000.eml")
        one_classify = partial(timed, SPAMBOOST, "classify", "--model", model, folder / "000000.eml")
        costs = race([one_filter, one_classify], 21)
        cells["one `filter` with it"].append(shown(costs[0]))
        cells["`classify`, one file with it"].append(shown(costs[1]))
    return [(name, *row) for name, row in cells.items()]


def largest_rows(corpora):
    model = corpora.scratch / "scale.db"
    ham, spam = inputs.write_mboxes(corpora, 200_000)
    for name, arguments in (
        ("200,000 mails", ["--ham", ham, "--spam", spam]),
        ("1,000,000 SMS", inputs.write_sms(corpora, 1_000_000)[:1]),
    ):
        yield name, shown(train_anew(model, *arguments)), f"{model.stat().st_size / 1e6:.0f} MB"


def report(corpora):
    table("By size", ["messages", *(f"{size:,}" for size in SIZES)], size_rows(corpora))
    table("Full models", ["`train`", "cost", "file"], largest_rows(corpora))
