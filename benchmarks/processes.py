"""Runs and times whole processes."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SPAMBOOST = str(Path(sys.executable).with_name("spamboost"))


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(*command, **options):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, **options).stdout


def evaluate(*arguments):
    """The figures of `spamboost eval`, by method."""
    return json.loads(run(SPAMBOOST, "eval", "--json", *arguments))["methods"]


def timed(*command, stdin=os.devnull, stdout=os.devnull, good=(0,)):
    """Wall time, and the peak memory of the largest process."""
    # A child's peak starts at its parent's size, so a small program must stand between.
    measured = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    with open(stdin, "rb") as source, open(stdout, "wb") as sink:
        start = time.perf_counter()
        done = subprocess.run(measured, stdin=source, stdout=sink, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
    if done.returncode not in good:
        raise RuntimeError(f"{command[:3]} failed: {done.stderr}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1000)


def race(contenders, repeats):
    """Each contender's median cost. They take turns, so that a slow spell falls on all alike."""
    costs = [[contender() for contender in contenders] for _ in range(repeats)]
    return [Cost(*map(statistics.median, zip(*own, strict=True))) for own in zip(*costs, strict=True)]


def latencies(commands, paths):
    """Each command's median milliseconds with one of `paths` as its input."""
    times = [[] for _ in commands]
    for path in paths:
        for own, command in zip(times, commands, strict=True):
            with open(path, "rb") as message:
                start = time.perf_counter()
                subprocess.run([*map(str, command)], stdin=message, stdout=subprocess.DEVNULL)
                own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def table(title, headings, rows):
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
