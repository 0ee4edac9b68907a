"""Draws an evaluation: error by round, the trade-off curve and the score distributions."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spamboost.errors import SpamboostError
from spamboost.evaluation.metrics import Trial, pooled
from spamboost.verdict.cutoffs import Cutoffs

_SCORE_RANGE = 25


def draw(
    path: str, trials: Mapping[str, Sequence[Trial]], error_by_round: Mapping[int, float], cutoffs: Cutoffs
) -> None:
    count = 3 if error_by_round else 2
    figure = Figure(figsize=(4.2 * count, 3.6), layout="constrained")
    panels = figure.subplots(1, count)
    method = next(iter(trials))
    if error_by_round:
        panels[0].plot(list(error_by_round), list(error_by_round.values()), marker="o")
        panels[0].set(title=f"Error by round ({method})", xlabel="round", ylabel="test error %")
        panels[0].set_ylim(0, 1.15 * max(error_by_round.values()) or 1)
    for name, found in trials.items():
        _trade_off(panels[-2], pooled(found), "plain Bayes" if name == "nb" else name)
    _distributions(panels[-1], pooled(trials[method]), cutoffs)
    try:
        with open(path, "wb") as file:
            figure.savefig(file, dpi=100, format=path.rpartition(".")[2])
    except ValueError:
        raise SpamboostError(f"cannot draw {path}: end its name with .png, .svg or .pdf") from None


def _trade_off(axes: Axes, trial: Trial, name: str) -> None:
    scores, is_spam = trial
    ranked = is_spam[np.argsort(-scores)]
    blocked = 100 * np.cumsum(~ranked) / max((~ranked).sum(), 1)
    missed = 100 - 100 * np.cumsum(ranked) / max(ranked.sum(), 1)
    axes.plot(blocked, missed, label=name)
    axes.set_xscale("symlog", linthresh=0.01)
    axes.set_yscale("symlog", linthresh=1)
    axes.set(title="Trade-off", xlabel="ham blocked %", ylabel="spam missed %", xlim=(0, 100), ylim=(0, 100))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:g}")
    axes.legend()


def _distributions(axes: Axes, trial: Trial, cutoffs: Cutoffs) -> None:
    scores, is_spam = trial
    scores = np.clip(scores, -_SCORE_RANGE, _SCORE_RANGE)
    for name, rows, colour in (("ham", ~is_spam, "tab:green"), ("spam", is_spam, "tab:red")):
        axes.hist(scores[rows], 60, range=(-_SCORE_RANGE, _SCORE_RANGE), alpha=0.6, label=name, color=colour)
    axes.axvspan(cutoffs.ham, cutoffs.spam, color="grey", alpha=0.2, label="unsure", zorder=0)
    axes.set(title="Scores", xlabel="score (log-odds of spam)", ylabel="messages", yscale="log")
    axes.legend()
