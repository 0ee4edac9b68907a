"""What ten times the input costs. The sizes take turns, since a machine's speed drifts."""

from benchmarks.processes import race, table
from benchmarks.scale import bulk_jobs, judges


def rows(corpora):
    models = judges(corpora)
    small, large = (bulk_jobs(corpora, count, *models) for count in (10_000, 100_000))
    for name in small:
        little, much = race([small[name], large[name]], 3)
        yield name, f"{much.seconds / little.seconds:.1f}"


def report(corpora):
    table("Ten times the input", ["from 10,000 to 100,000 messages", "times as long"], rows(corpora))
