"""One server process: many connections at once, and no waiting for a slow one."""

import os
import resource
import selectors
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field

from spamboost.delivery import spamd
from spamboost.delivery.marking import MAX_MESSAGE
from spamboost.delivery.spamd import RefusedError, Request
from spamboost.errors import SpamboostError, describe, warn
from spamboost.model.locations import model_paths
from spamboost.verdict.judge import Filter

MAX_CONNECTIONS = 500
MAX_BUFFERED = 4 * MAX_MESSAGE
MAX_LEARNERS = 16
MAX_GROWTH = 10
_BLOCK = 1 << 18
_TICK = 0.25


class ModelWatch:
    """Reloads a filter's models when their files change."""

    def __init__(self, judge: Filter) -> None:
        self.judge = judge
        self._kinds = {path: kind for kind, path in model_paths(judge.path).items()}
        self._seen = {path: _signature(path) for path in self._kinds}
        for kind in self._kinds.values():
            judge.reload(kind)

    def refresh(self) -> None:
        for path, kind in self._kinds.items():
            if (signature := _signature(path)) != self._seen[path]:
                self._seen[path] = signature
                try:
                    self.judge.reload(kind)
                    warn(f"reloaded {path}")
                except SpamboostError as error:
                    warn(f"keeping the last good model: {error}")


def _signature(path: str) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


@dataclass(eq=False, slots=True)
class _Client:
    socket: socket.socket
    deadline: float
    received: bytearray = field(default_factory=bytearray)
    reply: memoryview | None = None
    refused: bool = False


class Worker:
    def __init__(self, listener: socket.socket, watch: ModelWatch, timeout: float, allow_tell: bool) -> None:
        self._listener, self._watch = listener, watch
        self._timeout, self._allow_tell = timeout, allow_tell
        self._selector = selectors.DefaultSelector()
        self._clients: dict[socket.socket, _Client] = {}
        self._learners: set[int] = set()

    def run(self, lifeline: int) -> None:
        """Serve until `lifeline` closes, then finish the requests under way."""
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._selector.register(lifeline, selectors.EVENT_READ)
        listening, most_memory = True, MAX_GROWTH * _peak_memory()
        while listening or self._clients or self._learners:
            for key, _ in self._selector.select(_TICK):
                if key.data:
                    self._serve(key.data)
                elif key.fileobj == lifeline:
                    listening = False
                    while self._accept():
                        pass
                    self._selector.unregister(lifeline)
                    self._selector.unregister(self._listener)
                    self._listener.close()
                elif listening:
                    self._accept()
            self._enforce_limits()
            # lxml keeps every tag name that it has seen, so a fresh worker takes over at an idle moment.
            if not (self._clients or self._learners) and _peak_memory() > most_memory:
                return

    def _accept(self) -> bool:
        try:
            connection, _ = self._listener.accept()
        except OSError:
            return False  # another worker was quicker
        connection.setblocking(False)
        client = self._clients[connection] = _Client(connection, time.monotonic() + self._timeout)
        self._selector.register(connection, selectors.EVENT_READ, client)
        self._serve(client)
        return True

    def _enforce_limits(self) -> None:
        now = time.monotonic()
        while self._clients:
            oldest = next(iter(self._clients.values()))
            if oldest.deadline < now:
                self._evict(oldest, "timeout")
            elif len(self._clients) > MAX_CONNECTIONS:
                self._evict(oldest, "too many connections")
            else:
                break
        self._learners = {pid for pid in self._learners if not os.waitpid(pid, os.WNOHANG)[0]}

    def _limit_memory(self) -> None:
        held = {c: len(c.received) + len(c.reply or b"") for c in self._clients.values()}
        if sum(held.values()) > MAX_BUFFERED:
            self._evict(max(held, key=held.__getitem__), "too much mail at once")

    def _serve(self, client: _Client) -> None:
        if client.socket not in self._clients:
            return
        try:
            if client.reply is None:
                self._read(client)
            if client.reply is not None:
                client.reply = client.reply[client.socket.send(client.reply) :]
                if client.reply:
                    self._selector.modify(client.socket, selectors.EVENT_WRITE, client)
                else:
                    self._close(client)
        except BlockingIOError:
            return
        except OSError as error:
            warn(f"client gone: {describe(error)}")
            self._close(client)

    def _read(self, client: _Client) -> None:
        data = client.socket.recv(_BLOCK)
        if client.refused or not (data or client.received):
            if not data:
                self._close(client)
            return
        client.received += data
        try:
            request = spamd.parse_request(client.received, ended=not data)
            if request and request.verb == "TELL":
                self._learn_aside(client, request)
            elif request:
                client.received.clear()
                self._watch.refresh()
                client.reply = memoryview(self._answer(request))
            elif len(client.received) > _BLOCK:
                self._limit_memory()
        except RefusedError as refusal:
            # Reading on lets the client see the error; closing now would reset the connection.
            self._refuse(client, refusal)

    def _answer(self, request: Request) -> bytes:
        started = time.perf_counter()
        try:
            reply, note = spamd.answer(request, self._watch.judge)
        except RefusedError:
            raise
        except BaseException as error:  # a panic in the MIME parser's Rust is no Exception
            # A bug's own words may quote the message.
            cause = error if isinstance(error, SpamboostError) else type(error).__name__
            warn(f"{request.verb} failed: {cause}")
            raise RefusedError(os.EX_SOFTWARE, "failed: see the server's log") from None
        if note:
            milliseconds = 1000 * (time.perf_counter() - started)
            warn(f"{request.verb} {note} bytes={len(request.message)} ms={milliseconds:.1f}")
        return reply

    def _learn_aside(self, client: _Client, request: Request) -> None:
        """Learning waits for the disk and for other learners, so a child process does it."""
        if not self._allow_tell:
            raise RefusedError(os.EX_UNAVAILABLE, "TELL is off: start the server with --allow-tell")
        if len(self._learners) >= MAX_LEARNERS:
            raise RefusedError(os.EX_TEMPFAIL, "too many learners")
        if pid := os.fork():
            self._learners.add(pid)
            self._close(client)
            return
        try:
            for other in (self._listener, *self._clients):
                if other is not client.socket:
                    other.close()
            client.socket.settimeout(self._timeout)
            client.socket.sendall(self._answer(request))
        except RefusedError as refusal:
            self._refuse(client, refusal)
        finally:
            os._exit(0)

    def _refuse(self, client: _Client, refusal: RefusedError) -> None:
        warn(f"refused: {refusal}")
        client.refused = True
        client.received = bytearray()
        with suppress(OSError):
            client.socket.send(refusal.reply)
            client.socket.shutdown(socket.SHUT_WR)

    def _evict(self, client: _Client, reason: str) -> None:
        if client.reply is None and not client.refused:
            self._refuse(client, RefusedError(os.EX_TEMPFAIL, reason))
        self._close(client)

    def _close(self, client: _Client) -> None:
        if self._clients.pop(client.socket, None):
            self._selector.unregister(client.socket)
            client.socket.close()
