"""Runs each planted fault and its twin, and tests what-if estimates by making the change.

usage: check.py BUILD_DIR [gpu|host|mpi]...
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FAULTS = {
    "gpu": """transfers_dominate pageable_copies small_copies no_overlap launches_dominate
        register_limit shared_memory_limit spills small_grid empty_last_wave
        block_size_does_nothing slow_first_launch wasted_copies""",
    "host": """thread_imbalance barriers shared_cores unannotated_time slow_first_call
        rare_slow_calls too_short_to_measure drift page_faults system_calls unoptimised_build""",
    "mpi": "rank_imbalance mpi_time",
}
RULES = {  # Where it is not the program's name.
    "register_limit": "low_occupancy",
    "shared_memory_limit": "low_occupancy",
    "slow_first_launch": "slow_first_call",
}
CHANGES = {  # What each twin changes.
    "gpu": {
        "slow_link": "link_bandwidth",
        "no_overlap": "overlapped_copies",
        "slow_launches": "launch_latency",
        "slow_arithmetic": "device_compute_rate",
        "slow_device_memory": "device_memory_bandwidth",
    },
    "host": {"slow_region": "region", "thread_imbalance": "perfect_balance"},
    "mpi": {"rank_imbalance": "perfect_balance"},
}
TOLERANCE = 0.15
MOST_TRIES = 4


class BusyMachineError(Exception):
    pass


def rules_of(profile):
    return [finding["rule"] for finding in profile["findings"]]


def was_disturbed(profile):
    """Did another process take a tenth of the time of the run?"""
    uses = [region["system"] for region in profile["regions"] if "system" in region]
    lost = [each.get("preempted_ns", 0) for each in (profile, *uses)]
    return max(lost) > 0.1 * profile["elapsed_ns"]


def record(build, group, name, side):
    """The profile of the first run that had its cores to itself."""
    is_unoptimised = (name, side) == ("unoptimised_build", "fault")
    program = build / f"benchmarks/findings/planted_{'unoptimised' if is_unoptimised else group}"
    launcher = ["mpirun", "-n", "2"] if group == "mpi" else []
    plugin = build / "plugins/ompt/libperfscope_ompt.so"
    ompt = {"LD_PRELOAD": "libomp.so.5", "OMP_TOOL_LIBRARIES": plugin} if name == "barriers" else {}
    minds_its_cores = group != "gpu" and (name, side) != ("shared_cores", "fault")
    for _ in range(MOST_TRIES):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "run.json"
            variables = os.environ | ompt | {"PERFSCOPE_OUTPUT": path}
            subprocess.run([*launcher, program, name, side], env=variables, check=True)
            profile = json.loads(path.read_text())
        if not (minds_its_cores and was_disturbed(profile)):
            return profile
    raise BusyMachineError


def check_fault(build, group, name):
    fault, twin = (rules_of(record(build, group, name, side)) for side in ("fault", "twin"))
    return RULES.get(name, name) in fault and not twin, f"fault {fault}, twin {twin}"


def check_estimate(build, group, name):
    before, after = (record(build, group, name, side) for side in ("fault", "twin"))
    change = CHANGES[group][name]
    region = ["--region", "solve"] if change == "region" else []
    command = [build / "tools/perfscope", "whatif", "-", "--format", "json", *region]
    answer = json.loads(subprocess.check_output(command, input=json.dumps(before), text=True))
    [estimate] = [each["elapsed_ns"] for each in answer["estimates"] if each["resource"] == change]
    error = estimate / after["elapsed_ns"] - 1
    return abs(error) <= TOLERANCE, (
        f"{change}: from {before['elapsed_ns'] / 1e6:.1f} ms, estimated {estimate / 1e6:.1f}, "
        f"measured {after['elapsed_ns'] / 1e6:.1f}, error {error:+.1%}"
    )


def main(build, *groups):
    failures = 0
    for group in groups or FAULTS:
        for check, names in (check_fault, FAULTS[group].split()), (check_estimate, CHANGES[group]):
            for name in names:
                try:
                    passed, details = check(Path(build).resolve(), group, name)
                except BusyMachineError:
                    passed, details = False, "not measured: other programs took the cores"
                failures += not passed
                label = "simulated GPU" if group == "gpu" else group
                print(f"{'ok  ' if passed else 'FAIL'} {label} {name}: {details}", flush=True)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
