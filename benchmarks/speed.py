"""Whole processes against their peers'."""

import sys
from functools import partial

from benchmarks import inputs
from benchmarks.corpora import MAIL
from benchmarks.peers import Bogofilter
from benchmarks.processes import SPAMBOOST, Cost, latencies, race, table, timed

REPEATS = 11


def train_anew(model, *arguments):
    model.unlink(missing_ok=True)
    return timed(SPAMBOOST, "train", "--model", model, *arguments)


def versus(name, ours, theirs):
    return name, f"{ours.seconds:.2f}", f"{theirs.seconds:.2f}", f"{theirs.seconds / ours.seconds:.2f}"


def mail_rows(corpora):
    model, labelled = corpora.scratch / "all.db", inputs.all_mail(corpora)
    lists = {name: corpora.scratch / f"{name}.list" for name in ("ham", "spam", "twice")}
    for name, path in lists.items():
        chosen = labelled * 2 if name == "twice" else [item for item in labelled if item[0] == name]
        path.write_text("".join(f"{message}\n" for _, message in chosen))
    peers = []

    def train_peer():
        peers.append(Bogofilter(corpora.scratch))
        costs = [
            timed(*peers[-1].command, flag, "-b", stdin=lists[name])
            for name, flag in (("spam", "-s"), ("ham", "-n"))
        ]
        return Cost(sum(cost.seconds for cost in costs), 0)

    folders = sorted({(f"--{label}", path.parent) for label, path in labelled})
    options = [part for pair in folders for part in pair]
    yield versus("`train`, 17,075 mails", *race([partial(train_anew, model, *options), train_peer], REPEATS))
    classify = partial(timed, SPAMBOOST, "classify", "--model", model, *map(corpora.folder, MAIL * 2))
    peer = partial(timed, *peers[-1].command, "-TT", "-b", stdin=lists["twice"], good=(0, 1, 2))
    ours, one_core, theirs = race([classify, partial(classify, "--jobs", 1), peer], REPEATS)
    yield versus("`classify`, 34,150 mails", ours, theirs)
    yield versus("the same, `--jobs 1`", one_core, theirs)


def sms_rows(corpora):
    model, peer_model = corpora.scratch / "sms.db", corpora.scratch / "svm.pickle"
    peer = partial(timed, sys.executable, "-m", "benchmarks.peers")
    for count in (5574, 100_000):
        rows, texts = inputs.write_sms(corpora, count)
        costs = race([partial(train_anew, model, rows), partial(peer, "train", rows, peer_model)], 3)
        yield versus(f"`train`, {count:,} SMS", *costs)
        ours = partial(timed, SPAMBOOST, "classify", "--model", model, "--lines", texts)
        yield versus(
            f"`classify`, {count:,} SMS", *race([ours, partial(peer, "classify", texts, peer_model)], 3)
        )


def cold_start_rows(corpora):
    sets = {
        "spamassassin": [path for _, path in corpora.mail("spamassassin", "test")[:100]],
        "today-spam (mostly HTML)": corpora.today_spam("test")[::4],
    }
    own = ["--model", corpora.scratch / "all.db"]
    commands = [[SPAMBOOST, "filter"], [SPAMBOOST, "filter", *own], [SPAMBOOST, "classify", *own]]
    for name, paths in sets.items():
        bare, *ours = latencies([[sys.executable, "-c", "pass"], *commands], paths)
        yield name, f"{bare:.1f}", *(f"{time:.0f} ({time / bare:.1f}x)" for time in ours)


def extreme_rows(corpora):
    source, output = corpora.scratch / "extreme.eml", corpora.scratch / "extreme.out"
    for name, raw in inputs.extreme_messages().items():
        source.write_bytes(raw)
        cost = timed(SPAMBOOST, "filter", stdin=source, stdout=output)
        marked = output.read_bytes()
        whole = marked.startswith(b"X-Spam-Status") and marked.endswith(raw)
        yield name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}", "yes" if whole else "NO"


def report(corpora):
    table("Mail in bulk", ["seconds", "spamboost", "bogofilter", "times as fast"], mail_rows(corpora))
    table("SMS in bulk", ["seconds", "spamboost", "scikit-learn", "times as fast"], sms_rows(corpora))
    headings = [
        "median ms",
        "`python -c pass`",
        "`filter`, starter",
        "`filter`, 17,075",
        "`classify`, 17,075",
    ]
    table("Cold start", headings, cold_start_rows(corpora))
    table("Extreme messages", ["`filter`", "seconds", "MB", "whole and judged"], extreme_rows(corpora))
