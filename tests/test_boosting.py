from functools import partial

import numpy as np
import pytest
from scipy.sparse import csc_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import spamboost
from spamboost.learning import vocabulary
from spamboost.learning.boosting import Round, boost, exponential
from spamboost.learning.learners import confident_stump, discrete_stump
from spamboost.learning.original import original_passes
from spamboost.learning.round_zero import _leave_one_out
from spamboost.learning.settings import METHODS
from spamboost.model.store import Store
from tests.support import SAMPLE, synthetic_corpus, tokens

ROWS = spamboost.read_table(str(SAMPLE))


def boosted(x, y, learner, rounds):
    start = Round(np.zeros(x.shape[1]), 0.0, np.zeros(len(y)))
    return boost(
        exponential, partial(learner, csc_array(x, dtype=np.float32)), y, np.ones(len(y)), start, rounds
    )


def test_the_textbook_example_of_adaboost():
    y = np.array([1.0, 1, 1, -1, -1, -1, 1, 1, 1, -1])
    below_threshold = np.arange(10)[:, None] < np.arange(0.5, 9)
    margins = [boosted(below_threshold, y, discrete_stump, rounds).margins for rounds in range(4)]
    errors, votes = [], []
    for before, after in zip(margins, margins[1:], strict=False):
        weights = np.exp(-y * before)
        errors.append(weights[(after - before) * y < 0].sum() / weights.sum())
        votes.append(abs(after - before)[0])
    assert errors == pytest.approx([0.3, 0.2143, 0.1818], abs=1e-4)
    assert votes == pytest.approx([0.424, 0.650, 0.752], abs=1e-3)
    assert (np.sign(margins[2]) != y).any() and (np.sign(margins[3]) == y).all()


@pytest.mark.parametrize("learner", [discrete_stump, confident_stump])
@pytest.mark.parametrize("seed", range(3))
def test_training_error_is_bounded_by_the_product_of_the_normalisers(learner, seed):
    random = np.random.default_rng(seed)
    x = random.random((80, 25)) < 0.3
    y = np.where(x[:, :5].sum(1) + random.normal(0, 0.5, 80) > 1.5, 1.0, -1.0)
    distribution, product, before = np.full(80, 1 / 80), 1.0, np.zeros(80)
    for rounds in range(1, 20):
        end = boosted(x, y, learner, rounds)
        distribution = distribution * np.exp(-y * (end.margins - before))
        z = distribution.sum()
        distribution, product, before = distribution / z, product * z, end.margins
        assert z < 1 and np.mean(y * end.margins <= 0) <= product
        assert x @ end.weights + end.offset == pytest.approx(end.margins, abs=1e-4)
    assert product < 0.7


def test_nb_is_scikit_learns_multinomial_nb_and_its_ds_is_one():
    train, test = ROWS[:180], [text for _, text in ROWS[180:]]
    spamboost.train(train, "nb.db", method="nb")
    vectorizer = CountVectorizer(analyzer=lambda text: tokens(text, "sms"))
    x = vectorizer.fit_transform([text for _, text in train])
    joint = MultinomialNB(alpha=0.1).fit(x, [label for label, _ in train])
    expected = np.diff(joint.predict_joint_log_proba(vectorizer.transform(test))).ravel()
    assert [v.score for v in spamboost.load("nb.db").classify_many(test)] == pytest.approx(expected, abs=1e-6)
    assert {ds for *_, ds in Store.open("nb.db").all_tokens()} == {1.0}


def test_the_original_rule_worked_by_hand():
    x = csc_array(np.eye(2, dtype=np.float32))
    # A ham with a = log 3 becomes |(1 - 3) / 1|; a spam with a = log 1/2 becomes (1 + 1/2) / 1.
    passes = original_passes(x, np.array([False, True]), np.log([0.1, 0.4]), np.log([0.3, 0.2]), 0.0, 1)
    assert next(passes) == pytest.approx([2, 1.5])


def test_leave_one_out_subtracts_a_messages_own_counts():
    x = csc_array(np.array([[1, 1], [1, 0], [1, 0]], np.float32))
    own_spam = np.array([1.0, 1, 0])
    margins = _leave_one_out(x, np.array([1.0, 0]), np.array([2.0, 1]), 1 - own_spam, own_spam)
    assert margins == pytest.approx([0, 0, np.log(3)])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_ends_as_ds_that_judges_unseen_messages(method):
    spamboost.train(synthetic_corpus(60), "m.db", method=method)
    judge = spamboost.load("m.db")
    for label, message in synthetic_corpus(20, start=500):
        verdict = judge.classify(message, explain=True)
        assert (verdict.score > 0) == (label == "spam")
        assert sum(clue.share for clue in verdict.clues) == pytest.approx(verdict.score, abs=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_five_and_five_messages_never_invert_the_ranking(seed):
    spamboost.train(synthetic_corpus(5, start=5 * seed), "m.db")
    scores = [v.score for v in spamboost.load("m.db").classify_many(m for _, m in synthetic_corpus(20, 500))]
    assert np.mean(scores[1::2]) > np.mean(scores[::2]) + 1


@pytest.mark.parametrize("remembered", [0, 4, 1000])
def test_a_vocabulary_does_not_depend_on_when_its_builder_starts_again(monkeypatch, remembered):
    monkeypatch.setattr(vocabulary, "_MOST_REMEMBERED", remembered)
    rows = [set(letters) for letters in ("abc", "", "c", "cdefg", "ga", "hb")]
    builder, joined = vocabulary.ChunkBuilder(), vocabulary.Vocabulary()
    for row in rows:
        builder.add_row([(row, 1.0)])
        joined.add(builder.take_chunk())
    tokens, matrix = joined.finish(range(len(rows)))
    assert [{tokens[column] for column in np.flatnonzero(row)} for row in matrix.toarray()] == rows
