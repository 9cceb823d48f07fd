"""Compares `perfscope roofline` with likwid-bench. Usage: roofline.py PERFSCOPE [ROUNDS]

The two take turns, and each roof keeps its best. likwid-bench gets runs about as short as
perfscope's windows, so that a busy machine disturbs both alike, and the better of its kernels.
"""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import sleep

RUN_SECONDS = 0.004
RUNS_A_ROUND = 4
WIDTHS = {"scalar": "", "128-bit": "_sse", "256-bit": "_avx_fma", "512-bit": "_avx512_fma"}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def array_bytes(threads):
    """For all threads together: a third of each cache, and six times the last for memory."""
    sizes = {}
    for cache in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")):
        if (cache / "type").read_text().strip() != "Instruction":
            sharers = int((cache / "shared_cpu_map").read_text().replace(",", ""), 16).bit_count()
            size = 1024 * int((cache / "size").read_text().strip("K\n")) * max(1, threads / sharers)
            sizes["L" + (cache / "level").read_text().strip()] = size / 3
    return sizes | {"memory": max(6 * size, 2**28)}


def kernels_for(roof, widest):
    if roof["resource"].endswith("bytes"):
        return ["load" + widest.removesuffix("_fma"), "daxpy" + widest]
    width, precision = roof["name"].split()
    return ["peakflops" + ("_sp" if precision == "single" else "") + WIDTHS[width]]


def likwid(kernel, size, threads, iterations, delay):
    sleep(delay)
    text = output(
        "likwid-bench",
        "-t",
        kernel,
        "-w",
        f"N:{size // 1000:.0f}kB:{threads}",
        "-i",
        f"{iterations}",
    )
    unit = "MFlops/s" if kernel.startswith("peakflops") else "MByte/s"
    seconds, rate = (float(re.search(rf"{key}:\s+(\S+)", text)[1]) for key in ("Time", unit))
    return rate * 1e6, seconds


def best_of_likwid(kernel, size, threads, iterations):
    """It sleeps for a second before it measures, so staggered runs do not meet."""
    gap = 0.25
    with ThreadPoolExecutor(RUNS_A_ROUND) as pool:
        runs = pool.map(
            lambda i: likwid(kernel, size, threads, iterations, gap * i), range(RUNS_A_ROUND)
        )
    return max(runs)


def main(perfscope, rounds="3"):
    ours, theirs, iterations = {}, {}, {}
    for _ in range(int(rounds)):
        machine = json.loads(output(perfscope, "roofline", "--format", "json"))
        widest = [
            WIDTHS[r["name"].split()[0]] for r in machine["roofs"] if "flops" in r["resource"]
        ]
        for threads, rate in {1: "one_thread", machine["threads"]: "all_threads"}.items():
            sizes = array_bytes(threads)
            for roof in machine["roofs"]:
                key = roof["name"], threads
                ours[key] = max(ours.get(key, 0), roof[rate + "_per_second"])
                size = sizes.get(roof["name"], sizes["L1"])
                for kernel in kernels_for(roof, widest[-1]):
                    if (kernel, key) not in iterations:
                        _, seconds = likwid(kernel, size, threads, 10, 0)
                        iterations[kernel, key] = max(2, round(10 * RUN_SECONDS / seconds))
                    best, seconds = best_of_likwid(kernel, size, threads, iterations[kernel, key])
                    iterations[kernel, key] = max(
                        2, round(iterations[kernel, key] * RUN_SECONDS / seconds)
                    )
                    theirs[key] = max(theirs.get(key, (0, "")), (best, kernel))

    print(f"{'roof':16}threads  perfscope G/s  likwid G/s  ratio  likwid's kernel")
    for (name, threads), rate in ours.items():
        peer, kernel = theirs[name, threads]
        print(
            f"{name:16}{threads:7}{rate / 1e9:15.1f}{peer / 1e9:12.1f}{rate / peer:7.2f}  {kernel}"
        )
    return any(rate < 0.95 * theirs[key][0] for key, rate in ours.items())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
