import math
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.inputs import extreme_messages
from spamboost.delivery.marking import marked, verdict_headers
from spamboost.verdict.cutoffs import Cutoffs, Verdict
from tests.support import (
    HAM,
    SPAM,
    SPAMBOOST,
    blocks,
    delivered,
    mail,
    make_maildir,
    needs,
    procmail,
    run,
    without_verdicts,
)

FORGED = b"X-Spam-Status: No,\n\tscore=-9\nx-spam-flag : YES\n"
PIECES = [*b"\n|\r\n|\r| |\t|\xe9|\0|From me|Subject: a|body|X-Spam-Flag: YES|x-spam: no|:".split(b"|")]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(b"".join))
def test_only_verdict_headers_change(raw):
    output = b"".join(marked(raw, ["X-Spam-Status: Ours"]))
    assert without_verdicts(output) == without_verdicts(raw)
    assert re.sub(rb"X-Spam-Status: Ours\r?\n", b"", output) == without_verdicts(raw)


@given(st.floats(-1e9, 1e9) | st.floats(4.4, 4.8), st.sampled_from([0.5, 0.99, 0.9999]))
def test_the_score_agrees_with_the_verdict_after_rounding(score, cutoff):
    cutoffs = Cutoffs(cutoff)
    status, *others = verdict_headers(Verdict(cutoffs.answer(score), 0.5, score), cutoffs)
    answer, shown, required = re.fullmatch(
        r"X-Spam-Status: (Yes|No), score=(-?\d+\.\d) required=(5\.0)", status
    ).groups()
    is_spam = score >= math.log(cutoff / (1 - cutoff))
    assert (answer == "Yes") == (float(shown) >= float(required)) == is_spam == ("X-Spam-Flag: YES" in others)
    assert ("*****" in "".join(others)) == is_spam


@pytest.mark.parametrize(
    "raw",
    [
        b"",
        b"no header",
        b"Subject: no body",
        b"\n\nbody",
        HAM.rstrip(),
        mail(b"\xff\0\r\nFrom x\rX-Spam-Flag: YES"),
    ],
)
def test_the_process_adds_headers_and_nothing_else(raw):
    output = run("filter", input=raw).stdout
    assert output.startswith(b"X-Spam-Status: ") and without_verdicts(output) == raw


def test_forged_headers_go_and_the_envelope_stays_first():
    envelope = b"From ann@example.com Thu Jan  1 00:00:00 2026\n"
    assert run("filter", input=envelope + FORGED + SPAM).stdout == envelope + run("filter", input=SPAM).stdout
    assert b"X-Spam-Flag" not in run("filter", input=b"X-Spam-Flag: YES\n" + HAM).stdout


def test_our_headers_use_the_messages_line_ends():
    assert run("filter", input=SPAM.replace(b"\n", b"\r\n")).stdout == run(
        "filter", input=SPAM
    ).stdout.replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    "arguments",
    [
        ["filter", "--model", "absent.db"],
        ["filter", "--model", "damaged.db"],
        ["filter", "--model", "."],
        ["filter", "--modle", "x"],
        ["filter", "--model"],
        ["filter", "--spam-cutoff", "7"],
        ["filter", "mail.txt"],
        ["filter", "--help"],
        ["--verbose", "filter"],
    ],
)
def test_any_failure_passes_the_message_on(arguments, model):
    Path("damaged.db").write_bytes(model.read_bytes()[:9000])
    done = run(*arguments, input=FORGED + SPAM)
    assert done.stdout == SPAM and done.stderr.count(b"\n") == 1


@pytest.mark.parametrize("failure", ["ImportError", "MemoryError", "SystemExit", "BaseException"])
def test_a_broken_library_passes_the_message_on(monkeypatch, tmp_path, failure):
    Path("fast_mail_parser.py").write_text(f"raise {failure}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    done = run("filter", input=FORGED + SPAM)
    assert done.stdout == SPAM and failure.encode() in done.stderr


def test_a_locked_model_still_judges(model):
    with sqlite3.connect(model, isolation_level=None) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert run("filter", "--model", model, input=HAM).stdout.startswith(b"X-Spam-Status: No")


def test_a_message_that_cannot_be_written_is_deferred():
    done = subprocess.run(f"{SPAMBOOST} filter >/dev/full", shell=True, input=HAM, stderr=subprocess.PIPE)
    assert done.returncode == 75 and b"No space" in done.stderr


def test_a_closed_standard_error_stops_nothing():
    done = subprocess.run(f"{SPAMBOOST} filter --oops 2>&-", shell=True, input=HAM, stdout=subprocess.PIPE)
    assert (done.returncode, done.stdout) == (0, HAM)


def test_extreme_messages_are_judged_and_pass_whole():
    for name, raw in {**extreme_messages(), "streamed": HAM + b"x" * 70_000_000}.items():
        output = run("filter", input=raw).stdout
        assert (output.startswith(b"X-Spam-Status"), output.endswith(raw)) == (True, True), name


@pytest.mark.parametrize("command", ["filter", "classify"])
def test_judging_one_message_imports_nothing_heavy(command):
    page = mail("<p>hello", "Content-Type: text/html")
    imports = run(command, input=page, prefix=[sys.executable, "-X", "importtime"]).stderr.decode()
    assert "lxml" in imports and not re.search("numpy|scipy|joblib|nltk|click", imports)


PROCMAIL = [*blocks("README.md", "procmail"), *blocks("docs/mail-setup.md", "procmail")]


@needs("procmail")
@pytest.mark.parametrize("recipe", PROCMAIL)
def test_procmail_sorts(recipe, home):
    procmail(home, recipe, FORGED + SPAM)
    quoting = (HAM + b"X-Spam-Status: Yes\nX-Spam-Flag: YES\n").replace(b"\n", b"\r\n")
    (good,), (bad,) = procmail(home, recipe, quoting)
    assert without_verdicts(good).rstrip() == quoting.rstrip()
    assert without_verdicts(bad).rstrip() == SPAM.rstrip()


def damage_the_model(home):
    (home / ".local/share/spamboost").mkdir(parents=True)
    (home / ".local/share/spamboost/mail.db").write_text("damaged")


def uninstall(home):
    (home / ".local/bin/spamboost").unlink()


@needs("procmail")
@pytest.mark.parametrize("recipe", PROCMAIL)
@pytest.mark.parametrize("fault", [damage_the_model, uninstall])
def test_procmail_delivers_when_spamboost_fails(recipe, home, fault):
    fault(home)
    (message,), junk = procmail(home, recipe, SPAM)
    assert message.rstrip() == SPAM.rstrip() and not junk


def maildrop(home, message):
    inbox = make_maildir(home / "Maildir")
    junk = make_maildir(inbox / ".Junk")
    (recipe,) = blocks("docs/mail-setup.md", "maildrop")
    (home / "rc").write_text(f'SHELL=/bin/sh\nHOME="{home}"\nDEFAULT="{inbox}/"\n{recipe}')
    (home / "rc").chmod(0o600)
    status = subprocess.run([shutil.which("maildrop"), home / "rc"], input=message, env={}).returncode
    return status, delivered(inbox), delivered(junk)


@needs("maildrop")
def test_maildrop_sorts(home):
    maildrop(home, FORGED + SPAM)
    status, (good,), (bad,) = maildrop(home, FORGED + HAM)
    assert (status, without_verdicts(good), without_verdicts(bad)) == (0, HAM, SPAM)


@needs("maildrop")
@pytest.mark.parametrize(
    ("fault", "expected"), [(damage_the_model, (0, [SPAM], [])), (uninstall, (75, [], []))]
)
def test_maildrop_delivers_or_defers_when_spamboost_fails(home, fault, expected):
    fault(home)
    assert maildrop(home, SPAM) == expected
