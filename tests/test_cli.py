import os
import pty
import select
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef, roc_auc_score

import spamboost
from spamboost.cli import entry
from spamboost.cli.commands import spamboost as group
from spamboost.evaluation.metrics import measure
from spamboost.verdict.cutoffs import Cutoffs
from tests.support import HAM, ROOT, SAMPLE, SPAM, SPAMBOOST, error_of, make_maildir, run, run_json, synthetic

EXAMPLES = ROOT / "data/examples"


def test_the_starters_work_out_of_the_box():
    found = run_json("classify", EXAMPLES)
    assert [(Path(v["source"]).stem, v["verdict"]) for v in found] == [
        ("inheritance", "spam"),
        ("lunch", "ham"),
        ("minutes", "ham"),
        ("prize", "spam"),
    ]
    assert list(found[0]) == ["source", "verdict", "probability", "score"]
    assert [v["probability"] for v in found] == pytest.approx([1 / (1 + np.exp(-v["score"])) for v in found])
    assert run_json("classify", EXAMPLES, "--jobs", 1) == found


@pytest.mark.parametrize(
    ("arguments", "message", "status"),
    [
        ([], SPAM, 0),
        ([], HAM, 1),
        (["--ham-cutoff=1e-30"], HAM, 2),
        (["--model", "absent"], HAM, 3),
        (["--oops"], HAM, 3),
        (["absent"], HAM, 3),
    ],
)
def test_exit_codes(arguments, message, status):
    run("classify", "--exit-code", *arguments, input=message, status=status)


def test_the_options_that_bypass_click_are_clicks_own():
    declared = {name: {p.opts[0]: p.name for p in group.commands[name].params} for name in group.commands}
    assert set(declared["filter"]) == set(entry._VALUE_OPTIONS)
    assert entry._CLASSIFY_FLAGS.items() <= declared["classify"].items()
    assert {*declared, "help"} == entry._OTHER_COMMANDS | {"filter"}


def test_explain_adds_up():
    run("train", SAMPLE)
    lines = run("classify", "--explain", EXAMPLES / "prize.txt").stdout.decode().splitlines()
    *shares, score = [float(line.split()[0]) for line in lines[2:]]
    assert sum(shares) == pytest.approx(score, abs=0.01) and score > 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_lines(encoding):
    texts = ["WIN £900 now", "", "see you at the café"]
    found = run_json("classify", "--lines", input="\r\n".join(texts).encode(encoding))
    assert [v["score"] for v in found] == [spamboost.load().classify(text).score for text in texts]


def classifying_lines():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([SPAMBOOST, "classify", "--lines"], bufsize=0, **pipes)
    process.stdin.write(b"see you at six\n")
    assert select.select([process.stdout], [], [], 30)[0], "a live feed gets its answer at once"
    assert process.stdout.readline().startswith(b"ham")
    return process


def test_ctrl_c_is_quiet():
    with classifying_lines() as process:
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"")


def test_a_closed_pipe_is_quiet():
    with classifying_lines() as process:
        process.stdout.close()
        process.stdin.write(b"more\n")
        assert process.wait(30) != 0 and process.stderr.read() == b""


@pytest.mark.parametrize("command", [["classify"], ["filter"], ["learn", "--spam"]])
def test_a_terminal_is_not_waited_for(command):
    leader, terminal = pty.openpty()
    assert "pipe" in error_of(*command, input=None, stdin=terminal, status=2)
    os.close(leader)
    os.close(terminal)


def test_control_characters_never_reach_the_terminal():
    text = "win \x1b[2J \x9b31m \u202e \x07cash"
    name = os.fsdecode(b"odd\x1b[2J\xff")
    Path(name).write_text(text)
    spamboost.train([("spam", text), ("ham", "hello")])
    outputs = [run("classify", "--explain", name), run("info"), run("classify", name + "x", status=1)]
    assert all((done.stdout + done.stderr).decode().replace("\n", "").isprintable() for done in outputs)


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["train", "one.tsv"], 1, "one class only"),
        (["eval", "one.tsv"], 1, "one class only"),
        (["train", "absent.tsv"], 1, "cannot read absent.tsv"),
        (["train", "empty"], 1, "--spam or --ham"),
        (["train", "--ham", "empty"], 1, "no messages"),
        (["train", SAMPLE, "--stem", "klingon"], 1, "choose from"),
        (["classify", "--model", "absent.db"], 1, "no model at absent.db"),
        (["classify", "--ham-cutoff", "0.999"], 1, "ham <= spam"),
        (["train", SAMPLE, "--model", ""], 1, "path is empty"),
        (["learn", "--spam", os.devnull], 1, "empty"),
        (["learn", "--spam"], 1, "empty"),
        (["learn", "--spam", "--ham"], 2, "exactly one"),
        (["eval", SAMPLE, "--holdout", 999], 1, "too few messages"),
        (["eval", SAMPLE, "--folds", 2, "--online"], 2, "choose one"),
        (["clasify"], 2, "No such command"),
    ],
)
def test_errors_are_one_line_and_leave_no_model(home, arguments, status, words):
    Path("one.tsv").write_text("ham\ta\nham\tb\n")
    Path("empty").mkdir()
    assert words in error_of(*arguments, status=status)
    assert not list(home.rglob("*.db"))


def test_info():
    run("train", SAMPLE, "--model", "m.db")
    (model,) = run_json("info", "--model", "m.db")[0]["models"]
    assert (model["path"], model["ham"], model["spam"], model["method"]) == (
        os.path.abspath("m.db"),
        170,
        70,
        "logit",
    )
    assert model["strongest_spam"][0]["weight"] > 0 > model["strongest_ham"][0]["weight"]
    assert model["most_boosted"][0]["ds"] != 1


def test_metrics_match_scikit_learn():
    random = np.random.default_rng(0)
    is_spam = random.random(500) < 0.3
    scores = (random.normal(size=500) * 3 + 6 * is_spam - 3).round()
    found = measure([(scores, is_spam)], Cutoffs())
    assert found["one_minus_roca_percent"] == pytest.approx(100 - 100 * roc_auc_score(is_spam, scores))
    assert found["mcc"] == pytest.approx(matthews_corrcoef(is_spam, scores > 0))
    assert found["error_interval"][0] < found["error_percent"] < found["error_interval"][1]


def test_eval_measures_what_train_and_classify_would_do():
    lines = SAMPLE.read_text().splitlines(keepends=True)
    Path("train.tsv").write_text("".join(lines[:100]))
    Path("test.tsv").write_text("".join(lines[100:]))
    run("train", "train.tsv", "--model", "m.db")
    (by_model,), (by_split,) = (
        run_json("eval", "test.tsv", "--model", "m.db"),
        run_json("eval", SAMPLE, "--first", 100),
    )
    assert by_model["methods"] == by_split["methods"] and list(by_split["methods"]) == ["logit", "nb"]


@pytest.mark.parametrize("protocol", [["--folds", 5], ["--online"], []])
def test_eval_cannot_learn_random_labels(protocol):
    labels = np.random.default_rng(1).integers(2, size=240)
    Path("noise.tsv").write_text(
        "".join(f"{a}\t{b}\n" for a, (_, b) in zip(labels, spamboost.read_table(str(SAMPLE)), strict=True))
    )
    assert run_json("eval", "noise.tsv", *protocol)[0]["methods"]["logit"]["error_percent"] > 38


def test_eval_counts_and_removes_duplicates():
    (twice,), (once,) = (
        run_json("eval", SAMPLE, SAMPLE, "--first", 200, *more) for more in ([], ["--distinct"])
    )
    assert (twice["tested"], twice["tested_also_in_training"]) == (280, 200)
    assert (once["tested"], once["tested_also_in_training"]) == (40, 0)


def test_eval_online_and_plot_on_mail():
    for label in ("ham", "spam"):
        make_maildir(Path(label), [synthetic(label, number) for number in range(50)])
    (report,) = run_json("eval", "--ham", "ham", "--spam", "spam", "--online", "--plot", "online.png")
    assert report["tested"] == 100 and 0 < report["methods"]["logit"]["error_percent"] < 10
    assert Path("online.png").read_bytes().startswith(b"\x89PNG")


def test_the_wheel_runs_from_another_folder():
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", os.getcwd()], cwd=ROOT, check=True
    )
    zipfile.ZipFile(next(Path().glob("*.whl"))).extractall()
    output = subprocess.check_output([sys.executable, "-m", "spamboost", "info"], text=True)
    assert os.path.abspath("spamboost/starters/mail.db") in output
