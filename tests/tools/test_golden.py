"""What the command makes of profiles that 0.2.0 wrote. tests/golden/README.md says more."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import SOURCE, load
from profiles import holds, perfscope

KEPT = SOURCE / "tests/golden/0.2.0"
EXPECTED = SOURCE / "tests/golden/expected"
PROFILES = ["host", "gpu", "mpi", "merged"]
# The arguments that write each expected file.
COMMANDS = {
    **{
        f"{name}.{extension}": f"report {name}.json"
        for name in PROFILES[:3]
        for extension in ("txt", "json", "cali", "csv", "folded")
    },
    **{f"merged.{extension}": "report host.json gpu.json" for extension in ("txt", "json", "cali")},
    **{f"{name}.whatif.txt": f"whatif {name}.json" for name in PROFILES[:3]},
    **{f"{name}.flat.txt": f"report {name}.json --flat" for name in PROFILES[:3]},
    "gpu.roofline.txt": "report gpu.json --roofline --filter update",
    "diff.txt": "diff host.json merged.json",
}


@pytest.fixture(autouse=True)
def copies(clean_folder):
    """Here, so that no output names the checkout."""
    shutil.copytree(KEPT, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", COMMANDS)
def test_output_is_as_expected(name):
    actual = Path("actual." + name)
    assert perfscope(*COMMANDS[name].split(), "-o", actual).stderr == ""
    if "UPDATE_GOLDEN" in os.environ:
        shutil.copy(actual, EXPECTED / name)
    assert actual.read_bytes().decode() == (EXPECTED / name).read_bytes().decode()


@pytest.mark.parametrize("name", PROFILES)
def test_a_kept_profile_opens_whole(name):
    kept = load(f"{name}.json")
    assert kept["metadata"]["perfscope_version"] == "0.2.0"
    assert perfscope("report", f"{name}.json", "-o", "again.json").stderr == ""
    del kept["findings"]  # They are worked out anew.
    assert holds(json.loads(Path("again.json").read_text()), kept)
