"""Helpers shared by the tests. All messages made here are model-written."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spamboost.message.mime import parse
from spamboost.message.raw import as_bytes, canonical
from spamboost.tokens import tokenize

ROOT = Path(__file__).parent.parent
CORPORA = ROOT.parent / "shared" / "corpora"
SAMPLE = ROOT / "data" / "sample-sms.tsv"
SPAM = (ROOT / "data/examples/inheritance.eml").read_bytes()
HAM = (ROOT / "data/examples/minutes.eml").read_bytes()
SPAMBOOST = str(Path(sys.executable).with_name("spamboost"))
# Root may read and write anything, unless it gives that up.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-chown"] * (os.getuid() == 0)

_WORDS = {
    "ham": "meeting agenda review patch lunch report draft schedule notes budget server release",
    "spam": "winner cash prize offer cheap pills casino bonus claim urgent loan viagra",
    "both": "the and you for this with today please have will your from time about more",
}


def run(*arguments, input=b"", status=0, prefix=(), **options):
    done = subprocess.run(
        [*prefix, SPAMBOOST, *map(str, arguments)], input=input, capture_output=True, timeout=120, **options
    )
    assert done.returncode == status, done.stderr
    assert b"Traceback" not in done.stderr and b"internal error" not in done.stderr
    return done


def run_json(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


def error_of(*arguments, status=1, **options):
    (line,) = run(*arguments, status=status, **options).stderr.decode().splitlines()
    return line


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def mail(body, *headers, subject="a note"):
    head = ["From: ann@example.com", f"Subject: {subject}", *headers]
    return as_bytes("\n".join(head) + "\n\n") + as_bytes(body) + b"\n"


def synthetic(label, number, *headers):
    pick = random.Random(f"{label}{number}")
    other = _WORDS["ham" if label == "spam" else "spam"].split()
    words = pick.sample(_WORDS[label].split(), 6) + pick.sample(_WORDS["both"].split(), 8)
    words += [pick.choice(other), *(f"w{pick.randrange(3000)}" for _ in range(4))]
    pick.shuffle(words)
    return mail(" ".join(words), f"Message-ID: <{number}@example.com>", *headers, subject=words[0])


def synthetic_corpus(count, start=0):
    return [(label, synthetic(label, n)) for n in range(start, start + count) for label in ("ham", "spam")]


def tokens(message, kind="mail", stem=""):
    found = tokenize(parse(canonical(as_bytes(message))), kind, stem)
    return set().union(*(group for group, _ in found.content + found.headers))


def without_verdicts(raw):
    """An oracle for `filter`, written line by line where the product uses patterns."""
    kept, in_header, dropping = [], True, False
    for line in re.findall(rb"[^\n]*\n|[^\n]+", raw):
        in_header = in_header and line not in (b"\n", b"\r\n")
        if not line.startswith((b" ", b"\t")):
            dropping = in_header and bool(re.match(rb"(?i)x-spam[!-9;-~]*[ \t]*:", line))
        if not dropping:
            kept.append(line)
    return b"".join(kept)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def make_maildir(path, messages=()):
    for part in ("cur", "new", "tmp"):
        (path / part).mkdir(parents=True, exist_ok=True)
    for number, message in enumerate(messages):
        (path / "cur" / f"{number:04}:2,S").write_bytes(message)
    return path


def delivered(maildir):
    return [path.read_bytes() for path in sorted((maildir / "new").iterdir())]


def procmail(home, recipe, message):
    """Deliver as a mail server would, in a bare environment. Returns the inbox's and Junk's messages."""
    inbox = make_maildir(home / "Maildir")
    junk = make_maildir(inbox / ".Junk")
    (home / "rc").write_text(f"SHELL=/bin/sh\nHOME={home}\nDEFAULT={inbox}/\n{recipe}")
    command = [shutil.which("procmail"), "-m", home / "rc"]
    subprocess.run(command, input=message, env={}, check=True, timeout=60)
    return delivered(inbox), delivered(junk)
