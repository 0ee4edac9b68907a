"""`spamboost eval`."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from spamboost.api import load
from spamboost.cli.progress import counting
from spamboost.cli.report import as_text
from spamboost.errors import SpamboostError, warn
from spamboost.evaluation import trials
from spamboost.evaluation.metrics import Trial, measure
from spamboost.evaluation.splits import Protocol
from spamboost.learning.settings import METHODS, Settings
from spamboost.model.corpus import as_records
from spamboost.model.fitting import distinct
from spamboost.model.store import Record
from spamboost.sources import sms_collection
from spamboost.sources.labelled import gather
from spamboost.verdict.cutoffs import Cutoffs

_SPLITS_PLOTTED = 5
_ROUNDS_PLOTTED = 11


class Sources(NamedTuple):
    corpora: Sequence[str]
    spam: Sequence[str]
    ham: Sequence[str]


class Outcome(NamedTuple):
    protocol: str
    repeated: int | None
    trials: dict[str, list[Trial]]
    """By method, with the chosen one first."""
    error_by_round: dict[int, float]


def evaluate(
    sources: Sources,
    model: str | None,
    protocol: Protocol | None,
    settings: Settings,
    cutoffs: Cutoffs,
    only_distinct: bool,
    compare: bool,
    plot: str | None,
    as_json: bool,
    jobs: int | None,
) -> int:
    """With neither a `model` nor a `protocol`, evaluate online."""
    if plot and not find_spec("matplotlib"):
        raise SpamboostError("--plot needs matplotlib: run `pip install matplotlib`")
    if not any(sources):
        sources = Sources([sms_collection.find()], [], [])
    records, complete = _read(sources, jobs)
    if only_distinct:
        records = list(distinct(records).values())
    others = [method for method in (METHODS if compare else ["nb"]) if method != settings.method]
    methods = [settings, *(settings.changed(method, None, None) for method in others)]
    if model:
        outcome = _with_model(model, records, only_distinct)
    elif protocol:
        outcome = _by_splits(records, protocol, methods, bool(plot), jobs)
    else:
        outcome = _online(records, methods)
    tested = next(iter(outcome.trials.values()))
    spam = sum(record.is_spam for record in records)
    report: dict[str, Any] = {
        "corpus": [path for paths in sources for path in paths],
        "ham": len(records) - spam,
        "spam": spam,
        "protocol": outcome.protocol,
        "tested": sum(len(scores) for scores, _ in tested),
        "tested_also_in_training": outcome.repeated,
        "methods": {name: measure(found, cutoffs) for name, found in outcome.trials.items()},
    }
    print(json.dumps(report) if as_json else as_text(report))
    if plot:
        from spamboost.evaluation.plot import draw

        draw(plot, outcome.trials, outcome.error_by_round, cutoffs)
    return int(not complete)


def _read(sources: Sources, jobs: int | None) -> tuple[list[Record], bool]:
    """Tables in their own order, then the spam and ham paths spread evenly through each other."""
    read = [as_records(examples, jobs) for examples in gather(*sources)]
    unreadable = [failure for _, failures in read for failure in failures]
    for source, cause in unreadable:
        warn(f"cannot read {source}: {cause}")
    records = read[0][0] + trials.interleaved([read[1][0], read[2][0]])
    if not records:
        raise SpamboostError("no messages found: name a labelled table, or mail with --spam and --ham")
    return records, not unreadable


def _with_model(path: str, records: list[Record], only_distinct: bool) -> Outcome:
    model = load(path).panel("mail").members[0][2]
    unseen = [record for record in records if model.label(record.id) is None]
    if only_distinct:
        records = unseen
    if not records:
        raise SpamboostError("the model has learned every one of these messages: test it on others")
    with counting("Messages judged") as advance:
        found = {model.summary.method: [trials.with_model(model, records, advance)]}
        if "nb" not in found:
            found["nb"] = [trials.with_model(trials.unboosted(model), records, advance)]
    repeated = len(records) - len(unseen) if model.store.holds_messages() else None
    return Outcome(f"the model {path}", repeated, found, {})


def _by_splits(
    records: list[Record], protocol: Protocol, methods: list[Settings], by_round: bool, jobs: int | None
) -> Outcome:
    description, splits = protocol.splits(len(records))
    splitter = trials.Splitter(records, splits, jobs)
    found: dict[str, list[Trial]] = {}
    error_by_round = {}
    with counting("Models fitted") as advance:
        for settings in methods:
            for trial in splitter.run(settings):
                found.setdefault(settings.method, []).append(trial)
                advance(1)
        last = methods[0].rounds
        for rounds in sorted({last * i // (_ROUNDS_PLOTTED - 1) for i in range(_ROUNDS_PLOTTED * by_round)}):
            some = list(splitter.run(methods[0]._replace(rounds=rounds), _SPLITS_PLOTTED))
            error_by_round[rounds] = measure(some, Cutoffs())["error_percent"]
            advance(len(some))
    return Outcome(description, splitter.repeated(), found, error_by_round)


def _online(records: list[Record], methods: list[Settings]) -> Outcome:
    with counting("Messages judged") as advance:
        found = {settings.method: [trials.online(records, settings, advance)] for settings in methods}
    repeated = len(records) - len(distinct(records))
    return Outcome("online: each message judged, then learned, from an empty model", repeated, found, {})
