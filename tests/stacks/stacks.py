"""Samples the programs of this folder, and reads their stacks."""

from collections import Counter
from pathlib import Path

from conftest import BUILD, load
from profiles import MS, perfscope

HERE = Path(__file__).resolve().parent
FOLDER = BUILD / "tests/stacks"
SAMPLED = FOLDER / "sampled"
DISTURBED = FOLDER / "disturbed"
PLUGIN = BUILD / "plugins/stacks/libperfscope_stacks.so"
NO_PERF_EVENTS = DISTURBED, "forbids_perf_events"


def record(*command, output="run.json", **keywords):
    assert perfscope("run", "-o", output, "--", *command, **keywords).stderr == ""
    return load(output)


def stacks(path="run.json"):
    """The milliseconds of each folded stack."""
    found = Counter()
    for line in perfscope("report", path, "--format", "folded").stdout.splitlines():
        stack, _, time = line.rpartition(" ")
        found[tuple(stack.split(";"))] += int(time) / MS
    return found


def time_in(found, *names):
    """Of the stacks that hold these names, in this order."""

    def holds(stack):
        rest = iter(stack)
        return all(name in rest for name in names)

    return sum(time for stack, time in found.items() if holds(stack))


def place_of(comment, file="sampled.cpp"):
    lines = (HERE / file).read_text().splitlines()
    [number] = [i for i, line in enumerate(lines, 1) if comment in line]
    return f"{file}:{number}"
