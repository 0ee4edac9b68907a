"""`spamboost train` and `spamboost learn`."""

from collections.abc import Iterable, Sequence
from itertools import chain

from spamboost.cli.progress import counting
from spamboost.cli.standard_input import input_entries
from spamboost.errors import SpamboostError, printable, warn
from spamboost.model import training
from spamboost.sources import sms_collection
from spamboost.sources.labelled import Example, gather, is_trashed
from spamboost.sources.mailboxes import Entry, Unreadable


def train(
    corpora: Sequence[str],
    spam: Sequence[str],
    ham: Sequence[str],
    model: str | None,
    choices: training.Choices,
    replace: bool,
    jobs: int | None,
) -> int:
    if not (corpora or spam or ham):
        corpora = [sms_collection.find()]
        print(f"Corpus: {printable(corpora[0])}")
    with counting("Messages read") as advance:
        examples = chain(*gather(corpora, spam, ham))
        updates, unreadable = training.train(examples, model, choices, replace, jobs, advance, bool(corpora))
    return _report(updates, unreadable, "Learned", "known or repeated")


def learn(paths: Sequence[str], action: str, model: str | None, jobs: int | None) -> int:
    found: Iterable[Entry] = filter(None, input_entries(paths))
    if action != "forget":
        found = (entry for entry in found if not is_trashed(entry, paths))
    examples = (Example(entry, action == "spam") for entry in found)
    updates, unreadable = training.learn(examples, model, action == "forget", jobs)
    if not (updates or unreadable):
        raise SpamboostError(
            "the input is empty, or all deleted mail: name a message, an mbox, a Maildir or a folder"
        )
    if action == "forget":
        return _report(updates, unreadable, "Forgot", "not in the model")
    return _report(updates, unreadable, f"Learned as {action}", "known or repeated")


def _report(updates: Sequence[training.Update], unreadable: Sequence[Unreadable], did: str, rest: str) -> int:
    for source, cause in unreadable:
        warn(f"cannot read {source}: {cause}")
    for update in updates:
        others = update.given - update.changed
        print(f"{did}: {update.changed:,} of {update.given:,}" + (f" ({others:,} {rest})" if others else ""))
        if update.conflicts:
            print(f"Given as both ham and spam: {update.conflicts:,} (ham, unless learned as spam before)")
        if update.retired:
            print(f"The model is full: its {update.retired:,} oldest messages were retired")
        if update.backup:
            print(f"Previous model: {printable(update.backup)}")
        print(f"Model: {printable(update.path)} ({update.ham:,} ham, {update.spam:,} spam)")
    return int(bool(unreadable))
