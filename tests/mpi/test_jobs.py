"""Who writes which profile, with the plugin and without."""

import os
import re
import time
from pathlib import Path

import hatchet
import pytest
from conftest import BUILD, SANITIZED, SOURCE, by_path, calls, files, load, run, scenario
from launch import ON_THIS_MACHINE, PLUGIN, PROGRAMS, command_line, launch, ranks

JOBS = PROGRAMS / "mpi_jobs"


def job(name, count=2, **keywords):
    return launch(ranks(count, JOBS, name), **({"PERFSCOPE_OUTPUT": "run.json"} | keywords))


def test_one_profile_for_the_job():
    result = job("plain", 5, PERFSCOPE_OUTPUT="run.json,run.cali,stderr,own.%r.json")
    assert files() == [*(f"own.{rank}.json" for rank in range(5)), "run.cali", "run.json"]
    assert re.findall("^perfscope: .*?ranks?", result.stderr, re.M) == [
        "perfscope: mpi_jobs, 5 ranks"
    ]
    assert re.search(r"^main > odd +[\d.]+% ", result.stderr, re.M)
    assert calls() == {
        "main": 5,
        "main/MPI_Init_thread": 5,
        "main/step": 15,
        "main/even": 3,
        "main/even/MPI_Barrier": 3,
        "main/odd": 2,
        "main/odd/MPI_Barrier": 2,
    }

    profile = load()
    assert (profile["merged_ranks"], profile["metadata"]["grid"], profile["notes"]) == (5, 512, [])
    assert not {"cells", "rank", "pid"} & profile["metadata"].keys()
    assert (profile["metadata_min"]["cells"], profile["metadata_max"]["cells"]) == (0, 40)

    own = [
        by_path(load(f"own.{rank}.json"))["main", "step"]["host"]["total_ns"] for rank in range(5)
    ]
    spread = by_path(profile)["main", "step"]["per_rank"]
    assert (spread["min_ns"], spread["mean_ns"], spread["max_ns"]) == (
        min(own),
        sum(own) // 5,
        max(own),
    )
    assert (spread["slowest_rank"], spread["ranks"]) == (own.index(max(own)), 5)

    frame = hatchet.GraphFrame.from_caliperreader("run.cali")
    assert "MPI_Barrier" in frame.tree(metric_column="Max time/rank")
    assert len(frame.dataframe) == 7
    assert (frame.metadata["mpi.world.size"], frame.metadata["max#cells"]) == (5, 40)
    step = frame.dataframe.set_index("name").loc["step"]
    for column in ("min", "max", "avg"):
        seconds = {"min": min(own), "max": max(own), "avg": sum(own) / 5}[column] / 1e9
        assert step[f"{column.title()} time/rank"] == pytest.approx(seconds)
        assert step[f"Calls/rank ({column})"] == {"min": 1, "max": 5, "avg": 3}[column]


def test_each_rank_writes_its_own_trace():
    assert job("plain", PERFSCOPE_OUTPUT="run.json,run.trace.json").stderr == ""
    assert files() == ["run.0.trace.json", "run.1.trace.json", "run.json"]


def test_without_the_plugin_each_rank_writes_a_file():
    launch(ranks(2, JOBS, plugin=False), PERFSCOPE_OUTPUT="run.json")
    assert files() == ["run.0.json", "run.1.json"]
    assert calls("run.1.json") == {"main": 1, "main/step": 2, "main/odd": 1}


def test_without_the_plugin_only_rank_0_prints_and_says_so():
    lines = re.findall("^perfscope: .*", launch(ranks(3, JOBS, plugin=False)).stderr, re.M)
    assert len(lines) == 2
    assert "rank 0," in lines[0]
    assert "Only rank 0 reports" in lines[1]


def test_rank_0_speaks_for_the_others_even_if_it_recorded_nothing():
    assert "Only rank 0 reports" in scenario("nothing", PMI_RANK="0", PMI_SIZE="2").stderr


def test_threads_share_no_bytes():
    job("threads")
    regions = by_path(load())
    for thread in range(3):
        expected = 2 * 200 * (thread + 1)
        assert regions["main", f"thread {thread}", "MPI_Isend"]["bytes_sent"] == expected
        assert regions["main", f"thread {thread}", "MPI_Irecv"]["bytes_received"] == expected


def test_ranks_that_are_off_or_recorded_nothing():
    off, nothing = ranks(1, JOBS, PERFSCOPE_ENABLE=0), ranks(1, JOBS, PERFSCOPE_EXCLUDE="*")
    launch(off, nothing, ranks(1, JOBS), PERFSCOPE_OUTPUT="run.json")
    assert files() == ["run.json"]
    profile = load()
    assert (profile["merged_ranks"], profile["notes"]) == (3, ["Recording was off on some ranks."])
    spread = by_path(profile)["main", "step"]["per_rank"]
    assert (spread["ranks"], spread["slowest_rank"], spread["max_calls"]) == (1, 2, 3)


def test_a_job_that_is_off_leaves_nothing():
    assert job("plain", PERFSCOPE_ENABLE="0").stderr == ""
    assert files() == []


def test_with_no_finalize_each_rank_writes_a_file():
    job("no_finalize", status=None, OMPI_MCA_orte_allowed_exit_without_sync="1")
    assert files() == ["run.0.json", "run.1.json"]
    # A rank outlives its file, so that no launcher kills the others before they have written.
    assert time.time() - min(Path(name).stat().st_mtime for name in files()) >= 1


def test_a_rank_that_stays_at_exit_has_flushed_its_files():
    job("fails_after_the_other", status=None)
    assert Path("result.txt").read_text() == "result"


def test_an_abort_leaves_the_profile_of_every_rank():
    result = job("abort", status=7, PERFSCOPE_OUTPUT="run.json,stderr")
    assert files() == ["run.0.json", "run.1.json"]
    assert "a rank called MPI_Abort with code 7" in load("run.1.json")["notes"][0]
    assert load("run.0.json")["metadata"]["partial"]
    assert result.stderr.count("mpi_jobs, rank 1,") == 1


@pytest.mark.skipif(SANITIZED, reason="a sanitizer handles the crash")
def test_a_rank_that_crashes_leaves_its_profile():
    assert job("crash", status=None, PERFSCOPE_OUTPUT="run.json").returncode != 0
    assert load("run.1.json")["metadata"]["ended_by"] == "SIGSEGV"


def test_a_fatal_error_of_mpi_leaves_the_profile():
    assert job("fatal_error", status=None, PERFSCOPE_OUTPUT="run.json").returncode != 0
    assert "It was in main > MPI_Send." in load("run.1.json")["notes"]


def test_scopes_after_finalize_go_to_that_ranks_file():
    assert "Rank 1 recorded more after MPI_Finalize" in job("late").stderr
    assert files() == ["run.1.json", "run.json"]
    assert calls("run.1.json")["main/late"] == 1


@pytest.mark.parametrize(
    ("name", "path", "key", "value"),
    [
        ("clean_up", ("main", "MPI_Barrier"), "calls", 2),
        ("unseen_start", ("main", "step"), "calls", 3),
        ("reset", ("main", "MPI_Bcast"), "bytes_sent", 1),
    ],
)
def test_unusual_jobs_still_merge(name, path, key, value):
    job(name)
    assert files() == ["run.json"]
    assert by_path(load())[path][key] == value


def test_a_process_that_only_inherits_the_plugin_is_silent():
    assert run("true", LD_PRELOAD=PLUGIN, PMI_RANK="0", PMI_SIZE="2").stderr == ""


def test_the_plugin_exports_only_mpi_functions():
    names = run("nm", "-D", "--defined-only", "--format=just-symbols", PLUGIN).stdout.split()
    assert {name[:4] for name in names} == {"MPI_"}


def test_the_installed_component_goes_before_mpi_in_the_link():
    run("cmake", "--install", BUILD, "--prefix", "installed")
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(user CXX)
        find_package(perfscope REQUIRED COMPONENTS mpi)
        add_executable(app {SOURCE}/examples/blackscholes/mpi.cpp)
        target_link_libraries(app MPI::MPI_CXX perfscope::compiled perfscope::mpi)""")
    run("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={Path('installed').resolve()}")
    run("cmake", "--build", "out")
    launch(ranks(2, "out/app", plugin=False), PERFSCOPE_OUTPUT="run.json")
    assert calls()["main/trading day/value_of_book/MPI_Allreduce"] == 10


def test_samples_merge_over_ranks_although_their_addresses_differ():
    if not (BUILD / "plugins/stacks/libperfscope_stacks.so").exists():
        pytest.skip("the stacks plugin was not built")
    Path("app.c").write_text("""#include <mpi.h>
        #include <time.h>
        int main(void) {
          MPI_Init(0, 0);
          for (clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
            for (volatile int i = 0; i < 99999;) ++i;
          MPI_Finalize();
        }""")
    run(os.environ["MPIFORT"].replace("mpifort", "mpicc"), "-O2", "-g", "-pie", "-fPIE", "app.c")
    job = command_line([ranks(3, "./a.out", plugin=False)])
    run(BUILD / "tools/perfscope", "run", "-o", "run.json", "--", *job, **ON_THIS_MACHINE)
    profile = load()
    assert profile["merged_ranks"] == 3
    [hot] = [frame for frame in profile["sampled"]["frames"] if frame.get("line") == 6]
    assert profile["functions"][hot["function"]]["name"] == "main"
    assert hot["time_ns"] == pytest.approx(300e6, rel=0.3)
