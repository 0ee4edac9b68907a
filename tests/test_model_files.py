"""Nothing is lost: real processes against real files."""

import errno
import itertools
import os
import re
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

import spamboost
from spamboost import tokens
from spamboost.model.locations import starter_model
from spamboost.model.store import Store
from tests.support import HAM, ROOT, SAMPLE, SPAM, SPAMBOOST, UNPRIVILEGED, error_of, run, run_json, synthetic


def counts(model):
    (described,) = run_json("info", "--model", model)[0]["models"]
    return described["ham"], described["spam"]


def execute(model, *statements):
    with closing(sqlite3.connect(model, isolation_level=None)) as db:
        return [db.execute(statement).fetchall() for statement in statements]


def learner(model, number):
    Path(f"{number}.eml").write_bytes(synthetic("spam", number))
    command = [SPAMBOOST, "learn", "--spam", "--model", model, f"{number}.eml"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


@pytest.mark.parametrize("existing", [True, False])
def test_sixteen_learners_all_land_while_deliveries_go_on(large_model, existing):
    model = large_model if existing else "new.db"
    learners = [learner(model, 5000 + number) for number in range(16)]
    while existing and any(process.poll() is None for process in learners):
        assert run("filter", "--model", model, input=HAM).stdout.startswith(b"X-Spam-Status: No")
    assert [process.wait(120) for process in learners] == [0] * 16
    assert counts(model) == ((1400, 1416) if existing else (0, 16))


def test_kill_9_leaves_the_old_model_or_the_new(large_model):
    draft, spam, killed_in_the_act = Path(".large.db.draft"), 1400, 0
    for number, delay in enumerate([0, 0.001, 0.003, 0.01, 0.03, 0.06, 0.09, 0.12]):
        draft.unlink(missing_ok=True)
        process = learner(large_model, 5000 + number)
        while not draft.exists() and process.poll() is None:
            pass
        time.sleep(delay)
        process.kill()
        process.wait()
        killed_in_the_act += draft.exists()
        assert execute(large_model, "PRAGMA integrity_check") == [[("ok",)]]
        assert (now := counts(large_model)[1]) in (spam, spam + 1)
        spam = now
    draft.write_text("left by a killed learner")
    assert killed_in_the_act and learner(large_model, 6000).wait() == 0 and not draft.exists()


@pytest.mark.parametrize("command", [["learn", "--spam"], ["train", SAMPLE], ["train", SAMPLE, "--replace"]])
def test_no_room_leaves_the_old_model(model, command):
    before = model.read_bytes()

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    assert "cannot write the model" in error_of(*command, "--model", model, input=HAM, preexec_fn=little_room)
    assert model.read_bytes() == before and sorted(os.listdir()) == ["home", "model.db"]


@pytest.mark.parametrize(("failing", "name"), [(0, "mail.db"), (1, "sms.db")])
def test_a_full_disk_replaces_neither_of_two_models(home, monkeypatch, failing, name):
    spamboost.train([("ham", HAM), ("ham", "see you")])
    folder = home / ".local/share/spamboost"
    before, calls = {path: path.read_bytes() for path in folder.iterdir()}, itertools.count()

    def fsync(_):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "no space")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(spamboost.SpamboostError, match=name):
        spamboost.train([("spam", HAM), ("spam", "win")], replace=True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_judging_needs_no_write_access(model):
    Path("locked").mkdir()
    model = model.rename("locked/odd ?#%.db")
    model.chmod(0o400)
    model.parent.chmod(0o500)
    assert (
        run_json("classify", "--model", model, input=synthetic("spam", 999), prefix=UNPRIVILEGED)[0]["score"]
        > 0
    )
    assert "permissions" in error_of("learn", "--ham", "--model", model, input=HAM, prefix=UNPRIVILEGED)
    model.parent.chmod(0o700)


@pytest.mark.parametrize("command", [["learn", "--spam"], ["train", SAMPLE], ["train", SAMPLE, "--replace"]])
def test_owner_mode_and_symlink_survive_an_update(model, command):
    owner = (4321, 4322) if os.getuid() == 0 else (os.getuid(), os.getgid())
    os.chown(model, *owner)
    model.chmod(0o640)
    before = model.read_bytes()
    Path("link.db").symlink_to(model)
    run(*command, "--model", "link.db", input=HAM)
    status = model.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o640)
    assert Path("link.db").is_symlink() and model.read_bytes() != before


def test_a_new_model_is_private_and_its_path_is_named(home):
    output = run("learn", "--ham", input=HAM, umask=0).stdout.decode()
    path = home / ".local/share/spamboost/mail.db"
    assert f"{path} (1 ham, 0 spam)" in output
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_replace_keeps_every_previous_model(model):
    before = model.read_bytes()
    for _ in range(2):
        run("train", SAMPLE, "--replace", "--model", model)
    assert Path("model.db.bak").read_bytes() == before
    assert counts(model) == counts("model.db.bak2") == (170, 70)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(b"\x80\x04pickle"), "damaged.*restore a backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:-5000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"x")), "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 2"), "newer format.*upgrade"),
    ],
)
@pytest.mark.parametrize("command", [["classify"], ["info"], ["learn", "--ham"], ["train", SAMPLE]])
def test_a_bad_model_is_named_and_left_alone(model, spoil, cause, command):
    spoil(model)
    before = model.read_bytes()
    assert re.search(f"model.db.*{cause}", error_of(*command, "--model", model, input=HAM))
    assert model.read_bytes() == before


def test_ds_in_the_file_is_what_scores(model):
    before = spamboost.load(model).classify("winner").score
    execute(model, "UPDATE tokens SET ds = ds + 1 WHERE token = 'winner'")
    assert spamboost.load(model).classify("winner").score < before - 1


def test_a_model_of_another_tokenizer_is_refitted_from_its_messages(model):
    expected = spamboost.load(model).classify(HAM)
    execute(model, "UPDATE model SET tokenizer = 0", "UPDATE tokens SET token = 'old' || token")
    assert spamboost.load(model).classify(HAM) == expected
    spamboost.learn(SPAM, "spam", model)
    assert execute(model, "SELECT tokenizer FROM model", "SELECT * FROM tokens WHERE token = 'oldcash'") == [
        [(tokens.VERSION,)],
        [],
    ]


def test_the_released_format_opens_whole():
    """The fixture holds synthetic_corpus(15), and then HAM, learned as ham."""
    model = shutil.copy(ROOT / "tests/fixtures/format-1.db", "old.db")
    assert counts(model) == (16, 15)
    judge = spamboost.load(model)
    assert judge.classify(synthetic("ham", 99)).score < 0 < judge.classify(synthetic("spam", 99)).score
    assert spamboost.learn(HAM, "ham", model).changed == 0
    assert spamboost.forget(HAM, model).changed == 1
    assert spamboost.train([("spam", SPAM)], model)[0][3:5] == (15, 16)


@pytest.mark.parametrize("kind", ["mail", "sms"])
def test_a_starter_holds_weights_only(kind):
    store = Store.open(starter_model(kind))
    assert store.summary().tokenizer == tokens.VERSION and not list(store.records())
    assert not [token for token, *_ in store.all_tokens() if re.search(r"\w@\w|[1-9]\d{4}", token)]
    copy = shutil.copy(starter_model(kind), "copy.db")
    assert "cannot learn" in error_of("learn", "--ham", "--model", copy, input=HAM)
