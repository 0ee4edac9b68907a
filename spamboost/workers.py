"""Spreads a stream of work over processes, in order and in flat memory."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH_BYTES = 2_000_000
# Counted for each item, so that a batch of short texts takes about as long as one of mail.
_ITEM_BYTES = 1500

_work: Callable[[Any], Any]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item) + _ITEM_BYTES
        if total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    jobs: int | None,
    prepare: Callable[[], object] = lambda: None,
) -> Iterator[Result]:
    """`map`, on `jobs` processes (None: one a core) once there are enough items to pay for them.

    `prepare` runs first if there are that many, even on one core. Workers are forked, so they share
    what it loaded; joblib's would each start Python and load it again.
    """
    jobs = jobs or core_count()
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) == 2:
        prepare()
    if len(first) < 2 or jobs == 1:
        yield from map(work, chain(first, items))
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    pool = ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (work,))
    try:
        running: deque[Future[Result]] = deque()
        for item in chain(first, items):
            running.append(pool.submit(_run, item))
            if len(running) > 3 * jobs:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any]) -> None:
    from threading import Thread

    global _work
    _work = work
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """An orphan would hold the parent's pipes and the model's lock for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
