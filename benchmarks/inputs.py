"""Inputs for timing: real messages, repeated with changes where a corpus is too small."""

import base64
import random
from itertools import cycle, islice

from benchmarks.corpora import MAIL

ENVELOPE = b"From bench@example.com Thu Jan  1 00:00:00 2026\n"


def all_mail(corpora):
    return [item for name in MAIL for half in ("train", "test") for item in corpora.mail(name, half)]


def new_words(pick, count):
    """Real mail keeps bringing words never seen before; bare copies would not."""
    return " ".join("".join(pick.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(count))


def mail(corpora, count):
    pick = random.Random(0)
    real = [(label, path.read_bytes()) for label, path in all_mail(corpora)]
    pick.shuffle(real)
    for number, (label, raw) in enumerate(islice(cycle(real), count)):
        if raw.startswith(b"From "):
            raw = raw.partition(b"\n")[2]
        if number >= len(real):
            raw = raw.replace(b"\n\n", f"\n\n{new_words(pick, 5)}\n".encode(), 1) + b"\n%d\n" % number
        yield label, raw


def write_mboxes(corpora, count):
    """The paths of an mbox of ham and one of spam, with `count` messages between them."""
    paths = {label: corpora.scratch / f"{label}-{count}.mbox" for label in ("ham", "spam")}
    if not paths["ham"].exists():
        with open(paths["ham"], "wb") as ham, open(paths["spam"], "wb") as spam:
            for label, raw in mail(corpora, count):
                quoted = raw.replace(b"\nFrom ", b"\n>From ")
                (spam if label == "spam" else ham).write(ENVELOPE + quoted + b"\n\n")
    return paths["ham"], paths["spam"]


def write_folder(corpora, count):
    folder = corpora.scratch / f"folder-{count}"
    if not folder.exists():
        folder.mkdir()
        for number, (_, raw) in enumerate(mail(corpora, count)):
            (folder / f"{number:06}.eml").write_bytes(raw)
    return folder


def write_sms(corpora, count):
    """The paths of a labelled table, and of its texts alone."""
    pick = random.Random(0)
    real = corpora.sms.read_text(encoding="utf-8").rstrip("\n").split("\n")
    rows = [
        row if n < len(real) else f"{row} {new_words(pick, 1)}"
        for n, row in enumerate(islice(cycle(real), count))
    ]
    table, texts = corpora.scratch / f"sms-{count}.tsv", corpora.scratch / f"sms-{count}.txt"
    table.write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")
    texts.write_text("".join(row.partition("\t")[2] + "\n" for row in rows), encoding="utf-8")
    return table, texts


def extreme_messages():
    multipart = b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n"
    top, html = b"Subject: extreme\n", b"Content-Type: text/html\n\n"
    attachment = b"Content-Type: application/zip\nContent-Transfer-Encoding: base64\n\n"
    return {
        "50 MB": top + multipart % (0, 0) + attachment + base64.encodebytes(bytes(37_000_000)) + b"--b0--\n",
        "10,000 parts": top + multipart % (0, 0) + (html + b"<p>a part\n--b0\n") * 10_000,
        "1,000 levels": top + b"".join(multipart % (n, n) for n in range(1000)) + b"\nthe text\n",
        "5 MB header line": top + b"To: " + b"word " * 1_000_000 + b"\n\nthe text\n",
        "1 MB of unclosed tags": top + html + b"<div><b><a " * 95_000,
        "250 forwards of 7 MB": top
        + b"Content-Type: message/rfc822\n\n" * 250
        + b"\n"
        + (b"y" * 70 + b"\n") * 100_000,
        "7 MB header in a part": top + multipart % (0, 0) + b"Subject: " + b"=?utf-8?q?" * 700_000,
        "1 MB of open elements": top + html + b"<div><b>" * 125_000,
    }
