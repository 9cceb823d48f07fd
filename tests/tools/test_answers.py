"""whatif, and what diff and scaling say of a bigger GPU."""

import json

import pytest
from profiles import HOSTILE, MACHINE, MS, as_json, make, perfscope, refusal, save, write


def test_whatif_ranks_resources_and_regions():
    path = write("run.json", {"main": 20, "main/solve": 60, "main/io": 20})
    answer = as_json("whatif", path, "--region", "io", "--region", "s*", "--factor", 4)
    gains = [(each.get("pattern"), each["gain_ns"] / MS) for each in answer["estimates"]]
    assert gains[:3] == [(None, 75), ("s*", 45), ("io", 15)]
    assert answer["bottleneck"] == "host_speed"
    text = perfscope("whatif", path).stdout
    assert text.startswith("Estimates for a run of 100 ms")
    assert "Assumed for host speed: " in text


def test_whatif_keeps_a_name_as_text():
    text = perfscope("whatif", write("run.json", {(HOSTILE[-1],): 1}), "--region", HOSTILE[-1])
    assert "line\\nbreak\\x1b" in text.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--factor", "0.5"], "--factor takes a number above 1"),
        (["--host-bandwidth", "fast"], "--host-bandwidth takes a number above 0"),
        (["--region", "absent"], 'No region matches "absent"'),
        (["run.json"], "it is a second run"),
    ],
)
def test_whatif_refuses(arguments, message):
    assert message in refusal("whatif", write("run.json", {"main": 1}), *arguments)


def on_gpu(name, units, host, transfers, kernels):
    device = {"name": name, "units": units, "busy_ns": (transfers + kernels) * MS}
    device |= {"busy_with_kernels_ns": kernels * MS, "busy_with_transfers_ns": transfers * MS}
    return save(f"{name}.json", make({"main": host + transfers + kernels}) | {"devices": [device]})


@pytest.mark.parametrize("command", [["diff"], ["scaling", "--by", "gpu"]])
def test_a_bigger_gpu_is_explained_only_if_it_gains_little(command):
    def summary(*paths):
        return " ".join(as_json(*command, *paths)["summary"])

    small, big = on_gpu("small", 50, 30, 60, 20), on_gpu("big", 100, 30, 60, 10)
    for text in (summary(small, big), summary(big, small)):
        assert "big has 2.00x the units of small, but the run is 1.10x as fast." in text
        assert text.index("(60.0% of the run) is transfers") < text.index("is the host's")
    assert "units" not in summary(on_gpu("small", 50, 5, 5, 200), on_gpu("big", 100, 5, 5, 100))


def test_what_if_takes_the_bandwidth_from_a_machine():
    roofs = json.loads(MACHINE.read_text())["roofs"]
    [memory] = [roof for roof in roofs if roof["resource"] == "memory_bytes"]
    profile = make({"add": 1000}, threads=1)
    profile["regions"][0]["bytes"] = round(0.9 * memory["one_thread_per_second"])
    save("run.json", profile)
    assert as_json("whatif", "run.json")["bottleneck"] == "host_speed"
    answer = as_json("whatif", "run.json", "--machine", MACHINE)
    assert answer["bottleneck"] == "host_memory_bandwidth"
