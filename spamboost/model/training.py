"""Updates model files: `train` boosts over all that a model holds, `learn` corrects it."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from spamboost.errors import SpamboostError
from spamboost.learning.settings import METHODS, Settings
from spamboost.model import corrections
from spamboost.model.atomic import Draft, drafting
from spamboost.model.corpus import Corpus, Progress, as_records, read_examples
from spamboost.model.fitting import Fitted, distinct, fit_records, held_records, usual_kind, within_capacity
from spamboost.model.locations import exists, model_paths
from spamboost.model.records import kind_of
from spamboost.model.store import Record, Store
from spamboost.sources.labelled import Example
from spamboost.sources.mailboxes import Unreadable
from spamboost.tokens.words import stemmer

_STRAY_SHARE = 0.1


class Update(NamedTuple):
    """What happened to one model."""

    path: str
    given: int
    changed: int
    """Messages added, relabelled or forgotten. The rest were known, or came twice."""
    ham: int
    spam: int
    retired: int = 0
    backup: str | None = None
    conflicts: int = 0
    """Messages given with both labels."""


class Choices(NamedTuple):
    """Training options. None keeps what the model has."""

    method: str | None = None
    rounds: int | None = None
    stem: str | None = None

    def settings(self, current: Settings = Settings()) -> Settings:  # noqa: B008
        if self.method not in (None, *METHODS) or (self.rounds or 0) < 0:
            raise SpamboostError(f"the method must be one of {', '.join(METHODS)}, and rounds 0 or more")
        settings = current.changed(*self)
        if settings.stem:
            stemmer(settings.stem)
        return settings


def train(
    examples: Iterable[Example],
    model: str | None,
    choices: Choices,
    replace: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    needs_both_classes: bool = False,
) -> tuple[list[Update], list[Unreadable]]:
    settings = {
        kind: choices.settings(_stored_settings(path, replace)) for kind, path in model_paths(model).items()
    }
    corpora, records, unreadable = read_examples(examples, settings, jobs, progress)
    if not records:
        cause = f"{unreadable[0].source}: {unreadable[0].cause}" if unreadable else "no messages found"
        raise SpamboostError(f"{cause}: name a labelled table, or mail with --spam and --ham")
    plans = []
    for path, given in sorted(_by_model(records, model).items()):  # one order of locks for all trainers
        corpus = corpora[usual_kind(given)]
        # A few stray texts among mail are no reason to replace the SMS model, or to demand more.
        is_main = len(given) >= _STRAY_SHARE * len(records)
        plans.append(_plan(path, given, corpus, replace and is_main, jobs, needs_both_classes and is_main))
    # Fitting takes no lock, so that learners need not wait. No model changes until all are written.
    with ExitStack() as stack:
        drafts = [stack.enter_context(drafting(plan.update.path)) for plan in plans]
        written = [_write(plan, draft, jobs) for plan, draft in zip(plans, drafts, strict=True)]
        updates = []
        for update, plan, draft in zip(written, plans, drafts, strict=True):
            backup = draft.keep_backup() if plan.replace and os.path.exists(update.path) else None
            draft.commit()
            updates.append(update._replace(backup=backup))
    return updates, unreadable


def _stored_settings(path: str, replace: bool) -> Settings:
    try:
        return Settings() if replace else Store.open(path).summary().settings
    except SpamboostError:
        return Settings()  # reported later, if any message is for this model


def _by_model(records: Iterable[Record], model: str | None) -> dict[str, list[Record]]:
    paths = model_paths(model)
    if os.path.realpath(paths["sms"]) == os.path.realpath(paths["mail"]):
        paths["sms"] = paths["mail"]  # a file locked twice would wait for itself
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(paths[kind_of(record.fields)], []).append(record)
    return groups


def _open_if_present(path: str) -> Store | None:
    """An empty file, as mktemp or touch leaves, is a place for a new model."""
    is_empty = os.path.isfile(path) and not os.path.getsize(path)
    return Store.open(path) if exists(path) and not is_empty else None


class _Plan(NamedTuple):
    """A model that is fitted and not yet written."""

    update: Update
    replace: bool
    before: Store | None
    records: list[Record]
    fitted: Fitted


def _plan(
    path: str, given: Sequence[Record], corpus: Corpus, replace: bool, jobs: int | None, needs_both: bool
) -> _Plan:
    before = None if replace else _open_if_present(path)
    held = {record.id: record for record in held_records(before)} if before else {}
    changed = 0
    conflicts = {r.id for r in given if r.is_spam} & {r.id for r in given if not r.is_spam}
    for identity, record in distinct(given).items():
        if identity in conflicts and identity in held:
            continue
        if identity not in held or held[identity].is_spam != record.is_spam:
            changed += 1
            held.pop(identity, None)
        held[identity] = record
    records = within_capacity(held.values())
    if needs_both and len({record.is_spam for record in records}) < 2:
        only, other = ("spam", "ham") if records[0].is_spam else ("ham", "spam")
        raise SpamboostError(f"the corpus has one class only ({only}): add rows labelled {other}")
    update = Update(path, len(given), changed, 0, 0, len(held) - len(records), conflicts=len(conflicts))
    return _Plan(update, replace, before, records, fit_records(records, corpus.settings, jobs, corpus))


def _write(plan: _Plan, draft: Draft, jobs: int | None) -> Update:
    path = plan.update.path
    now = None if plan.replace else _open_if_present(path)
    with Store.editing(draft.path, path) as store:
        store.add_records(plan.records)
        plan.fitted.write(store)
        if now and (meanwhile := corrections.effective(store, _changes_between(plan.before, now))):
            corrections.apply(store, meanwhile, jobs)
        summary = store.summary()
    draft.sync()
    return plan.update._replace(ham=summary.ham, spam=summary.spam)


def _changes_between(before: Store | None, now: Store) -> corrections.Changes:
    old, new = before.labels() if before else {}, now.labels()
    changed = sorted({identity for identity, _ in old.items() ^ new.items()})
    records = {identity: now.record(identity) for identity in changed}
    return {identity: record and record.without_step() for identity, record in records.items()}


def learn(
    examples: Iterable[Example], model: str | None, forget: bool = False, jobs: int | None = None
) -> tuple[list[Update], list[Unreadable]]:
    records, unreadable = as_records(examples, jobs)
    if forget and model is None:
        records = _as_held(records)
    updates = []
    for path, given in _by_model(records, model).items():
        changes = {record.id: None if forget else record for record in given}
        store, changed = _open_if_present(path), 0
        if corrections.effective(store, changes):
            changed = _correct(path, changes, jobs)
            store = Store.open(path)
        elif store is None and model:
            Store.open(path)  # raises the error that names the missing model
        counts = (store.summary().ham, store.summary().spam) if store else (0, 0)
        updates.append(Update(path, len(given), changed, *counts))
    return updates, unreadable


def _as_held(records: list[Record]) -> list[Record]:
    """A table's long row is in the SMS model, though alone it would count as mail; and the reverse."""
    stores = [store for path in model_paths(None).values() if (store := _open_if_present(path))]
    held = (
        [found for store in stores if (found := store.record(record.id))] or [record] for record in records
    )
    return [record for copies in held for record in copies]


def _correct(path: str, changes: corrections.Changes, jobs: int | None) -> int:
    with drafting(path) as draft:
        current = _open_if_present(path)
        changes = corrections.effective(current, changes)
        if changes:
            if current:
                shutil.copyfile(path, draft.path)
            with Store.editing(draft.path, path) as store:
                if not current:
                    corrections.start_empty(store, Settings())
                corrections.apply(store, changes, jobs)
            draft.commit()
    return len(changes)
