"""`perfscope scaling`."""

import json

import pytest
from profiles import (
    GPU,
    MS,
    as_json,
    by_name,
    make,
    perfscope,
    refusal,
    save,
    without_device_time,
    write,
)


def stalls(result):
    return [
        (result["regions"][stall["id"]]["name"], result["points"][stall["point"]]["value"])
        for stall in result["stalls"]
    ]


def test_strong_scaling_names_the_regions_that_stop():
    paths = [
        write(
            f"{n}.json",
            {
                "main": 0,
                "main/ideal": 800 / n,
                "main/serial": 40,
                "main/bound": 400 / min(n, 4),
                "main/tiny": 0.1,
            },
            threads=n,
        )
        for n in (16, 1, 4, 2, 8)
    ]
    result = as_json("scaling", *paths, "--by", "threads")
    assert stalls(result) == [("bound", "8"), ("serial", "2")]
    assert by_name(result)["bound"]["points"][-1] == {
        "time_ns": 100 * MS,
        "speed_up": 4,
        "efficiency": 0.25,
    }
    text = perfscope("scaling", *paths, "--by", "threads").stdout
    assert "main > bound stops scaling at threads = 8: at 16 it is 25.0% efficient" in text
    assert "16.00x" in text


def test_a_size_is_expected_to_cost_in_proportion():
    paths = [write(f"{n}.json", {"linear": n, "square": n * n / 10}, size=n) for n in (10, 100)]
    result = as_json("scaling", *paths, "--by", "size")
    assert (result["ideal"], stalls(result)) == ("linear", [("square", "100")])


def test_rank_files_are_merged_and_repeats_averaged():
    for run, (ranks, halo) in enumerate([(1, 1), (2, 10), (2, 30)]):
        for rank in range(ranks):
            write(f"all/{run}.{rank}.json", {"work": 100, "halo": halo}, rank=rank, ranks=ranks)
    result = as_json("scaling", "all", "--by", "ranks", "--ideal", "weak")
    assert [point["runs"] for point in result["points"]] == [1, 2]
    assert by_name(result)["halo"]["points"][1]["time_ns"] == 20 * MS
    assert by_name(result)["work"]["points"][1]["efficiency"] == 1
    assert stalls(result) == [("halo", "2")]


def test_gpus_have_speed_ups_but_no_efficiency():
    profile = json.loads(GPU.read_text())
    profile["devices"][0]["name"] = "Bigger"
    by_name(profile)["price"]["device"]["total_ns"] //= 2
    result = as_json("scaling", GPU, save("bigger.json", profile), "--by", "gpu")
    point = by_name(result)["price"]["points"][1]
    assert (point["speed_up"], point["efficiency"]) == (pytest.approx(2), None)
    assert ("inputs", "Bigger") in stalls(result)
    assert ("price", "Bigger") not in stalls(result)


def test_a_kernel_with_no_device_time_has_no_speed_up():
    profile = without_device_time("price")
    profile["devices"][0]["name"] = "Bigger"
    result = as_json("scaling", GPU, save("bigger.json", profile), "--by", "gpu")
    assert by_name(result)["price"]["points"][1]["speed_up"] is None
    assert ("price", "Bigger") not in stalls(result)
    assert any("different clocks" in sentence for sentence in result["summary"])


def test_the_key_must_be_there_and_vary():
    write("a.json", {"a": 1}, threads=1)
    assert 'a.json: it has no metadata "thread"; its keys are: cpu' in refusal(
        "scaling", "a.json", "--by", "thread"
    )
    assert "at least two values" in refusal("scaling", "a.json", "a.json", "--by", "threads")


def test_a_run_that_waited_for_cores_is_named():
    write("1.json", {"main": 100}, threads=1)
    save("2.json", make({"main": 100}, threads=2) | {"preempted_ns": 50 * MS})
    text = " ".join(perfscope("scaling", "1.json", "2.json", "--by=threads").stdout.split())
    assert "At threads = 2, the program waited for a core for 50" in text


@pytest.mark.parametrize(("power", "ideal"), [(1, "linear"), (2, "quadratic"), (3, "cubic")])
def test_a_size_may_be_the_side_of_a_grid(power, ideal):
    def times(n):
        return dict.fromkeys("abcd", 10 * n**power) | {"poor": 10 * n ** (power + 1)}

    paths = [write(f"{n}.json", times(n), side=n) for n in (1, 4)]
    result = as_json("scaling", *paths, "--by", "side")
    assert (result["ideal"], stalls(result)) == (ideal, [("poor", "4")])
