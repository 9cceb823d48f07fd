"""How often the gate is wrong, on seeded noise."""

from random import Random

import pytest
from profiles import MS, as_json, by_name, make, perfscope, save, write, write_runs


def trips(trials, regions, threshold, slowdown=1, **keywords):
    random = Random(2)
    base = {f"region {number}": 1000 / (number + 1) for number in range(regions)}
    new = base | {"region 3": base["region 3"] * slowdown}
    statuses = []
    for _ in range(trials):
        folders = (
            write_runs("base", base, random, **keywords),
            write_runs("new", new, random, **keywords),
        )
        statuses.append(
            perfscope("diff", *folders, "--fail-above", threshold, status=None).returncode
        )
    assert set(statuses) <= {0, 1}
    return sum(statuses)


@pytest.mark.parametrize(("trials", "regions", "runs"), [(50, 10, 3), (30, 100, 5), (3, 2000, 5)])
def test_equal_programs_pass_even_where_noise_is_above_the_threshold(trials, regions, runs):
    assert trips(trials, regions, "5%", runs=runs, noise=0.2) == 0


def test_equal_programs_pass_on_one_run_a_side():
    assert trips(20, 1000, "10%", runs=1, noise=0.02) == 0


def test_one_slower_region_among_many_is_caught():
    assert trips(20, 100, "10%", slowdown=1.25, runs=8, noise=0.03) >= 19


def test_a_disturbed_run_on_each_side_does_not_hide_a_slowdown():
    random = Random(3)
    for folder, part in (("base", 10), ("new", 14.5)):
        write_runs(folder, {"rest": 90, "part": part}, random, runs=9)
        write(f"{folder}/disturbed.json", {"rest": 90, "part": part + 12})
    assert (
        "To blame: part" in perfscope("diff", "base", "new", "--fail-above", "10%", status=1).stdout
    )


def on_a_shared_core(folder, random, call_ms, threads=1, own_slow_calls=0):
    """Runs whose 100 short calls of "part" are now and then held up for 4 ms."""
    for number in range(10):
        waits = random.randrange(6)
        slow = waits + own_slow_calls
        typical = call_ms * random.lognormvariate(0, 0.01)
        profile = make({"rest": 90, "part": 100 * typical + 4 * slow}, calls=100, threads=threads)
        profile["preempted_ns"] = 4 * waits * MS
        call = round(typical * MS)
        by_name(profile)["part"]["host"] |= {
            "first_ns": call,
            "p50_ns": call,
            "histogram": [[call, 99 - slow], [call + 4 * MS, slow]],
        }
        save(f"{folder}/{number}.json", profile)
    return folder


def test_waiting_for_a_core_does_not_hide_a_slowdown_or_make_one():
    random = Random(4)

    def verdict(base, **new):
        folders = on_a_shared_core("base", random, **base), on_a_shared_core("new", random, **new)
        return as_json("diff", *folders, "--fail-above", "10%", status=None)["verdict"]

    for _ in range(10):
        assert verdict({"call_ms": 0.1}, call_ms=0.145) == "fail"
        assert verdict({"call_ms": 0.1}, call_ms=0.1) != "fail"
    assert verdict({"call_ms": 0.1}, call_ms=0.1, own_slow_calls=2) == "fail"
    # The program's own threads may be what it waits for.
    assert verdict({"call_ms": 0.1, "threads": 2}, call_ms=0.145, threads=2) == "inconclusive"
