"""PyTorch's traces. The events have the shapes that real ones have on NVIDIA's and AMD's GPUs."""

import gzip
import json
from pathlib import Path
from random import Random

import pytest
from conftest import by_path, load
from profiles import perfscope, refusal

START = 1_712_195_495_000_000
A100 = {"id": 0, "name": "A100", "computeMajor": 8, "computeMinor": 0, "numSms": 108}
GEMM = "void at::native::(anonymous namespace)::gemm<float, 4>(float const*, int)"
SHAPE = {"grid": [54, 4, 1], "block": [256, 1, 1], "registers per thread": 128, "shared memory": 0}


def event(category, name, start, duration, thread=7, **arguments):
    """In microseconds."""
    times = {"ts": START + start, "dur": duration}
    place = {"pid": 7, "tid": thread}
    return {"ph": "X", "cat": category, "name": name, **place, **times, "args": arguments}


def launch(number, at, start, duration, name=GEMM, enqueue=5, thread=7, **arguments):
    return [
        event("cuda_runtime", "cudaLaunchKernel", at, enqueue, thread, correlation=number),
        event("kernel", name, start, duration, correlation=number, device=0, **SHAPE | arguments),
    ]


def write(events, path="trace.json", **keys):
    text = json.dumps({"deviceProperties": [A100], "traceEvents": events} | keys).encode()
    Path(path).write_bytes(gzip.compress(text) if path.endswith(".gz") else text)
    return path


def read(events, **keywords):
    perfscope("report", write(events, **keywords), "-o", "run.json")
    profile = load()
    return profile, {"/".join(path): region for path, region in by_path(profile).items()}


def rules(profile):
    return [finding["rule"] for finding in profile["findings"]]


def steps():
    """In each, the GPU waits for 30 ms of loading. A second thread launches the backward pass."""
    events = []
    for step in range(3):
        at, first = 50_000 * step, 10 * step + 1
        copy = "Memcpy HtoD (Pageable -> Device)"
        events += [
            event("user_annotation", f"ProfilerStep#{step}", at, 50_000),
            event("user_annotation", "load", at, 30_000),
            event("cuda_runtime", "cudaMemcpyAsync", at + 30_000, 10, correlation=first),
            event("gpu_memcpy", copy, at + 30_010, 2000, correlation=first, bytes=8_000_000),
            event("cpu_op", "aten::mm", at + 30_010, 20),
            *launch(first + 1, at + 30_015, at + 31_010, 9000),
            event("cpu_op", "MmBackward", at + 31_000, 20, thread=8),
            *launch(first + 2, at + 31_005, at + 40_010, 9990, thread=8),
            event("cuda_runtime", "cudaDeviceSynchronize", at + 32_000, 18_000),
        ]
    return events


@pytest.mark.parametrize("path", ["trace.json", "a.pt.trace.json", "a.pt.trace.json.gz"])
def test_work_lands_under_what_launched_it(path):
    events = steps()
    Random(1).shuffle(events)
    profile, regions = read(events, path=path)
    assert regions["ProfilerStep"]["calls"] == 3
    assert regions["ProfilerStep/cudaDeviceSynchronize"]["kind"] == "wait"
    kernel = regions["ProfilerStep/aten::mm/at::native::gemm<float, 4>"]
    assert (kernel["device"]["total_ns"], kernel["host"]["total_ns"]) == (27_000_000, 15_000)
    assert (kernel["occupancy"]["fraction"], kernel["gpu"]["launches"][0]["waves"]) == (0.25, 1)
    assert regions["ProfilerStep/MmBackward"]["kernel_ns"] == 29_970_000
    copy = regions["ProfilerStep/Memcpy HtoD (Pageable -> Device)"]
    assert (copy["direction"], copy["gpu"]["pageable_bytes"]) == ("to_device", 24_000_000)
    device = profile["devices"][0]
    assert (device["span_ns"], device["busy_ns"]) == (119_990_000, 59_970_000)
    assert device["busy_with_kernels_ns"] + device["busy_with_transfers_ns"] == 62_970_000


def test_idle_time_goes_to_what_the_host_was_doing():
    profile, regions = read(steps())
    assert regions["ProfilerStep/load"]["gpu_idle"]["self_ns"] == 60_000_000
    assert regions["ProfilerStep"]["gpu_idle"]["time_ns"] == 60_020_000
    assert rules(profile)[0] == "gpu_idle"
    assert "most time in load (60.0 ms)" in profile["findings"][0]["evidence"]
    text = perfscope("report", "trace.json").stdout
    assert "The host limits this run: the GPU is busy for only 40.0% of the time." in text
    assert text == perfscope("report", "run.json").stdout


def test_busy_and_idle_time_are_exact_for_any_overlap():
    random = Random(2)
    spans = [(random.randrange(40_000), random.randrange(1, 30)) for _ in range(3000)]
    events = [event("user_annotation", "all", 0, 50_000)]
    for i, (start, duration) in enumerate(spans):
        events += launch(i + 1, 10 * i, start, duration)
    profile, regions = read(events)
    device = profile["devices"][0]
    busy = {time for start, duration in spans for time in range(start, start + duration)}
    assert device["busy_ns"] == 1000 * len(busy)
    idle = [region.get("gpu_idle", {}) for region in regions.values()]
    explained = sum(each.get("self_ns", 0) + each.get("queued_ns", 0) for each in idle)
    assert explained == device["span_ns"] - device["busy_ns"]


@pytest.mark.parametrize(("work", "is_named"), [(0, True), (120_000, False)])
def test_slow_launches_are_no_fault_while_the_gpu_is_busy(work, is_named):
    events = launch(1, 0, 10, work, "long")
    for i in range(2000):
        events += launch(i + 2, 10 + 60 * i, max(70 + 60 * i, 10 + work + 3 * i), 3, enqueue=59)
    assert ("launches_dominate" in rules(read(events)[0])) == is_named


@pytest.mark.parametrize("name", ["ncclKernel_AllReduce_RING_LL_Sum_float", "mine"])
def test_a_collective_is_meant_to_have_a_small_grid(name):
    profile, _ = read(launch(1, 0, 10, 100_000, name, grid=[8, 1, 1]))
    assert ("small_grid" in rules(profile)) == (name == "mine")


def test_graphs_and_work_whose_launch_or_time_is_missing():
    events = [
        event("cuda_runtime", "cudaGraphLaunch", 0, 10, correlation=1),
        event("kernel", "a", 10, 5, correlation=1),
        event("kernel", "b", 15, 5, correlation=1),
        event("gpu_memset", "Memset (Device)", 20, 5, correlation=9, bytes=64),
        event("kernel", "untimed", -START, 0),
    ]
    profile, regions = read(events)
    timed = {name: each["device"]["total_ns"] for name, each in regions.items() if "device" in each}
    names = ["cudaGraphLaunch/a", "cudaGraphLaunch/b", "(launch not recorded)/Memset"]
    assert timed == dict.fromkeys(names, 5000)
    assert "no valid time for 1 event" in profile["notes"][0]


def test_on_amd_the_call_has_the_size_and_no_occupancy_is_made_up():
    events = [
        event("cuda_runtime", "hipMemcpyWithStream", 0, 60, correlation=1, size="2560"),
        event("gpu_memcpy", "Memcpy HtoD (Host -> Device)", 15, 22, correlation=1, device=0),
        event("cuda_runtime", "hipLaunchKernel", 70, 5, correlation=2),
        event("kernel", "add", 80, 7, correlation=2, device=0),
    ]
    profile, regions = read(events)
    assert (profile["devices"][0]["runtime"], profile["devices"][0]["architecture"]) == ("HIP", "")
    assert regions["Memcpy HtoD (Host -> Device)"]["bytes"] == 2560
    assert regions["add"].get("occupancy") is None


def test_a_folder_of_ranks_is_one_job():
    Path("job").mkdir()
    for rank in range(2):
        ranks = {"rank": rank, "world_size": 2}
        events = [each | {"args": each["args"] | {"device": rank}} for each in steps()]
        write(events, f"job/{rank}.pt.trace.json.gz", distributedInfo=ranks)
    perfscope("report", "job", "-o", "run.json")
    assert load()["merged_ranks"] == 2
    assert load()["findings"][0]["gain_ns"] == 60_020_000
    assert "busy for only 40.0%" in perfscope("report", "job").stdout
    perfscope("diff", "job/0.pt.trace.json.gz", "job/1.pt.trace.json.gz")


def test_work_that_is_queued_and_does_not_start_is_not_the_hosts_fault():
    profile, regions = read(launch(1, 0, 10, 1000, "a") + launch(2, 10, 100_000, 1000, "b"))
    assert regions["b"]["gpu_idle"]["queued_ns"] == 98_990_000
    assert "gpu_idle" not in rules(profile)
    assert "is not in the trace" in perfscope("report", "run.json").stdout


def test_bad_traces_are_refused_with_the_cause():
    assert "has no operator or kernel" in refusal("report", write([]))
    assert "traceEvents[0] needs numbers" in refusal("report", write([steps()[0] | {"dur": "x"}]))
    Path("cut.json.gz").write_bytes(Path(write(steps(), "a.json.gz")).read_bytes()[:-20])
    assert "truncated or damaged" in refusal("report", "cut.json.gz")


def test_long_kernel_names_that_differ_late_stay_apart():
    name = (
        "void at::vectorized_elementwise_kernel<4, at::BinaryFunctor<float, float, float, {}> >()"
    )
    events = launch(1, 0, 10, 30_000, name.format("MulFunctor"))
    events += launch(2, 10, 30_010, 30_000, name.format("DivFunctor"))
    events += launch(3, 20, 60_010, 50_000)
    table = perfscope("report", write(events)).stdout.partition("GPU work by name")[2]
    first, *others = table.splitlines()[1:4]
    assert "gemm" in first
    assert [row.split()[0] for row in others] == [
        "vectorized_elementwise_ke...DivFunctor>",
        "vectorized_elementwise_ke...MulFunctor>",
    ]
