"""Where the starters and a user's own models are."""

import os
from typing import TypeAlias

from spamboost.errors import SpamboostError
from spamboost.message.fields import KINDS, Kind

PathLike: TypeAlias = "str | os.PathLike[str]"

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def home() -> str:
    data_home = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    return os.path.abspath(os.environ.get("SPAMBOOST_HOME") or os.path.join(data_home, "spamboost"))


def own_model(kind: Kind) -> str:
    return os.path.join(home(), f"{kind}.db")


def model_paths(model: str | None) -> dict[Kind, str]:
    """Where each kind of message is learned: in `model`, or else in the user's own."""
    if model == "":
        raise SpamboostError("the model's path is empty: name a file, or leave it out")
    return {kind: model or own_model(kind) for kind in KINDS}


def starter_model(kind: Kind) -> str:
    installed = os.path.join(_PACKAGE, "starters")
    checkout = os.path.join(os.path.dirname(_PACKAGE), "models")
    return os.path.join(installed if os.path.isdir(installed) else checkout, f"{kind}.db")


def exists(path: str) -> bool:
    """Unlike os.path.exists, this does not take a model that is out of reach for an absent one."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError:
        return True
    return True
