"""A profile from the first release still opens whole. The sample must never be regenerated."""

import json
from pathlib import Path

import pytest
from conftest import SOURCE, load
from profiles import holds, perfscope

SAMPLE = SOURCE / "docs/sample-profile.json"


def test_every_value_survives_reading():
    sample = load(SAMPLE)
    assert sample["version"] == 1
    assert perfscope("report", SAMPLE, "-o", "again.json").stderr == ""
    again = json.loads(Path("again.json").read_text())
    # Findings are worked out anew.
    assert holds(again, {key: value for key, value in sample.items() if key != "findings"})


@pytest.mark.parametrize("output", ["run.txt", "run.html", "run.cali"])
def test_every_region_is_shown(output):
    perfscope("report", SAMPLE, "-o", output)
    shown = Path(output).read_text()
    names = [region["name"] for region in load(SAMPLE)["regions"]]
    assert [name for name in names if name not in shown] == []
