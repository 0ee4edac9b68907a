"""The resident server: owns the socket, and keeps its workers running."""

import gc
import os
import signal
import socket
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from spamboost.delivery.worker import ModelWatch, Worker
from spamboost.errors import SpamboostError, describe, warn
from spamboost.verdict.judge import Filter

_BACKLOG = 1024
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}
_SIGNALS = {*_STOP_SIGNALS, signal.SIGCHLD, signal.SIGHUP}


@contextmanager
def unix_listener(path: str, mode: int) -> Iterator[socket.socket]:
    _remove_stale_socket(path)
    with socket.socket(socket.AF_UNIX) as listener:
        umask = os.umask(0o777 & ~mode)
        try:
            listener.bind(path)
        except OSError as error:
            raise SpamboostError(f"cannot listen on {path} ({error}): choose another --socket") from None
        finally:
            os.umask(umask)
        listener.listen(_BACKLOG)
        try:
            yield listener
        finally:
            with suppress(OSError, SpamboostError):
                listener.close()
                _remove_stale_socket(path)  # a successor may be listening there by now


def _remove_stale_socket(path: str) -> None:
    if not os.path.lexists(path):
        return
    if not stat.S_ISSOCK(os.lstat(path).st_mode):
        raise SpamboostError(f"{path} exists and is not a socket: choose another --socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except ConnectionRefusedError:
            os.unlink(path)
            return
        except (TimeoutError, BlockingIOError):
            pass
    raise SpamboostError(f"a server is already listening on {path}: stop it, or choose another --socket")


def tcp_listener(address: str) -> socket.socket:
    """`address` is HOST:PORT. With no host, it is loopback."""
    host, _, port = address.rpartition(":")
    host = host.strip("[]") or "127.0.0.1"
    if not (port.isdecimal() and int(port) < 1 << 16):
        raise SpamboostError(f"cannot listen on {address}: give HOST:PORT, as in 127.0.0.1:783")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, int(port)), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise SpamboostError(f"cannot listen on {address} ({error}): choose another --listen") from None


def serve(listener: socket.socket, judge: Filter, jobs: int, timeout: float, allow_tell: bool) -> None:
    """Run until SIGTERM or SIGINT, and until the requests under way are answered."""
    # Blocked in the workers too, which stop when this process closes the lifeline, or dies.
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    import spamboost.message.html  # noqa: F401  (so that no request waits for it)

    watch = ModelWatch(judge)
    listener.setblocking(False)
    lifeline, held_end = os.pipe()
    gc.freeze()

    def work() -> None:
        os.close(held_end)
        Worker(listener, watch, timeout, allow_tell).run(lifeline)

    workers = {_fork(work) for _ in range(jobs)}
    name = listener.getsockname()
    warn(f"listening on {name if isinstance(name, str) else f'{name[0]}:{name[1]}'} with {jobs} workers")
    while signal.sigwait(_SIGNALS) not in _STOP_SIGNALS:
        for pid in [pid for pid in workers if os.waitpid(pid, os.WNOHANG)[0]]:
            warn("a worker ended: starting another")
            watch.refresh()
            time.sleep(0.2)
            workers = workers - {pid} | {_fork(work)}
    listener.close()
    os.close(held_end)
    for pid in workers:
        os.waitpid(pid, 0)


def _fork(work: Callable[[], None]) -> int:
    if pid := os.fork():
        return pid
    try:
        work()
    except BaseException as error:
        warn(describe(error))
    os._exit(0)
