"""Training and corrections: what a model knows afterwards."""

import shutil
from pathlib import Path

import pytest

import spamboost
from spamboost.model import records, training
from spamboost.model.store import Store
from tests.support import HAM, SAMPLE, SPAM, error_of, mail, make_maildir, run, synthetic, synthetic_corpus

UNSEEN = synthetic_corpus(30, start=9000)
STORY = "our choir rehearses in the old chapel every second thursday and needs two more tenors before easter"


def scores(model):
    return [verdict.score for verdict in spamboost.load(model).classify_many(m for _, m in UNSEEN)]


def rows(model):
    return sorted(Store.open(str(model)).all_tokens())


@pytest.fixture(params=["model", "large_model"])
def any_model(request):
    return request.getfixturevalue(request.param)


def test_training_in_parts_and_in_any_order_equals_training_at_once(model):
    corpus = synthetic_corpus(60)
    spamboost.train([("spam", message) for _, message in corpus[:10]], "parts.db")
    spamboost.learn(HAM, "spam", "parts.db")
    spamboost.train(corpus[:40:-1], "parts.db")
    spamboost.forget(HAM, "parts.db")
    (update,) = spamboost.train(corpus[:60], "parts.db")
    assert (update.ham, update.spam) == (60, 60)
    assert rows("parts.db") == rows(model) and scores("parts.db") == scores(model)


def test_workers_give_the_same_model_and_verdicts(large_model):
    spamboost.train(synthetic_corpus(1400), "forked.db", jobs=2)
    assert rows("forked.db") == rows(large_model)
    messages = [message for _, message in synthetic_corpus(1500, start=5000)]
    judge = spamboost.load(large_model)
    assert list(judge.classify_many(messages, jobs=2)) == [judge.classify(m) for m in messages]


def test_learning_a_large_batch_equals_training(large_model):
    batch = [synthetic("spam", number) for number in range(5000, 5200)]
    trained = shutil.copy(large_model, "trained.db")
    spamboost.train([("spam", message) for message in batch], trained)
    run("learn", "--spam", "--model", large_model, make_maildir(Path("junk"), batch))
    assert rows(large_model) == rows(trained)


def test_a_message_given_with_both_labels_is_ham():
    (update,) = spamboost.train([("spam", HAM), ("ham", HAM), ("spam", HAM)], "m.db")
    assert (update.ham, update.spam) == (1, 0)


def test_learning_again_changes_nothing(any_model):
    run("learn", "--spam", "--model", any_model, input=HAM)
    before = any_model.read_bytes()
    returned = b"Status: RO\r\n" + run("filter", input=HAM.replace(b"\n", b"\r\n")).stdout + b"\r\n"
    assert b"0 of 1" in run("learn", "--spam", "--model", any_model, input=returned).stdout
    assert any_model.read_bytes() == before


def test_the_other_label_replaces_the_first(any_model):
    direct = shutil.copy(any_model, "direct.db")
    spamboost.learn(HAM, "ham", direct)
    spamboost.learn(HAM, "spam", any_model)
    spamboost.learn(HAM, "ham", any_model)
    assert scores(any_model) == pytest.approx(scores(direct), abs=1e-7)
    assert [row[:3] for row in rows(any_model)] == [row[:3] for row in rows(direct)]


def test_forgetting_takes_the_effect_away(any_model):
    before, tokens = scores(any_model), len(rows(any_model))
    spamboost.learn(HAM, "spam", any_model)
    assert scores(any_model) != before
    assert spamboost.forget(HAM, any_model).changed == 1
    assert scores(any_model) == pytest.approx(before, abs=1e-7) and len(rows(any_model)) == tokens
    assert b"priya" not in any_model.read_bytes()


def test_forgetting_a_trained_message(any_model):
    similar = mail(STORY + " soon")
    before = spamboost.load(any_model).classify(similar).score
    spamboost.train([("spam", mail(STORY))], any_model)
    moved = spamboost.load(any_model).classify(similar).score
    spamboost.forget(mail(STORY), any_model)
    assert abs(spamboost.load(any_model).classify(similar).score - before) < 0.2 * (moved - before)


@pytest.mark.parametrize("label", ["ham", "spam"])
@pytest.mark.parametrize("which", ["model", "large_model", None])
def test_a_correction_holds_and_moves_its_like_but_not_the_rest(request, which, label):
    model = which and request.getfixturevalue(which)
    misleading = "winner cash prize" if label == "ham" else "agenda review patch"
    message, similar = mail(f"{misleading} {STORY}"), mail(f"{misleading} {STORY} this year")
    before = spamboost.load(model).classify(similar).score
    spamboost.learn(message, label, model)
    judge = spamboost.load(model)
    assert judge.classify(message).verdict == label
    assert (judge.classify(similar).score - before) * (1 if label == "spam" else -1) > 2
    for truth, other in UNSEEN if model else [("ham", HAM), ("spam", SPAM)]:
        assert (judge.classify(other).score > 0) == (truth == "spam")


def test_the_users_word_is_final_even_against_the_evidence(large_model):
    message = synthetic("ham", 9999)
    spamboost.learn(message, "spam", large_model)
    spamboost.train(synthetic_corpus(1), large_model)
    verdict = spamboost.load(large_model, spam_cutoff=0.999999).classify(message, explain=True)
    assert verdict.verdict == "spam" and sum(clue.share for clue in verdict.clues) == pytest.approx(
        verdict.score
    )


def test_a_large_model_of_one_class_comes_to_learn_the_other():
    spamboost.train([("ham", synthetic("ham", n)) for n in range(2600)], "m.db")
    for number in range(20):
        spamboost.learn(synthetic("spam", 1000 + number), "spam", "m.db")
    assert [score > 0 for score in scores("m.db")] == [label == "spam" for label, _ in UNSEEN]


def test_spam_alone_does_not_flag_good_mail():
    spamboost.train([("spam", synthetic("spam", n, "Received: by mx.example.org")) for n in range(200)])
    judge = spamboost.load()
    assert judge.classify(b"Received: by mx.example.org\n" + HAM).verdict == "ham"
    assert judge.classify(SPAM).verdict == "spam"


@pytest.mark.parametrize("relays", [1, 4])
def test_a_model_does_not_lean_on_the_route_alone(relays):
    def routed(label, number, route):
        name = f"{route}{'abcd'[number % relays]}"
        return synthetic(label, number, f"Received: from {name} by {name}.example", f"X-{name}: yes")

    spamboost.train(
        [(a, routed(a, n, b)) for n in range(100) for a, b in (("ham", "old"), ("spam", "new"))], "m.db"
    )
    judge = spamboost.load("m.db")
    for number in range(500, 520):
        assert (
            judge.classify(routed("ham", number, "new")).score
            < 0
            < judge.classify(routed("spam", number, "old")).score
        )


def test_a_bare_train_never_judges_mail(home):
    Path("data").mkdir()
    Path("data/SMSSpamCollection").write_text(SAMPLE.read_text() + "ham\t" + "a long text " * 80)
    before = spamboost.load().classify(HAM)
    run("train")
    assert [path.name for path in (home / ".local/share/spamboost").iterdir()] == ["sms.db"]
    assert spamboost.load().classify(HAM) == before


def test_the_starters_say_fades(home):
    says = []
    for count in (1, 50, 1000):
        spamboost.train(synthetic_corpus(count))
        says.append(sum(say for name, say, _ in spamboost.load().panel("mail").members if name == "starter"))
    assert 1 > says[0] > says[1] > says[2] == 0


def test_a_full_model_retires_its_oldest(monkeypatch, large_model):
    monkeypatch.setitem(records.CAPACITY, "mail", 2800)
    oldest = next(Store.open(str(large_model)).records()).id
    update = spamboost.learn(HAM, "ham", large_model)
    assert update.ham + update.spam == 2800 and Store.open(str(large_model)).label(oldest) is None
    (update,) = spamboost.train(synthetic_corpus(5, start=7000), large_model)
    assert (update.ham + update.spam, update.retired) == (2800, 10)
    monkeypatch.setitem(records.CAPACITY, "mail", 20)
    spam_first = [("spam", SPAM), *(("ham", synthetic("ham", n)) for n in range(25))]
    assert spamboost.train(spam_first, "small.db")[0][3:5] == (19, 1)


def test_corrections_made_during_a_train_are_kept(monkeypatch, model):
    fit = training.fit_records

    def interrupted(*arguments):
        run("learn", "--ham", "--model", model, input=HAM)
        run("learn", "--forget", "--model", model, input=synthetic("spam", 0))
        return fit(*arguments)

    monkeypatch.setattr(training, "fit_records", interrupted)
    (update,) = spamboost.train(synthetic_corpus(10, start=100), model)
    assert (update.ham, update.spam) == (71, 69)


def test_settings_stay_with_the_model(model):
    spamboost.train(synthetic_corpus(1), model, method="real", rounds=3, stem="English")
    spamboost.train(synthetic_corpus(1), model)
    assert Store.open(str(model)).summary().settings == ("real", 3, "english")


def test_nightly_training_does_not_undo_a_move_to_junk():
    inbox = make_maildir(Path("Mail/inbox"), [HAM])
    make_maildir(Path("Mail/Junk"), [SPAM])
    (inbox / "cur/9:2,ST").write_bytes(SPAM)
    assert b"(1 ham, 1 spam)" in run("train", "--ham", "Mail", "--spam", "./Mail/Junk/").stdout
    assert b"(1 ham, 1 spam)" in run("learn", "--ham", inbox).stdout
    (inbox / "cur/9:2,S").write_bytes(SPAM)
    output = run("train", "--ham", inbox, "--spam", "Mail/Junk").stdout
    assert b"(1 ham, 1 spam)" in output and b"both ham and spam: 1" in output


def test_a_stray_text_among_mail_does_not_replace_the_sms_model():
    run("train", SAMPLE)
    make_maildir(Path("ham"), [b"a note", b"", *(synthetic("ham", n) for n in range(20))])
    assert b"sms.db (171 ham, 70 spam)" in run("train", "--replace", "--ham", "ham").stdout


def test_training_two_models_changes_both_or_neither(home):
    run("train", SAMPLE)
    sms = home / ".local/share/spamboost/sms.db"
    before = sms.read_bytes()
    Path("t.tsv").write_text("ham\tsee you\nspam\twin cash\n")
    inbox = make_maildir(Path("inbox"), [HAM])
    assert "one class" in error_of("train", "t.tsv", "--ham", inbox)
    assert sms.read_bytes() == before


def test_both_kinds_can_share_one_file_through_a_link(home):
    run("learn", "--ham", input=HAM)
    (home / ".local/share/spamboost/sms.db").symlink_to("mail.db")
    assert b"(1 ham, 2 spam)" in run("train", "--spam", make_maildir(Path("junk"), [SPAM, b"win"])).stdout


def test_an_mbox_on_standard_input_is_pointed_out():
    envelope = b"From a@example.com Thu Jan  1 00:00:00 2026\n"
    assert b"name the file" in run("learn", "--spam", input=envelope + SPAM + b"\n" + envelope + HAM).stderr
    assert not run("learn", "--spam", input=envelope + SPAM + b"\nFrom here on\n").stderr


def test_a_tables_long_row_can_be_forgotten():
    Path("t.tsv").write_text(SAMPLE.read_text() + "ham\t" + "a long text " * 80)
    run("train", "t.tsv")
    assert spamboost.forget("a long text " * 80)[2:5] == (1, 170, 70)
