"""Real PAPI. Page faults are exact, and need no hardware counter."""

import functools
import re
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, by_path, files, load, run, scenario

FAULTS = "perf::PAGE-FAULTS"
# scripts/test puts one here, for CPUs that the system's does not know.
NEWER_LIBPFM = {"LD_LIBRARY_PATH": str(SOURCE / "build/libpfm")}


def counting(name, events=FAULTS, **variables):
    usual = {"PERFSCOPE_OUTPUT": "run.json", "PERFSCOPE_COUNTERS": events} | NEWER_LIBPFM
    return run(BUILD / "tests/papi/papi_scenarios", name, **(usual | variables))


@functools.cache
def obstacle(events):
    return counting("tree", events, PERFSCOPE_OUTPUT="none").stderr


def needs(events):
    if obstacle(events):
        pytest.skip(obstacle(events))


def faults(path="run.json", key="counters"):
    return {names[-1]: region[key][FAULTS] for names, region in by_path(load(path)).items()}


def about(count):
    """Code and stack that are touched for the first time fault too."""
    return pytest.approx(count + 50, abs=50)


def test_inclusive_and_self_counts_are_exact_in_every_format():
    import hatchet

    needs(FAULTS)
    counting(
        "tree", " Perf::page-faults , perf::task-clock", PERFSCOPE_OUTPUT="run.json,run.txt,a.cali"
    )
    assert faults() == {"outer": 2220, "inner": 2000}
    assert faults(key="self_counters") == {"outer": 220, "inner": 2000}
    assert load()["regions"][0]["counters"]["perf::TASK-CLOCK"] > 0
    assert re.search(r"\nouter +2220 +220 ", Path("run.txt").read_text())
    frame = hatchet.GraphFrame.from_caliperreader("a.cali").dataframe.set_index("name")
    assert (frame[f"{FAULTS} (inc)"]["outer"], frame[FAULTS]["outer"]) == (2220, 220)


def test_an_open_call_counts_from_the_reset_to_the_exit():
    needs(FAULTS)
    counting("open_across_reset")
    assert faults() == {"open": about(3000), "inner": about(2000)}
    assert faults(key="self_counters")["open"] == about(1000)


def test_every_thread_counts_and_leaks_no_descriptor():
    needs(FAULTS)
    assert counting("threads").stdout == "0 leaked\n"
    assert (faults()["worker"], faults()["short-lived"]) == (about(3000), about(5000))


@pytest.mark.parametrize("name", ["program_first", "program_second"])
def test_the_program_counts_at_the_same_time(name):
    needs(FAULTS)
    result = counting(name)
    assert 1000 <= int(result.stdout) < 2000
    assert (result.stderr, faults()["shared"]) == ("", about(1000))


@pytest.mark.parametrize("name", ["shuts_down", "restarts"])
def test_the_program_shuts_papi_down(name):
    needs(FAULTS)
    [line] = counting(name).stderr.splitlines()
    assert "shut PAPI down" in line
    found = faults()
    assert found.pop("before") == about(500)
    assert set(found.values()) == {None}


def test_a_child_counts_its_own_and_leaves_the_parents_running():
    needs(FAULTS)
    counting("forks")
    [child] = [name for name in files() if name != "run.json"]
    assert faults()["after"] == about(1000)
    assert (faults(child)["child"], faults(child)["thread"]) == (about(3000), about(200))


def test_a_region_that_was_only_partly_counted_has_no_count():
    needs(FAULTS)
    counting("late", "")
    assert faults() == {"main": None, "both": None, "after": about(100)}


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("PAPI_TOT_INZ", "misspelt"),
        ("perf::NONSENSE", "misspelt"),
        ("PAPI_CSR_SUC", "this CPU does not have it"),
    ],
)
def test_a_bad_event_gets_one_line_and_the_others_go_on(event, cause):
    needs(FAULTS)
    [line] = counting("tree", f"{event},{FAULTS}").stderr.splitlines()
    assert event in line
    assert cause in line
    assert load()["regions"][1]["counters"] == {event: None, FAULTS: 2000}
    assert load()["notes"] == [line.removeprefix("perfscope: ")]


def test_too_many_events():
    needs(FAULTS)
    names = ["PAGE-FAULTS", "MINOR-FAULTS", "MAJOR-FAULTS", "TASK-CLOCK", "CPU-CLOCK", "CS"]
    events = [f"perf::{name}{suffix}" for suffix in ("", ":u=1", ":u=1:k=0") for name in names]
    lines = counting("tree", ",".join(events)).stderr.splitlines()
    assert len(lines) == 2
    assert all("too many at once" in line for line in lines)
    assert faults()["inner"] == 2000


def test_an_event_that_needs_permission():
    needs(FAULTS)
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) != 2:
        pytest.skip("perf_event_paranoid is not 2")
    result = counting("as_nobody", "perf::CONTEXT-SWITCHES:u=1:k=1", PERFSCOPE_OUTPUT="none")
    assert "perf_event_paranoid at 2" in result.stderr


def test_a_machine_without_hardware_counters():
    needs(FAULTS)
    if list(Path("/sys/bus/event_source/devices").glob("cpu*")) or not obstacle("perf::CYCLES"):
        pytest.skip("this machine has hardware counters")
    assert "virtual machine" in obstacle("perf::CYCLES")


def test_an_unknown_cpu():
    [line] = counting("tree", LIBPFM_FORCE_PMU="nonesuch").stderr.splitlines()
    assert "libpfm4" in line or "perf_event_paranoid" in line
    assert faults() == {"outer": None, "inner": None}
    assert load()["regions"][0]["host"]["total_ns"] > 0


def test_papi_is_not_built_in():
    [line] = scenario(
        "tree", PERFSCOPE_OUTPUT="run.json", PERFSCOPE_COUNTERS=FAULTS
    ).stderr.splitlines()
    assert FAULTS in line
    assert "PERFSCOPE_WITH_PAPI" in line
    assert set(faults().values()) == {None}


def test_hardware_groups_give_derived_figures():
    needs("ipc")
    counting("tree", "ipc,cache,branch,flops")
    inner = load()["regions"][1]
    assert inner["counters"]["PAPI_TOT_INS"] >= 0
    assert "PAPI_BR_MSP" in inner["counters"]
    counting("tree", "ipc")
    assert 0 < load()["regions"][1]["instructions_per_cycle"] < 10


def test_the_kokkos_plugin_counts():
    needs(FAULTS)
    program = BUILD / "tests/kokkos/kokkos_plain"
    if not program.exists():
        pytest.skip("Kokkos is not installed")
    plugin = {"KOKKOS_PROFILE_LIBRARY": str(BUILD / "plugins/kokkos/libperfscope_kokkos.so")}
    arguments = "--kokkos-tools-args=output=run.json counters=perf::TASK-CLOCK"
    run(program, "everything", arguments, **plugin, **NEWER_LIBPFM)
    assert by_path(load())["solve", "fill"]["counters"]["perf::TASK-CLOCK"] > 0


def simulated(name, events, counters):
    """The counts of each region on a simulated CPU, where every event occurs once a nanosecond."""
    needs(FAULTS)
    pmu = {"LD_PRELOAD": str(BUILD / "tests/papi/libsimulated_pmu.so"), "COUNTERS": str(counters)}
    counting(name, events, LIBPFM_FORCE_PMU="amd64_fam19h_zen3", **pmu)
    return {region["name"]: region for region in load()["regions"]}


def test_multiplexed_counts_keep_their_error_late_in_a_run_or_are_null():
    found = simulated("long_run", "ipc", counters=1)
    for number in range(3):
        assert found[f"late {number}"]["counters"]["PAPI_TOT_INS"] == pytest.approx(100e6, rel=0.2)
    assert found["brief"]["counters"]["PAPI_TOT_INS"] is None


def test_a_scope_around_a_team_has_no_rate():
    found = simulated("around_team", "flops", counters=4)
    assert found["solver"]["tags"] == {"counted": "one thread"}
    assert [name for name in found if "counted_flops_per_second" in found[name]] == [
        "alone",
        "loop",
    ]


def test_perfscope_gives_way_to_the_programs_own_events():
    found = simulated("own_hardware_events", "ipc", counters=2)
    assert found["shared"]["counters"]["PAPI_TOT_CYC"] == pytest.approx(100e6, rel=0.2)


def test_the_mpi_and_ompt_plugins_bring_papi():
    for name in ("mpi", "ompt", "kokkos", "runtime"):
        plugin = BUILD / f"plugins/{name}/libperfscope_{name}.so"
        assert "libpapi" in run("readelf", "--dynamic", plugin).stdout, plugin
