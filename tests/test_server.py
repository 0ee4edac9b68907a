import asyncio
import os
import re
import signal
import socket
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import aiospamc
import pytest

from spamboost.delivery.spamd import MAX_MESSAGE
from spamboost.delivery.worker import MAX_CONNECTIONS
from tests.support import HAM, SPAM, SPAMBOOST, blocks, error_of, mail, needs, procmail, run, without_verdicts


class Server:
    def __init__(self, *options):
        self.log = Path(f"{time.monotonic_ns()}.log").absolute()
        with open(self.log, "w") as log:
            self.process = subprocess.Popen([SPAMBOOST, "serve", *map(str, options)], stderr=log)
        while not (ready := re.search(r"listening on (\S+) with", self.log.read_text())):
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.02)
        self.address = ready[1]
        self.port = int(ready[1].partition(":")[2] or 0)

    def connect(self):
        client = socket.socket(socket.AF_INET if self.port else socket.AF_UNIX)
        client.connect(("127.0.0.1", self.port) if self.port else self.address)
        client.settimeout(20)
        return client

    def send(self, data):
        with self.connect() as client:
            client.sendall(data)
            client.shutdown(socket.SHUT_WR)
            return client.makefile("rb").read()

    def ask(self, verb, message, *headers):
        return self.send(request(verb, message, *headers))

    def spamc(self, *options, message=b""):
        done = subprocess.run(["spamc", "-U", self.address, *options], input=message, capture_output=True)
        return done.returncode, done.stdout


def request(verb, message, *headers):
    return (
        "\r\n".join([f"{verb} SPAMC/1.5", *headers, f"Content-length: {len(message)}", "", ""]).encode()
        + message
    )


@pytest.fixture
def serve():
    servers = []

    def start(*options):
        servers.append(Server(*options))
        return servers[-1]

    yield start
    for server in servers:
        server.process.terminate()
        server.process.wait(40)


@pytest.fixture
def server(serve):
    return serve("--socket", "s", "--jobs", 2)


@needs("spamc")
def test_spamc(server):
    assert server.spamc("-K") == (0, b"SPAMD/1.5 0\n")
    for message, is_spam in ((SPAM, 1), (HAM, 0)):
        marked = run("filter", input=message).stdout
        score = re.search(rb"score=(\S+)", marked)[1]
        assert server.spamc("-c", message=message) == (is_spam, score + b"/5.0\n")
        assert server.spamc(message=message) == server.spamc("--headers", message=message) == (0, marked)
        assert server.spamc("-E", message=message) == (is_spam, marked)
        assert server.spamc("-y", message=message)[1] == (b"SPAMBOOST_SPAM" if is_spam else b"SPAMBOOST_HAM")
        assert b"probability" in server.spamc("-R", message=message)[1]
        assert (b"probability" in server.spamc("-r", message=message)[1]) == is_spam


@needs("spamc")
@pytest.mark.parametrize("options", [[], ["--headers"]])
def test_no_reply_makes_spamc_lose_mail(server, options):
    for message in (
        b"Subject: a\n\r\nfirst\n\nsecond\n",
        b"\nfirst\n\nsecond",
        b"bare",
        b"A: b\r\n\r\n\xff\0",
    ):
        assert without_verdicts(server.spamc(*options, message=message)[1]) == message


@needs("spamc")
def test_tell(serve, home):
    assert serve("--socket", "closed").spamc("-L", "spam", message=HAM)[0] != 0
    assert not list(home.rglob("*.db"))
    server = serve("--socket", "open", "--allow-tell")
    assert b"successfully" in server.spamc("-L", "spam", message=HAM)[1]
    assert b"already" in server.spamc("-L", "spam", message=HAM)[1]
    assert server.spamc("-c", message=HAM)[0] == 1
    assert b"successfully" in server.spamc("-L", "forget", message=HAM)[1]
    assert server.spamc("-c", message=HAM)[0] == 0


@needs("spamc", "procmail")
def test_procmail_through_spamc(serve, home):
    (recipe,) = blocks("docs/server.md", "procmail")
    server = serve()
    assert os.stat(server.address).st_mode & 0o777 == 0o600
    procmail(home, recipe, SPAM)
    server.process.terminate()
    server.process.wait()
    (unjudged,), (junk,) = procmail(home, recipe, SPAM)
    assert unjudged.rstrip() == without_verdicts(junk).rstrip() == SPAM.rstrip()


def test_aiospamc(serve):
    where = {"host": "127.0.0.1", "port": serve("--listen", ":0", "--allow-tell").port}

    async def talk():
        assert (await aiospamc.ping(**where)).message == "PONG"
        for verb in ("check", "headers", "symbols", "report", "report_if_spam"):
            assert (await getattr(aiospamc, verb)(SPAM, **where)).headers.spam.value is True
        assert (await aiospamc.process(HAM, compress=True, **where)).body == run("filter", input=HAM).stdout
        assert (await aiospamc.tell(HAM, "ham", set_action="local", **where)).headers.did_set.local

    asyncio.run(talk())


@needs("exim4")
def test_exim(serve):
    if b"Content_Scanning" not in subprocess.run(["exim4", "-bV"], capture_output=True).stdout:
        pytest.skip("this Exim cannot call a spam filter: install exim4-daemon-heavy")
    main, acl = blocks("docs/server.md", "exim")
    main = main.replace("783", str(serve("--listen", "127.0.0.1:0").port))
    Path("exim.conf").write_text(
        f"{main}spool_directory = {os.getcwd()}/spool\nprimary_hostname = mx.example\nkeep_environment =\n"
        f"exim_user = {os.getuid()}\nexim_group = {os.getgid()}\n"
        f"acl_smtp_rcpt = accept\nacl_smtp_data = data\nbegin acl\ndata:\n{acl}"
        "  logwrite = FLAGGED $spam_score\naccept\n"
    )
    for message in (SPAM, HAM):
        session = (
            b"HELO a\nMAIL FROM:<a@example.com>\nRCPT TO:<b@example.org>\nDATA\n" + message + b".\nQUIT\n"
        )
        command = ["exim4", "-C", os.path.abspath("exim.conf"), "-bh", "127.0.0.1"]
        done = subprocess.run(command, input=session.replace(b"\n", b"\r\n"), capture_output=True, timeout=60)
        assert b"250 OK id=" in done.stdout and b"defer" not in done.stderr.replace(b"defer_ok", b"")
        assert bool(re.search(rb"LOG:.* FLAGGED \d", done.stderr)) == (message == SPAM)


def test_old_clients_and_requests_without_a_length(server):
    assert server.send(b"REPORT SPAMC/1.2\r\n\r\n" + SPAM).split(b"\r\n")[1].startswith(b"Spam: True ; ")
    assert server.send(b"HEADERS SPAMC/1.4\r\nUser: ../../x\r\n\r\n" + HAM).endswith(b"model-written\n\n")
    assert server.send(b"SKIP SPAMC/1.5\r\n\r\n") == b""


def test_reports_stay_text_and_logs_hold_no_content(server):
    message = mail("café\r\nX-Evil: 1 \x1b", subject="=?utf-8?q?secretword=0D=0AX-Evil:_1?=")
    run("learn", "--spam", input=message)
    _, *clues = server.ask("REPORT", message).partition(b"\r\n\r\n")[2].decode("ascii").splitlines()
    assert "secretword" in "".join(clues) and all(line[0] == " " and line.isprintable() for line in clues)
    assert "REPORT spam" in server.log.read_text() and "secretword" not in server.log.read_text()


def test_bad_requests_get_one_error_line(server):
    for data, code in [
        (b"GET / HTTP/1.1\r\n\r\n", 76),
        (b"x" * 100_000, 76),
        (b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n", 76),
        (b"CHECK SPAMC/1.5\r\nContent-length: -1\r\n\r\n", 76),
        (request("PROCESS", HAM)[:-9], 76),
        (request("PROCESS", HAM) + b"more", 76),
        (request("PROCESS", zlib.compress(HAM)[:-9], "Compress: zlib"), 76),
        (request("CHECK", zlib.compress(bytes(MAX_MESSAGE + 1), 1), "Compress: zlib"), 65),
        (b"CHECK SPAMC/1.5\r\nContent-length: 99999999999\r\n\r\n", 65),
        (request("TELL", HAM, "Message-class: spam", "Set: local"), 69),
    ]:
        assert re.fullmatch(rb"SPAMD/1.0 %d [^\r\n]+\r\n" % code, server.send(data)), data[:60]


def test_silent_and_vanishing_clients_delay_no_one(serve):
    server = serve("--socket", "s", "--jobs", 1, "--timeout", 3)
    with server.connect() as vanishing:
        vanishing.sendall(request("PROCESS", HAM * 5000))
    silent = [server.connect() for _ in range(MAX_CONNECTIONS + 10)]
    assert b"Spam: True" in server.ask("CHECK", SPAM)
    assert silent[0].recv(99) == b"SPAMD/1.0 75 too many connections\r\n"
    assert silent[-1].recv(99) == b"SPAMD/1.0 75 timeout\r\n"
    for client in silent:
        client.close()


def test_reloads_drop_nothing_and_a_damaged_model_is_ignored(serve, model):
    server = serve("--socket", "s", "--model", model, "--jobs", 2)
    with ThreadPoolExecutor(4) as pool:
        learning = pool.submit(run, "learn", "--spam", "--model", model, input=HAM)
        while not learning.done():
            assert all(b"EX_OK" in reply for reply in pool.map(server.ask, ["CHECK"] * 9, [HAM] * 9))
    assert b"Spam: True" in server.ask("CHECK", HAM)
    model.write_bytes(b"damaged")
    assert all(b"Spam: True" in server.ask(verb, HAM) for verb in ["CHECK", "REPORT"] * 10)
    assert "keeping the last good model" in server.log.read_text()


def test_sigterm_finishes_the_requests_under_way(server):
    with server.connect() as client:
        client.sendall(request("CHECK", SPAM)[:50])
        server.process.terminate()
        time.sleep(0.3)
        client.sendall(request("CHECK", SPAM)[50:])
        assert b"Spam: True" in client.recv(999)
    assert server.process.wait(20) == 0 and not os.path.exists("s")


def test_a_dead_worker_is_replaced(serve):
    server = serve("--socket", "s", "--jobs", 1)
    pid = server.process.pid
    os.kill(int(Path(f"/proc/{pid}/task/{pid}/children").read_text()), signal.SIGKILL)
    assert b"Spam: True" in server.ask("CHECK", SPAM)


def test_a_worker_that_has_grown_makes_way(serve):
    server = serve("--socket", "s", "--jobs", 1)
    for number in range(5000):
        page = "".join(f"<br a{number}-{name}-{'x' * 80}>" for name in range(1200))
        assert b"EX_OK" in server.ask("CHECK", mail(page, "Content-Type: text/html"))
        if number % 50 == 0 and "starting another" in server.log.read_text():
            return
    pytest.fail("the worker kept growing")


def test_a_stale_socket_is_replaced_but_not_a_live_one_or_a_file(serve):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind("s")
    server = serve("--socket", "s")
    assert "already listening" in error_of("serve", "--socket", "s")
    assert b"PONG" in server.ask("PING", b"")
    assert "not a socket" in error_of("serve", "--socket", server.log)
