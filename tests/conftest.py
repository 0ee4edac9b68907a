import os
import shutil

import pytest
from hypothesis import settings

import spamboost
from benchmarks.corpora import Corpora
from tests.support import CORPORA, SPAMBOOST, synthetic_corpus

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A new user, with spamboost where the docs say that it is."""
    home = tmp_path / "home"
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/spamboost").symlink_to(SPAMBOOST)
    for name in ("SPAMBOOST_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{os.path.dirname(SPAMBOOST)}:{os.environ['PATH']}:/usr/sbin")
    monkeypatch.chdir(tmp_path)
    return home


@pytest.fixture(scope="session")
def _built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    spamboost.train(synthetic_corpus(60), folder / "small.db")
    spamboost.train(synthetic_corpus(1400), folder / "large.db")
    return folder


@pytest.fixture
def model(_built, tmp_path):
    """60 ham and 60 spam."""
    return shutil.copy2(_built / "small.db", tmp_path / "model.db")


@pytest.fixture
def large_model(_built, tmp_path):
    """Too large for `learn` to refit: 1,400 ham and 1,400 spam."""
    return shutil.copy2(_built / "large.db", tmp_path / "large.db")


@pytest.fixture(scope="session")
def corpora():
    if not CORPORA.exists():
        pytest.skip("the public corpora are not in ../shared/corpora")
    with Corpora(CORPORA) as found:
        yield found
