"""The trace format: what Perfetto needs of it."""

import json
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

import pytest
from conftest import BUILD, files, load, run, scenario


def events(path="run.trace.json"):
    return json.loads(Path(path).read_text("utf-8"), parse_float=Decimal)["traceEvents"]


def assert_slices_nest(slices):
    stacks = defaultdict(list)
    for each in slices:
        stack = stacks[each["pid"], each["tid"]]
        while stack and stack[-1] <= each["ts"] and stack[-1] < each["ts"] + each["dur"]:
            stack.pop()
        assert not stack or each["ts"] + each["dur"] <= stack[-1]
        stack.append(each["ts"] + each["dur"])


@pytest.mark.parametrize("name", ["tree", "names"])
def test_it_has_every_call_of_the_profile(name):
    names = "".join(text.encode().hex() + "\n" for text in ('"\\', "\n\x1b[0m", "é", ""))
    scenario(name, options={"input": names}, PERFSCOPE_OUTPUT="run.trace.json,run.json")
    slices = [each for each in events() if each["ph"] == "X"]
    expected = Counter()
    for region in load()["regions"]:
        expected[region["name"]] += region["calls"]
    assert Counter(each["name"] for each in slices) == expected
    assert_slices_nest(slices)


def test_each_stream_has_a_track_and_each_launch_an_arrow():
    program = BUILD / "tests/gpu/simulated_blackscholes_cuda"
    if not program.exists():
        pytest.skip("it is built with nvcc only")
    run(program, PERFSCOPE_OUTPUT="run.trace.json")
    tracks = {
        each["tid"]: each["args"]["name"] for each in events() if each["name"] == "thread_name"
    }
    assert sorted(tracks.values()) == ["CUDA 0 stream 0", "CUDA 0 stream 1", "thread 0"]
    slices = [each for each in events() if each["ph"] == "X"]
    assert_slices_nest(slices)

    begins = {(each["tid"], each["ts"]): each["name"] for each in slices}
    arrows = defaultdict(dict)
    for each in events():
        if each["ph"] in "sf":
            arrows[each["id"]][each["ph"]] = each["tid"], each["ts"]
    assert len(arrows) == 72
    assert all(begins[arrow["s"]] == begins[arrow["f"]] for arrow in arrows.values())


def test_the_traces_of_ranks_can_be_joined():
    for rank in "01":
        scenario("tree", PERFSCOPE_OUTPUT="run.trace.json", PMI_RANK=rank, PMI_SIZE="2")
    assert files() == ["run.0.trace.json", "run.1.trace.json"]
    command = BUILD / "tools/perfscope"
    if not command.exists():
        pytest.skip("the command was not built")
    run(command, "report", *files(), "-o", "all.trace.json")
    spans = defaultdict(list)
    for each in events("all.trace.json"):
        if each["ph"] == "X":
            spans[each["pid"]].append(each["ts"])
    assert max(spans[1]) < min(spans[2])
