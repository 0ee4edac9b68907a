"""An evaluation as a table."""

from typing import Any

from spamboost.errors import printable

_WIDTH = 16


def as_text(report: dict[str, Any]) -> str:
    methods = report["methods"]
    columns = [_column(figures) for figures in methods.values()]
    names = ["plain Bayes" if name == "nb" else name for name in methods]
    table = [("", names), *((title, [column[title] for column in columns]) for title in columns[0])]
    corpus = printable(", ".join(report["corpus"]))
    lines = [
        f"Corpus:   {corpus} ({report['ham']:,} ham, {report['spam']:,} spam)",
        f"Protocol: {printable(report['protocol'])}",
        f"Tested:   {report['tested']:,} messages; {_overlap(report['tested_also_in_training'])}",
        "",
        *(f"{title:22}" + "".join(cell.rjust(_WIDTH) for cell in cells) for title, cells in table),
    ]
    return "\n".join(lines)


def _overlap(count: int | None) -> str:
    if count is None:
        return "the model does not record which it was trained on"
    return f"{count:,} also occur in training" + (" (--distinct removes them)" if count else "")


def _column(figures: dict[str, Any]) -> dict[str, str]:
    def shown(name: str, decimals: int = 2) -> str:
        return "-" if figures[name] is None else f"{figures[name]:.{decimals}f}"

    if interval := figures["error_interval"]:
        uncertainty = {"  95% interval": f"{interval[0]:.2f}-{interval[1]:.2f}"}
    else:
        uncertainty = {"  spread (s.d.)": shown("error_spread")}
    confusion = {
        f"{truth} leaning to {leaning}": f"{count:,}"
        for truth, row in figures["confusion"].items()
        for leaning, count in row.items()
    }
    return {
        **confusion,
        "error %": shown("error_percent"),
        **uncertainty,
        "MCC": shown("mcc", 4),
        "(1-ROCA)%": shown("one_minus_roca_percent", 4),
        "spam caught %": shown("spam_caught_percent"),
        "ham blocked %": shown("ham_blocked_percent"),
        "unsure %": shown("unsure_percent"),
    }
