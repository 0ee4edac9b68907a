"""Messages from files, mbox files, Maildirs and folders."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from spamboost.message.raw import ENVELOPE, MAX_READ

SEPARATOR = rb"\n(?=%s)" % ENVELOPE
_BLOCK = 1 << 20
_FIRST_READ = 1 << 16
_USUAL_SIZE = 3000  # of a file that cannot be an mbox, and so is not worth measuring
_LONGEST_ENVELOPE = 500
_BEFORE_MBOX = b"\xef\xbb\xbf\r\n"
_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04", b"\xfd7zXZ", b"BZh91AY", b"\x28\xb5\x2f\xfd", b"SQLite format 3\0")
_NEEDS_A_LOOK = (*_ARCHIVES, b"From ", b"\xef", b"\r", b"\n")
# Thunderbird leaves a moved or deleted message in its mbox, so marked, until that is compacted.
_EXPUNGED = re.compile(rb"\nX-Mozilla-Status: \w{3}[89a-f]\b")
_BOOKKEEPING = re.compile(
    r"\.|dovecot(?:\.(?:index|list|mailbox)|-(?:uid|keywords|acl))|cyrus\.(?:index|cache|header)|courierimap"
    r"|(?:maildirfolder|subscriptions|Thumbs\.db|.*\.msf)$"
)


class Mail(NamedTuple):
    source: str
    raw: bytes


class Unreadable(NamedTuple):
    source: str
    cause: str


class File(NamedTuple):
    """A file left for a worker to read: its name is cheaper to send than its content."""

    source: str
    size: int
    may_be_mbox: bool


Entry = Mail | Unreadable | File


def unreadable(path: str, error: OSError) -> Unreadable:
    return Unreadable(path, error.strerror or "unreadable")


def size_of(entry: Entry) -> int:
    return entry.size if isinstance(entry, File) else len(entry[1])


def entries(path: str) -> Iterator[Entry]:
    """What is at `path`, in a stable order. Pass each entry to `read`."""
    if os.path.isdir(path):
        return _folder(path, frozenset())
    return _file(path, in_folder=False)


def read(some: Iterable[Entry]) -> Iterator[Mail | Unreadable]:
    for entry in some:
        if isinstance(entry, File):
            yield from _messages(entry.source, entry.may_be_mbox, is_regular=True)
        else:
            yield entry


def _folder(path: str, parents: frozenset[str], in_maildir: bool = False) -> Iterator[Entry]:
    try:
        with os.scandir(path) as listing:
            children = sorted([(child.name, child.is_dir(), child.is_file()) for child in listing])
    except OSError as error:
        yield unreadable(path, error)
        return
    folders = {name for name, is_folder, _ in children if is_folder}
    is_maildir = {"cur", "new"} <= folders or {"cur", "tmp"} <= folders or folders == {"new", "tmp"}
    if is_maildir:
        # Not its subfolders: .Junk is inside the inbox.
        children = [child for child in children if child[0] in ("cur", "new")]
    parents |= {os.path.realpath(path)}
    prefix = os.path.join(path, "")
    for name, is_folder, is_file in children:
        if _BOOKKEEPING.match(name):
            continue
        if is_file and (in_maildir or name.endswith(".eml")):
            yield File(prefix + name, _USUAL_SIZE, False)
        elif not is_folder:
            yield from _file(prefix + name, in_folder=True)
        elif os.path.realpath(prefix + name) not in parents:
            yield from _folder(prefix + name, parents, is_maildir)


def _file(path: str, in_folder: bool) -> Iterator[Entry]:
    may_be_mbox = not path.endswith(".eml")
    try:
        status = os.stat(path)
    except OSError as error:
        yield unreadable(path, error)
        return
    is_regular = stat.S_ISREG(status.st_mode)
    if is_regular and status.st_size < _BLOCK:
        yield File(path, status.st_size, may_be_mbox)
    elif is_regular or not in_folder:
        yield from _messages(path, may_be_mbox, is_regular)
    else:
        yield Unreadable(path, "not a regular file")


def _messages(path: str, may_be_mbox: bool, is_regular: bool) -> Iterator[Mail | Unreadable]:
    """Most files take one read, and a file object costs more than that."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            head = os.read(descriptor, _FIRST_READ)
            is_whole = is_regular and len(head) < _FIRST_READ
            if is_whole and not head.startswith(_NEEDS_A_LOOK if may_be_mbox else _ARCHIVES):
                yield Mail(path, head)
                return
            with open(descriptor, "rb", closefd=False) as file:
                head += file.read(_BLOCK)
                if head.startswith(_ARCHIVES):
                    yield Unreadable(path, "an archive or database, not a message: unpack or export it")
                elif may_be_mbox and head.startswith(b"From ") and b"\rFrom " in head and b"\n" not in head:
                    yield Unreadable(path, "an mbox with CR line ends: convert them to LF")
                elif may_be_mbox and head.lstrip(_BEFORE_MBOX).startswith(b"From "):
                    yield from _numbered(path, _split_mbox(head, file))
                else:
                    yield Mail(path, head + file.read(MAX_READ))
        finally:
            os.close(descriptor)
    except OSError as error:
        yield unreadable(path, error)


def _split_mbox(buffer: bytes, file: BinaryIO) -> Iterator[bytes]:
    separator = re.compile(SEPARATOR)
    message = bytearray()
    buffer = buffer.lstrip(_BEFORE_MBOX)
    while buffer:
        block = file.read(_BLOCK)
        # A separator near the end may be cut in two, so that part waits for the next block.
        settled = max(len(buffer) - _LONGEST_ENVELOPE, 0) if block else len(buffer)
        start = 0
        for found in separator.finditer(buffer):
            if found.start() >= settled:
                break
            yield bytes(message) + buffer[start : found.end()]
            message.clear()
            start = found.end()
        if len(message) < MAX_READ:
            message += buffer[start:settled]
        buffer = buffer[settled:] + block
    yield bytes(message)


def _numbered(path: str, messages: Iterator[bytes]) -> Iterator[Mail]:
    """Name each message `path:number`, or just `path` if it is alone."""
    first = list(islice(messages, 2))
    for number, message in enumerate(chain(first, messages), 1):
        if not _EXPUNGED.search(message, 0, _LONGEST_ENVELOPE):
            yield Mail(f"{path}:{number}" if len(first) > 1 else path, message)
