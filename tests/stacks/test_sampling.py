"""Samples land in the right function and region, in every thread and process."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import by_path, files, load, run
from profiles import MS, perfscope
from stacks import FOLDER, NO_PERF_EVENTS, PLUGIN, SAMPLED, place_of, record, stacks, time_in

ALARMS = pytest.mark.parametrize("start", [(), NO_PERF_EVENTS], ids=["usual", "timers"])


@ALARMS
def test_a_program_with_no_scopes(start):
    profile = record(*start, SAMPLED, "plain")
    assert profile["regions"] == []
    assert not start or profile["sampled_by"] == "timers"
    found = stacks()
    assert time_in(found, "main", "physics::step", "physics::heavy") == pytest.approx(240, rel=0.3)
    assert time_in(found, "main", "physics::step", "physics::light<double>") == pytest.approx(
        80, rel=0.4
    )
    assert time_in(found, "physics::heavy", "compute") > 150  # It is inlined.
    assert time_in(found, "(unknown callers)") < 8
    assert (
        f"physics::heavy ({place_of('The hot line', 'work.hpp')})"
        in perfscope("report", "run.json").stdout
    )


def test_timers_lose_no_time_on_a_shared_core():
    pinned = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
    command = (*pinned, *NO_PERF_EVENTS, SAMPLED, "runs_between_ticks")
    with subprocess.Popen((*pinned, "sh", "-c", "while :; do :; done")) as rival:
        try:
            cpu_ms = float(perfscope("run", "-o", "run.json", "--", *command).stdout)
        finally:
            rival.kill()
    sampled = load()["sampled"]
    computing = sum(frame.get("time_ns", 0) for frame in sampled["frames"])
    assert computing + sampled["system_ns"] == pytest.approx(cpu_ms * MS, rel=0.15)


def test_computing_blocking_and_the_system_are_told_apart_in_short_calls():
    regions = {
        path[-1]: region["sampled"]
        for path, region in by_path(record(SAMPLED, "regions")).items()
        if path[1:]
    }
    found = stacks()
    assert time_in(found, "all", "computes", "physics::regions", "physics::heavy") > 200
    assert time_in(found, "physics::heavy") == time_in(found, "computes", "physics::heavy")
    assert time_in(found, "all", "main") == 0  # The region stands for the frames above its scope.
    blocked = {name: each["blocked_ns"] for name, each in regions.items()}
    assert blocked["sleeps"] > 0.8 * sum(blocked.values()) > 50 * MS
    assert regions["asks"]["system_ns"] > 100 * MS
    assert time_in(found, "asks", "physics::regions") < 60


@ALARMS
def test_threads_children_and_libraries_that_come_and_go(start):
    assert "partial" not in record(*start, SAMPLED, "everywhere", FOLDER)["metadata"]
    found = stacks()
    for name in ("in_masked_thread", "in_c_thread", "in_child"):
        assert time_in(found, f"physics::{name}") == pytest.approx(80, rel=0.4), name
    for name in ("in_one", "in_other"):
        assert time_in(found, "main", "physics::load", "enter", name) == pytest.approx(
            80, rel=0.5
        ), name


def test_stripped_code_unwinds_and_a_debug_file_names_it():
    shutil.copy(SAMPLED, "app")
    run("objcopy", "--only-keep-debug", "app", "app.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    record("./app", "plain", "0.3")
    assert place_of("The hot line", "work.hpp") in perfscope("report", "run.json").stdout
    os.remove("app.debug")
    record("./app", "plain", "0.3")
    (hottest, _), (second, _) = stacks().most_common(2)
    assert all(name.startswith("app+0x") for name in hottest)
    assert len(hottest) >= 3
    assert hottest[:-1] == second[:-1]


def test_a_profile_needs_no_binary_and_another_build_names_nothing():
    shutil.copy(SAMPLED, "app")
    variables = {"LD_PRELOAD": PLUGIN, "PERFSCOPE_OUTPUT": "killed.json"}
    run("./app", "is_killed", status=-15, **variables)
    assert time_in(stacks("killed.json"), "physics::heavy") > 50  # `report` has named it.
    perfscope("run", "-o", "run.json", "--", "./app", "is_killed", status=-15)
    shutil.copy(FOLDER / "disturbed", "app")
    assert time_in(stacks(), "physics::heavy") > 50
    assert {name for stack in stacks("killed.json") for name in stack if "app" in name} == {"(app)"}


def test_preloaded_or_linked_by_hand():
    assert "physics::heavy (work.hpp" in run(SAMPLED, "plain", "0.3", LD_PRELOAD=PLUGIN).stderr
    Path("app.c").write_text("""#include <time.h>
        int main(void) { while (clock() < 100000) for (volatile int i = 0; i < 99999;) ++i; }""")
    run("clang", "-O2", "-g", "app.c", "-Wl,--no-as-needed", PLUGIN, f"-Wl,-rpath,{PLUGIN.parent}")
    assert "main (app.c:2)" in run("./a.out").stderr


def test_fortran():
    Path("app.f90").write_text("""module solver
        contains
          subroutine relax(x)
            real, volatile :: x
            real :: now
            do
              do i = 1, 100000; x = x + 1; end do
              call cpu_time(now)
              if (now > 0.1) exit
            end do
          end subroutine
        end module
        use solver
        call relax(x)
        end""")
    run("gfortran", "-O2", "-g", "-fno-inline", "app.f90")
    assert "solver::relax (app.f90:7)" in perfscope("run", "--", "./a.out").stderr


def test_no_stacks():
    perfscope(
        "run",
        "--no-stacks",
        "-o",
        "run.json",
        "--",
        SAMPLED,
        "uneven_cores" if len(os.sched_getaffinity(0)) > 1 else "regions",
    )
    assert "sampled" not in load()


def test_a_script_keeps_the_programs_that_matter():
    profile = record("bash", "-c", 'true; "$0" plain 0.3; ls >/dev/null', SAMPLED)
    assert (profile["metadata"]["program"], profile["regions"], files()) == (
        "sampled",
        [],
        ["run.json"],
    )


def test_the_waits_within_a_pipeline_are_not_its_limit():
    now = "${EPOCHREALTIME/./}"
    reader = f"read; for ((end = {now} + 400000; {now} < end; )); do :; done"
    profile = record("sh", "-c", '"$0" plain 0.3 | bash -c "$1"', SAMPLED, reader)
    summary = profile["summary"]
    assert profile["io"]["time_ns"] > 0.2 * profile["elapsed_ns"]
    assert summary["io_ns"] < summary["computing_ns"] / 4


def topology(fast, slow):
    """An hwloc description of two cores, of which the second is an efficiency core."""
    sets = 'nodeset="0x1" complete_nodeset="0x1"'

    def mask(bits):
        return ",".join(f"0x{bits >> shift & 0xFFFFFFFF:08x}" for shift in range(992, -1, -32))

    def cpuset(bits):
        return f'cpuset="{mask(bits)}" complete_cpuset="{mask(bits)}" {sets}'

    both = 1 << fast | 1 << slow
    units = "".join(
        f'<object type="PU" os_index="{n}" {cpuset(1 << n)}/>' for n in sorted((fast, slow))
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
<object type="Machine" os_index="0" {cpuset(both)}
  allowed_cpuset="{mask(both)}" allowed_nodeset="0x1">
<object type="NUMANode" os_index="0" {cpuset(both)}/>{units}</object>
<cpukind cpuset="{mask(1 << slow)}" forced_efficiency="0"/>
<cpukind cpuset="{mask(1 << fast)}" forced_efficiency="1"/>
</topology>"""


def test_time_on_each_kind_of_core():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two cores")
    fast, slow = sorted(os.sched_getaffinity(0))[:2]
    Path("hybrid.xml").write_text(topology(fast, slow))
    team = by_path(record(SAMPLED, "uneven_cores", slow, HWLOC_XMLFILE="hybrid.xml"))["all", "team"]
    assert team["sampled"]["efficiency_cores"] == {
        "time_ns": pytest.approx(200 * MS, rel=0.3),
        "cores": 1,
    }
    assert team["sampled"]["performance_cores"] == {
        "time_ns": pytest.approx(60 * MS, rel=0.4),
        "cores": 1,
    }
    assert "time by kind of core" in perfscope("report", "run.json").stdout


def test_a_cali_file_is_read_back_without_its_functions():
    profile = record(SAMPLED, "plain", "0.3")
    perfscope("report", "run.json", "-o", "run.cali")
    assert "perfscope.kind" in Path("run.cali").read_text()
    perfscope("report", "run.cali", "-o", "back.json")
    assert load("back.json")["regions"] == profile["regions"] == []
    assert "the sampled functions" in load("back.json")["notes"][-1]
