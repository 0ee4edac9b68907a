"""`spamboost serve` on real mail: spamc's latency, and a long run of many clients with reloads."""

import selectors
import socket
import subprocess
import time
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from benchmarks.mail import contents, trained
from benchmarks.peers import Bogofilter
from benchmarks.processes import SPAMBOOST, Cost, latencies, table

CLIENTS, REQUESTS, STAGES = 50, 100_000, 10


def hammer(address, requests, count):
    """Keep CLIENTS requests open until `count` are answered. Returns how many failed."""
    selector, started, failures = selectors.DefaultSelector(), 0, 0
    while started < count or selector.get_map():
        while started < count and len(selector.get_map()) < CLIENTS:
            client = socket.socket(socket.AF_UNIX)
            client.connect(address)
            client.sendall(next(requests))
            selector.register(client, selectors.EVENT_READ)
            started += 1
        if not (ready := selector.select(timeout=30)):
            raise TimeoutError("the server stopped answering")
        for key, _ in ready:
            failures += not key.fileobj.recv(4096).startswith(b"SPAMD/1.1 0 EX_OK\r\nSpam: ")
            selector.unregister(key.fileobj)
            key.fileobj.close()
    return failures


def check_request(raw):
    return b"CHECK SPAMC/1.5\r\nContent-length: %d\r\n\r\n" % len(raw) + raw


def workers_megabytes(pid, measure):
    """Each worker's VmRSS (its size now) or VmHWM (its peak)."""
    workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    statuses = [Path(f"/proc/{worker}/status").read_text() for worker in workers]
    return [int(status.partition(f"{measure}:")[2].split()[0]) / 1000 for status in statuses]


@contextmanager
def serving(corpora, model):
    """A running server's process id, socket and log."""
    address, log = str(corpora.scratch / "spamd.sock"), corpora.scratch / "serve.log"
    command = [SPAMBOOST, "serve", "--model", model, "--socket", address]
    with open(log, "w") as sink, subprocess.Popen(command, stderr=sink) as server:
        try:
            while "listening" not in log.read_text() and server.poll() is None:
                time.sleep(0.01)
            yield server.pid, address, log
        finally:
            server.terminate()


def serve_once(corpora, model, paths):
    """The cost of starting a server and having it check each of `paths`."""
    start = time.perf_counter()
    with serving(corpora, model) as (pid, address, _):
        if failures := hammer(address, (check_request(path.read_bytes()) for path in paths), len(paths)):
            raise RuntimeError(f"{failures} requests failed")
        return Cost(time.perf_counter() - start, max(workers_megabytes(pid, "VmHWM")))


def rows(corpora):
    train, test = corpora.mail("spamassassin", "train"), corpora.mail("spamassassin", "test")
    model = trained(corpora, "served", contents(train)).path
    with serving(corpora, model) as (pid, address, log):
        peer = Bogofilter(corpora.scratch).train(train).command
        ours, theirs = latencies([["spamc", "-x", "-U", address], [*peer, "-p"]], [p for _, p in test[:500]])
        yield "a message through `spamc`, median", f"{ours:.2f} ms"
        yield "through a `bogofilter -p` process", f"{theirs:.2f} ms"
        requests = cycle([check_request(raw) for _, raw in contents(test)])
        failures, seconds, memory = 0, 0, []
        for label, path in test[:STAGES]:
            learn = [SPAMBOOST, "learn", f"--{label}", "--model", model, path]
            with subprocess.Popen(learn, stdout=subprocess.DEVNULL):
                start = time.perf_counter()
                failures += hammer(address, requests, REQUESTS // STAGES)
                seconds += time.perf_counter() - start
            memory.append(sum(workers_megabytes(pid, "VmRSS")))
        yield f"{REQUESTS:,} CHECKs from {CLIENTS} clients", f"{REQUESTS / seconds:,.0f} a second"
        yield "failures", failures
        yield "reloads, over all workers", log.read_text().count("reloaded")
        yield "workers' memory after each tenth, MB", ", ".join(f"{size:.0f}" for size in memory)


def report(corpora):
    table("The server", ["spamassassin's test half", "result"], rows(corpora))
