"""`perfscope roofline` on this machine. Nothing here depends on how fast that is."""

import json
import os
from pathlib import Path

from conftest import run
from profiles import PERFSCOPE, perfscope, refusal, save, working


def test_it_writes_a_file_that_report_reads():
    printed = perfscope("roofline", "--seconds", 1, "-o", "machine.json", "--format", "txt").stdout
    machine = json.loads(Path("machine.json").read_text())
    names = [roof["name"] for roof in machine["roofs"]]
    assert {"scalar double", "scalar single", "memory"} <= set(names)
    assert [name for name in names if name not in printed] == []
    assert 1 <= machine["threads"] <= len(os.sched_getaffinity(0))
    slow = save("run.json", working(slow={"bytes": 1000}))
    assert "memory" in perfscope("report", slow, "--machine", "machine.json").stdout


def test_it_keeps_to_the_cores_that_it_is_given():
    core = str(max(os.sched_getaffinity(0)))
    result = run("taskset", "-c", core, PERFSCOPE, "roofline", "--seconds=1", "--format=json")
    machine = json.loads(result.stdout)
    assert machine["threads"] == 1
    for roof in machine["roofs"]:
        assert roof["one_thread_per_second"] == roof["all_threads_per_second"] > 0


def test_mistakes_are_refused():
    assert "folder does not exist" in refusal("roofline", "-o", "absent/machine.json")
    assert "--seconds" in refusal("roofline", "--seconds", 0)
