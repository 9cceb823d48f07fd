"""Compares `perfscope run` with perf and gperftools. Usage: stacks.py PERFSCOPE ROUNDS PROGRAM...

The tools take turns, all at 500 samples a second. Times are the medians over the rounds of what
each added to the plain run of the same round. Shares are from the last round.
"""

import csv
import io
import re
import resource
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def timed(command: list[str]) -> tuple[float, float]:
    """Elapsed and CPU seconds."""

    def cpu_time() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, cpu_before = perf_counter(), cpu_time()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return perf_counter() - start, cpu_time() - cpu_before


def compare_shares(perfscope: str, profile: str, recording: str) -> None:
    flat = output(perfscope, "report", profile, "--flat", "--format", "csv")
    ours = {
        r["name"]: int(r["self_ns"])
        for r in csv.DictReader(io.StringIO(flat))
        if r["kind"] == "function"
    }
    report = output(
        "perf",
        "report",
        "-i",
        recording,
        "--stdio",
        "--no-children",
        "-g",
        "none",
        "--sort",
        "symbol",
    )
    theirs = re.findall(r"([\d.]+)%\s+\[\.\] (?:\(anonymous namespace\)::)?(\S+)", report)
    computing = sum(float(share) for share, _ in theirs)
    print(f"{'share of computing':52}  perf  perfscope")
    for share, name in theirs[:5]:
        own = 100 * ours.get(name, 0) / sum(ours.values())
        print(f"{name[:50]:50}{100 * float(share) / computing:8.1f}{own:11.1f}")
    lines = output(perfscope, "report", profile, "--format", "folded").splitlines()
    broken = sum(int(line.split()[-1]) for line in lines if "(unknown callers)" in line)
    print(f"unwound to the start: {100 - 100 * broken / sum(ours.values()):.1f}%")


def main(perfscope: str, rounds: str, *program: str) -> None:
    with TemporaryDirectory() as folder:
        ours, perfs, googles = (
            f"{folder}/{name}" for name in ("run.json", "perf.data", "cpu.prof")
        )
        preload = [
            f"LD_PRELOAD={find_library('profiler')}",
            f"CPUPROFILE={googles}",
            "CPUPROFILE_FREQUENCY=500",
        ]
        tools = {  # How each records, how it then reports, and its file.
            "perfscope": ([perfscope, "run", "-o", ours, "-o", "stderr", "--"], ["true"], ours),
            "perf": (
                ["perf", "record", "--call-graph", "dwarf", "-F", "500", "-o", perfs],
                ["perf", "report", "--stdio", "-i", perfs],
                perfs,
            ),
            "gperftools": (
                ["env", *preload],
                ["google-pprof", "--text", program[0], googles],
                googles,
            ),
        }
        added: dict[str, list[tuple[float, float]]] = {name: [] for name in tools}
        for _ in range(int(rounds)):
            for name, (record, report, _) in tools.items():
                plain, plain_cpu = timed(list(program))
                elapsed, cpu = timed([*record, *program])
                added[name].append((cpu / plain_cpu - 1, elapsed + timed(report)[0] - plain))
        print(f"a run of {plain:.1f} s   added CPU  added until the report        file")
        for name, figures in added.items():
            cpu, wait = map(median, zip(*figures, strict=True))
            size = Path(tools[name][2]).stat().st_size / 1e3
            print(f"{name:18}{cpu:10.1%}{wait:22.2f} s{size:9.0f} kB")
        compare_shares(perfscope, ours, perfs)


if __name__ == "__main__":
    main(*sys.argv[1:])
