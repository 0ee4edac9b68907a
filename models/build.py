"""Rebuilds the starter models: python -m models.build CORPORA [OUTPUT]. README.md is their card."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.corpora import MAIL, Corpora
from spamboost.learning.settings import Settings
from spamboost.message.fields import Message
from spamboost.model.corpus import as_records
from spamboost.model.fitting import distinct, fit_records
from spamboost.model.records import pack, unpack
from spamboost.model.store import Record, Store
from spamboost.sources.labelled import Example, from_paths, from_table

DATA = Path(__file__).parent.parent / "data"

# Rarer tokens include people's names, and say little of anyone else's messages.
FEWEST_MESSAGES = {"mail": 3, "sms": 2}
# A starter does not know its user, so it leans to ham by this much.
CAUTION = {"mail": 1.0, "sms": 0.0}

_ENGLISH = set("the and of to you your for is this that with are our".split())
_FOREIGN = set("de la que el los para com uma les et vous und der sie ist het een di che ve bir och".split())
_PRIVATE = re.compile(r"[1-9]\d{4}|\w@|@\w|@ \w|\w @")
# Left by whoever collected or wrote a sample, so they would give its label away.
_COLLECTORS_MARKS = re.compile(r"(?i)\[?(?:redacted|removed\])|\bexample\b")
_LINK = re.compile(r"(?i)(?:h(?:tt|xx)ps?://|www\[?\.)\S+|\S+@\S+")


def content_only(message: Message) -> Message:
    """Subject and visible text. Headers, markup and links would show a message's age, not its class."""

    def clean(text: str) -> str:
        return _COLLECTORS_MARKS.sub(" ", _LINK.sub(" ", text.replace("[.]", ".")))

    return Message("mail", clean(message.text), clean(message.subject))


def is_foreign(message: Message) -> bool:
    """The corpora have spam in many languages and next to no ham, so a language would mean spam."""
    words = re.findall(r"[^\W\d_]+", f"{message.subject} {message.text}".lower())
    letters = "".join(words)
    if len(letters.encode("ascii", "ignore")) < 0.8 * len(letters):
        return True
    return sum(word in _FOREIGN for word in words) > 2 + sum(word in _ENGLISH for word in words)


def mail_records(examples: Iterable[Example]) -> list[Record]:
    records, _ = as_records(examples)
    contents = [content_only(message) for message in unpack(record.fields for record in records)]
    return [
        record._replace(fields=fields)
        for record, content, fields in zip(records, contents, pack(contents), strict=True)
        if not (record.is_spam and is_foreign(content))
    ]


def mail_training(corpora: Corpora, old_mail: Sequence[str] = MAIL) -> list[Record]:
    spam = [*corpora.today_spam("train"), *(corpora.folder(name, "train", "spam") for name in old_mail)]
    ham = [DATA / "good-mail.mbox", *(corpora.folder(name, "train", "ham") for name in old_mail)]
    return mail_records([*from_paths(map(str, spam), "spam"), *from_paths(map(str, ham), "ham")])


def sms_training(corpora: Corpora) -> list[Record]:
    return as_records([*from_table(str(corpora.sms)), *from_table(str(DATA / "sample-sms.tsv"))])[0]


def write_starter(records: Iterable[Record], path: Path) -> None:
    """Weights only: no message, and no token that could be an address or a telephone number."""
    summary, rows = fit_records(distinct(records).values(), Settings(), jobs=None)
    kept = [
        (token, ham, spam, ds)
        for token, ham, spam, ds in rows
        if ham + spam >= FEWEST_MESSAGES[summary.kind] and not _PRIVATE.search(token)
    ]
    path.write_bytes(b"")
    with Store.editing(str(path), str(path)) as store:
        store.set_tokens(kept)
        store.set_summary(summary._replace(tokens=len(kept), bias=summary.bias - CAUTION[summary.kind]))


def main(source: str, output: str = str(Path(__file__).parent)) -> None:
    with Corpora(source) as corpora:
        write_starter(sms_training(corpora), Path(output, "sms.db"))
        write_starter(mail_training(corpora), Path(output, "mail.db"))


if __name__ == "__main__":
    main(*sys.argv[1:])
