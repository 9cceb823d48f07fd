"""Call sites, sizes, partners and late time, in a job whose every message is known."""

import json
import os
from pathlib import Path

import pytest
from conftest import SOURCE, by_path, load, run
from launch import launch, ranks
from profiles import MS, perfscope

PROGRAM = """#include <mpi.h>
#include <perfscope/scope.hpp>
#include <unistd.h>
static char data[5000];
int main(int arguments, char**) {
  MPI_Init(nullptr, nullptr);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm reversed;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  for (int i = 0; i < 10; ++i) {
    PERFSCOPE_SCOPE("step");
    if (rank == 0) MPI_Send(data, 100, MPI_CHAR, 1, 7, MPI_COMM_WORLD);
    if (rank == 0) MPI_Send(data, 3000, MPI_CHAR, 0, 7, reversed);
    MPI_Comm comm = rank == 1 ? MPI_COMM_WORLD : reversed;
    if (rank > 0) MPI_Recv(data, 5000, MPI_CHAR, MPI_ANY_SOURCE, 7, comm, MPI_STATUS_IGNORE);
    usleep(rank == 2 ? 40000 : 10000);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (arguments == 2) MPI_Pcontrol(0);
  MPI_Bcast(data, 1, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Pcontrol(1);
  MPI_Bcast(data, 2, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (arguments == 3) {
    MPI_Request again;
    MPI_Recv_init(data, 100, MPI_CHAR, 0, 8, MPI_COMM_SELF, &again);
    MPI_Start(&again);
    MPI_Send(data + 100, 64, MPI_CHAR, 0, 8, MPI_COMM_SELF);
    for (int i = 0; i < 3; ++i) MPI_Wait(&again, MPI_STATUS_IGNORE);
    MPI_Request_free(&again);
  }
  perfscope::end_region("never begun");
  MPI_Finalize();
}"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    (folder / "app.cpp").write_text(PROGRAM)
    flags = ("-std=c++17", "-g", f"-I{SOURCE}/include")
    run(os.environ["MPICXX"], *flags, folder / "app.cpp", "-o", folder / "app")
    return folder / "app"


def test_a_known_job(app):
    said = launch(ranks(3, app, PERFSCOPE_OUTPUT="run.json")).stderr
    assert said.count("never begun") == 1
    profile = load()
    regions = by_path(profile)

    sends = regions["step", "MPI_Send"]["messages"]
    assert {site["place"]: (site["calls"], site["bytes_sent"]) for site in sends["sites"]} == {
        "main (app.cpp:13)": (10, 1000),
        "main (app.cpp:14)": (10, 30_000),
    }
    assert sends["sizes"] == [{"bytes": 64, "messages": 10}, {"bytes": 2048, "messages": 10}]
    assert profile["traffic"] == [
        {"from": 0, "to": 1, "messages": 10, "bytes": 1000},
        {"from": 0, "to": 2, "messages": 10, "bytes": 30_000},
    ]
    assert regions["MPI_Bcast",]["calls"] == 6

    barrier = regions["step", "MPI_Barrier"]
    assert barrier["late_ns"] > 0.7 * barrier["host"]["total_ns"] > 350 * MS
    assert regions["step",]["efficiency"]["load_balance"] == pytest.approx(0.5, abs=0.08)
    assert sum(profile["summary"].values()) == profile["elapsed_ns"]
    assert "MPI_Barrier in main (app.cpp:18)" in perfscope("report", "run.json").stdout


def test_pcontrol_pauses_and_then_no_efficiency_is_claimed(app):
    launch(ranks(3, app, "pauses", PERFSCOPE_OUTPUT="run.json"))
    profile = load()
    assert by_path(profile)["MPI_Bcast",]["calls"] == 3
    assert "efficiency" not in profile


def test_waiting_for_an_inactive_request_receives_nothing(app):
    launch(ranks(3, app, "persistent", "request", PERFSCOPE_OUTPUT="run.json"))
    assert by_path(load())["MPI_Start",]["messages"]["sizes"] == [{"bytes": 64, "messages": 3}]


def test_the_timeline_has_an_arrow_for_each_message(app):
    launch(ranks(3, app, PERFSCOPE_OUTPUT="run.trace.json"))
    traces = [json.loads(path.read_text()) for path in sorted(Path().glob("run*trace*"))]
    events = [event for trace in traces for event in trace["traceEvents"]]
    starts, ends = ({event["id"] for event in events if event["ph"] == kind} for kind in "sf")
    assert len(starts) == 20
    assert starts == ends
    arguments = [event.get("args", {}) for event in traces[0]["traceEvents"]]
    assert {(each["peer"], each["bytes"]) for each in arguments if "peer" in each} == {
        (1, 100),
        (2, 3000),
    }
