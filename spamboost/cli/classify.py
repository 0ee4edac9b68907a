"""`spamboost classify`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import fsum

from spamboost.api import load
from spamboost.cli.standard_input import input_entries
from spamboost.errors import SpamboostError, printable, warn
from spamboost.sources.mailboxes import Entry, Mail, Unreadable, read, size_of
from spamboost.verdict.cutoffs import HAM_CUTOFF, SPAM_CUTOFF, Verdict
from spamboost.workers import batches, ordered_map

_EXIT_CODES = {"spam": 0, "unsure": 2, "ham": 1}
_CLUES_SHOWN = 15


def classify(
    paths: Sequence[str],
    model: str | None = None,
    spam_cutoff: float = SPAM_CUTOFF,
    ham_cutoff: float = HAM_CUTOFF,
    lines: bool = False,
    explain: bool = False,
    as_json: bool = False,
    exit_code: bool = False,
    jobs: int | None = None,
) -> int:
    judge = load(model, spam_cutoff=spam_cutoff, ham_cutoff=ham_cutoff)
    show = _as_json if as_json else _as_text

    def work(batch: Iterable[Entry]) -> tuple[str, set[str], list[Unreadable]]:
        text, answers, failures = "", set[str](), []
        for found in batches(read(batch), size_of):  # files may be larger than their entries said
            mails = [mail for mail in found if isinstance(mail, Mail)]
            verdicts = judge.classify_batch([mail.raw for mail in mails], explain)
            text += "".join(map(show, [mail.source for mail in mails], verdicts))
            answers.update([verdict.verdict for verdict in verdicts])
            failures += [mail for mail in found if isinstance(mail, Unreadable)]
        return text, answers, failures

    all_answers: set[str] = set()
    failed = False
    for burst in _bursts(input_entries(paths, lines)):
        for text, answers, failures in ordered_map(work, batches(burst, size_of), jobs, judge.load):
            sys.stdout.write(text)
            sys.stdout.flush()
            all_answers |= answers
            failed |= bool(failures)
            for source, cause in failures:
                warn(f"cannot read {source}: {cause}")
    if failed:
        return 3 if exit_code else 1
    if not all_answers:
        if exit_code:
            raise SpamboostError("no messages found")
        warn("no messages found")
    return next(code for answer, code in _EXIT_CODES.items() if answer in all_answers) if exit_code else 0


def _bursts(entries: Iterable[Entry | None]) -> Iterator[Iterator[Entry]]:
    """The runs of entries between the input's pauses."""
    for is_pause, run in groupby(entries, lambda entry: entry is None):
        if not is_pause:
            yield filter(None, run)


def _as_json(source: str, verdict: Verdict) -> str:
    import json

    fields = {"source": source, **verdict._asdict()}
    if clues := fields.pop("clues"):
        fields["clues"] = [clue._asdict() for clue in clues]
    return json.dumps(fields) + "\n"


def _as_text(source: str, verdict: Verdict) -> str:
    text = f"{verdict.verdict:6} {verdict.probability:.4f} {printable(source)}\n"
    if not verdict.clues:
        return text
    rows = [f"{'share':>10} {'bayes':>7} {'DS':>7} {'x':>6}  {'model':8} token"]
    for token, share, bayes_weight, ds, x, model in verdict.clues[:_CLUES_SHOWN]:
        factors = "" if ds is None else f"{bayes_weight:+7.2f} {ds:7.3f} {x:6.3f}"
        rows.append(f"{share:+10.3f} {factors:22}  {model:8} {printable(token[:60])}")
    if rest := verdict.clues[_CLUES_SHOWN:]:
        rows.append(f"{fsum(clue.share for clue in rest):+10.3f} {'':32} ({len(rest)} weaker clues)")
    rows.append(f"{verdict.score:+10.3f} {'':32} (score)")
    return text + "\n".join(rows) + "\n"
