"""`spamboost info`."""

import json
import os
from heapq import nlargest
from typing import Any

from spamboost.api import load
from spamboost.errors import printable
from spamboost.message.fields import KINDS
from spamboost.model.locations import own_model
from spamboost.model.scorer import Model
from spamboost.model.store import FORMAT

_WORDS_SHOWN = 10
_RANKINGS = {
    "strongest_spam": "Strongest for spam",
    "strongest_ham": "Strongest for ham",
    "most_boosted": "Most boosted",
}


def info(model: str | None, as_json: bool) -> int:
    judge = load(model)
    panels = [judge.panel(kind) for kind in (KINDS[:1] if model else KINDS)]
    described = [_describe(*member) for panel in panels for member in panel.members]
    absent = [own_model(kind) for kind, panel in zip(KINDS, panels, strict=False) if not panel.own]
    if as_json:
        print(json.dumps({"models": described, "not_trained": absent}))
    else:
        notes = [f"Not trained yet: {printable(path)}" for path in absent]
        print("\n\n".join([*map(_as_text, described), "\n".join(notes)]).rstrip())
    return 0


def _describe(role: str, say: float, model: Model) -> dict[str, Any]:
    summary, weight = model.summary, model.bayes.weight
    model.load()  # finds damage anywhere in the file
    rows = [
        (token, ham, spam, weight(ham, spam), ds, weight(ham, spam, ds))
        for token, ham, spam, ds in model.store.all_tokens()
    ]
    scale = summary.content_scale
    rankings = (
        nlargest(_WORDS_SHOWN, rows, key=lambda row: row[5]),
        nlargest(_WORDS_SHOWN, rows, key=lambda row: -row[5]),
        # How far boosting moved a weight from naive Bayes's, once that is scaled as in round 0.
        nlargest(_WORDS_SHOWN, rows, key=lambda row: abs(row[5] - scale * row[3])),
    )
    columns = ("token", "ham", "spam", "bayes_weight", "ds", "weight")
    return {
        "path": os.path.abspath(model.store.name),
        "role": role,
        "say": say,
        "format": FORMAT,
        "bytes": os.path.getsize(model.store.name),
        **{name: getattr(summary, name) for name in ("kind", "ham", "spam", "tokens")},
        **summary.settings._asdict(),
        **{
            name: [dict(zip(columns, row, strict=True)) for row in ranking]
            for name, ranking in zip(_RANKINGS, rankings, strict=True)
        },
    }


def _as_text(model: dict[str, Any]) -> str:
    lines = [
        f"{printable(model['path'])}",
        f"  {model['kind']} model ({model['role']}, say {model['say']:.2f}), {model['bytes'] / 1e6:.1f} MB",
        f"  {model['ham']:,} ham, {model['spam']:,} spam, {model['tokens']:,} tokens",
        f"  method {model['method']}, {model['rounds']} rounds, stem {printable(model['stem']) or 'none'}",
    ]
    for name, title in _RANKINGS.items():
        words = [
            printable(word["token"][:30]) + (f" (DS {word['ds']:.2f})" if name == "most_boosted" else "")
            for word in model[name]
        ]
        lines.append(f"  {title}: {' | '.join(words)}")
    return "\n".join(lines)
