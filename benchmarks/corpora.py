"""The public corpora, unpacked for one run. docs/benchmarks.md says where each is published."""

import subprocess
import tempfile
from pathlib import Path

MAIL = ("spamassassin", "enron1", "enron2")


class Corpora:
    """`source` holds SMSSpamCollection and, for each other corpus, NAME.tar.xz or a folder NAME."""

    def __init__(self, source):
        self.source = Path(source).resolve()
        self.sms = self.source / "SMSSpamCollection"
        if not self.sms.exists():
            raise SystemExit(f"no corpora in {source}: see docs/benchmarks.md, and set CORPORA")
        self._scratch = tempfile.TemporaryDirectory(prefix="spamboost-")
        self.scratch = Path(self._scratch.name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._scratch.cleanup()

    def folder(self, name, *parts):
        if (self.source / name).is_dir():
            return self.source.joinpath(name, *parts)
        if not (self.scratch / name).exists():
            # Not tarfile: Debian 12's Python lacks its safe mode.
            subprocess.run(["tar", "-xf", self.source / f"{name}.tar.xz", "-C", self.scratch], check=True)
        return self.scratch.joinpath(name, *parts)

    def mail(self, name, half):
        """(label, path) of each message, in the corpus's order."""
        paths = sorted(self.folder(name, half).glob("*/*"), key=lambda path: (path.name, path))
        return [(path.parent.name, path) for path in paths]

    def today_spam(self, half):
        """The even-numbered messages train the starter, and the odd-numbered test it."""
        return sorted(self.folder("today-spam").iterdir())[half == "test" :: 2]
