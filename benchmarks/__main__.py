"""Prints the tables of docs/benchmarks.md: python -m benchmarks CORPORA [PART...]."""

import os
import shutil
import sys
from importlib import import_module

from benchmarks.corpora import Corpora

PARTS = ("sms", "original_protocol", "mail", "learning", "speed", "scale", "growth", "server")


def main(source="../shared/corpora", *parts):
    if unknown := set(parts) - set(PARTS):
        raise SystemExit(f"unknown part {unknown.pop()}: choose from {', '.join(PARTS)}")
    if not all(map(shutil.which, ("bogofilter", "spamc", "/usr/bin/time"))):
        raise SystemExit("install the peers first: apt-get install bogofilter-bdb spamc time")
    with Corpora(source) as corpora:
        os.environ["SPAMBOOST_HOME"] = str(corpora.scratch / "home")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        for part in parts or PARTS:
            import_module(f"benchmarks.{part}").report(corpora)


main(*sys.argv[1:])
