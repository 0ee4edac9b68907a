"""The "move to Junk to learn" recipe of the docs, on a real Dovecot on loopback."""

import grp
import imaplib
import os
import pwd
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support import HAM, SPAMBOOST, blocks, needs, run_json

PAGE = "docs/mail-setup.md"
# Dovecot will not serve mail as root, so root becomes nobody in a user namespace.
UID, GID = (65534, 65534) if os.getuid() == 0 else (os.getuid(), os.getgid())
AS_USER = ["unshare", f"--map-user={UID}", f"--map-group={GID}"] * (os.getuid() == 0)
SERVER = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl = no
first_valid_uid = 1
default_internal_user = {user}
default_login_user = {user}
default_internal_group = {group}
mail_location = maildir:~/Maildir
passdb {{
  driver = static
  args = password=secret
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={home}
}}
service anvil {{
  chroot =
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
}}
"""


@pytest.fixture
def imap(home):
    if subprocess.run([*AS_USER, "true"]).returncode:
        pytest.skip("root cannot make a user namespace here")
    with tempfile.TemporaryDirectory() as name:  # short enough for Dovecot's sockets
        folder = Path(name)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        for script, text in zip(("spam", "ham"), blocks(PAGE, "sieve"), strict=True):
            (folder / f"{script}.sieve").write_text(text)
        (folder / "spamboost-learn").write_text(
            blocks(PAGE, "script")[0].replace("/usr/local/bin/spamboost", SPAMBOOST)
        )
        (folder / "spamboost-learn").chmod(0o755)
        user, group = pwd.getpwuid(UID).pw_name, grp.getgrgid(GID).gr_name
        server = SERVER.format(folder=folder, user=user, group=group, uid=UID, gid=GID, home=home, port=port)
        (folder / "conf").write_text(server + blocks(PAGE, "dovecot")[0].replace("/etc/dovecot/sieve", name))
        with subprocess.Popen([*AS_USER, "dovecot", "-F", "-c", folder / "conf"]) as dovecot:
            try:
                while not (folder / "log").exists() and dovecot.poll() is None:
                    time.sleep(0.05)
                with imaplib.IMAP4("127.0.0.1", port, timeout=30) as client:
                    client.login("ann", "secret")
                    yield client
            finally:
                dovecot.terminate()
                print((folder / "log").read_text())


@needs("dovecot", "sievec")
def test_moving_a_message_teaches_the_model(imap):
    def move(source, target):
        imap.select(source)
        assert imap.uid("MOVE", "1:*", target)[0] == "OK"
        own = run_json("info")[0]["models"][0]
        return own["ham"], own["spam"], run_json("classify", input=HAM)[0]["verdict"]

    for folder in ("Junk", "Trash"):
        imap.create(folder)
    imap.append("INBOX", None, None, b"X-Spam-Status: No\n" + HAM)
    assert move("INBOX", "Junk") == (0, 1, "spam")
    assert move("Junk", "INBOX") == (1, 0, "ham")
    assert move("INBOX", "Junk") == move("Junk", "Trash") == (0, 1, "spam")
