"""No include goes against the flow of data that docs/architecture.md draws."""

import os
import re

from conftest import SOURCE

# A file is in the first part that matches its name.
PARTS = {
    "support": r"support/|session/at_exit\.hpp",
    "readings": r"backends/cpu/(?!papi)",
    "profile": r"profile/|(profile|value|occupancy|findings|status)\.hpp",
    "config": r"config(/|\.hpp)",
    "recorder": r"recorder/",
    "analysis": r"analysis/",
    "exporters": r"exporters/",
    "annotations": r"(scope|control|measure)\.hpp",
    "output": r"session/output\.hpp",
    "session": r"session/",
    "backends": r"backends/",
    "testing": r"testing/",
    "entry points": r"[^/]*$",
    "command": r"tools/",
    "libraries": r"(plugins|src|compat)/",
}
BASICS = {"support", "profile"}
RECORDING = BASICS | {"readings", "config", "recorder"}
MAY_INCLUDE = {
    "support": set(),
    "readings": BASICS,
    "profile": {"support"},
    "config": {"support"},
    "recorder": RECORDING,
    "analysis": BASICS,
    "exporters": BASICS | {"analysis"},
    "annotations": RECORDING,
    "output": BASICS | {"config", "exporters", "session"},
    "session": RECORDING | {"annotations", "analysis", "exporters", "output"},
    "backends": RECORDING | {"annotations", "entry points"},
    "testing": BASICS | {"annotations", "analysis", "exporters", "entry points"},
    "entry points": set(PARTS) - {"command", "libraries"},
    "command": BASICS | {"readings", "config", "analysis", "exporters", "output"},
    "libraries": set(PARTS) - {"command"},
}
FOLDERS = ["include", "backends", "exporters", "plugins", "src", "compat", "tools"]


def short(path):
    return re.sub("^(include/)?(perfscope/)?", "", os.path.normpath(path))


def part_of(path):
    found = [part for part, pattern in PARTS.items() if re.match(pattern, short(path))]
    assert found, f"{path} is in a new folder: give it a place in PARTS and MAY_INCLUDE"
    return found[0]


def against_the_flow(path, text):
    included = re.findall("#include <(perfscope[./].*?)>", text)
    for name in re.findall('#include "(.*?)"', text):
        included.append(os.path.join(os.path.dirname(path), name))
    allowed = MAY_INCLUDE[part_of(path)] | {part_of(path)}
    return [f"{path} -> {short(name)}" for name in included if part_of(name) not in allowed]


def test_includes_follow_the_flow():
    paths = [
        path
        for folder in FOLDERS
        for path in (SOURCE / folder).rglob("*")
        if path.suffix in (".h", ".hpp", ".cpp", ".inc")
    ]
    assert len(paths) > 100
    offences = [against_the_flow(str(p.relative_to(SOURCE)), p.read_text()) for p in paths]
    assert not any(offences), "\n".join(line for lines in offences for line in lines)


def test_a_backward_include_is_caught_however_it_is_spelt():
    assert against_the_flow("exporters/a.hpp", "#include <perfscope/recorder/node.hpp>")
    assert against_the_flow("exporters/a.hpp", "#include <perfscope.hpp>")
    assert against_the_flow("backends/cuda/a.hpp", '#include "../../exporters/json.hpp"')
    assert against_the_flow("include/perfscope/recorder/a.hpp", '#include "../session/output.hpp"')
