"""How often the gate is wrong, on seeded noise."""

from random import Random

import pytest
from profiles import perfscope, write_runs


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
