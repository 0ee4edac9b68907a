"""Replaces a file in one step, one writer at a time, keeping its owner and mode."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from spamboost.errors import SpamboostError


class Draft:
    """An empty file beside the target. Holding it is the right to replace the target."""

    def __init__(self, target: str) -> None:
        self.target = target
        folder, name = os.path.split(target)
        self.path = os.path.join(folder, f".{name}.draft")
        self.committed = False
        self._file = self._lock()

    def _lock(self) -> int:
        while True:
            file = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            fcntl.flock(file, fcntl.LOCK_EX)
            # The writer that we waited for has renamed or removed the file that we opened.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(file), os.lstat(self.path)):
                    return file
            os.close(file)

    def prepare(self) -> None:
        if os.fstat(self._file).st_nlink > 1:
            raise SpamboostError(f"{self.path} was a link to another file: try again")
        os.ftruncate(self._file, 0)
        if not os.path.exists(self.target):
            os.fchmod(self._file, 0o600)
            return
        old = os.stat(self.target)
        try:
            if not os.access(self.target, os.W_OK):
                raise PermissionError
            os.fchown(self._file, old.st_uid, old.st_gid)
        except PermissionError:
            remedy = "run as its owner, who needs write access and to be in its group"
            raise SpamboostError(f"may not update the model {self.target}: {remedy}") from None
        os.fchmod(self._file, stat.S_IMODE(old.st_mode))

    def keep_backup(self) -> str:
        """Give the target a second name that no earlier backup has."""
        backup, number = f"{self.target}.bak", 1
        while os.path.lexists(backup):
            number += 1
            backup = f"{self.target}.bak{number}"
        with _explained(self.target):
            os.link(self.target, backup)
        return backup

    def sync(self) -> None:
        """The last step that a full disk can refuse."""
        with _explained(self.target):
            os.fsync(self._file)

    def commit(self) -> None:
        self.sync()
        with _explained(self.target):
            os.replace(self.path, self.target)
            self.committed = True
            folder = os.open(os.path.dirname(self.target), os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def close(self) -> None:
        try:
            if not self.committed:
                os.unlink(self.path)
        finally:
            # A forked worker may still share the descriptor, so closing it would not be enough.
            fcntl.flock(self._file, fcntl.LOCK_UN)
            os.close(self._file)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "check its folder's permissions and free space"
        raise SpamboostError(f"cannot write the model {path} ({error.strerror}): {remedy}") from None


@contextmanager
def drafting(path: str) -> Iterator[Draft]:
    """Wait for other writers, then yield a draft. It is discarded unless it is committed."""
    target = os.path.realpath(path)
    with _explained(path):
        os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
        draft = Draft(target)
        try:
            draft.prepare()
            yield draft
        finally:
            draft.close()
