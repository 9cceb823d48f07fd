"""The ways to build with perfscope, each from outside the checkout."""

import re
from pathlib import Path

import pytest
from conftest import PROGRAMS, SOURCE, calls, run

STRICT = ["-Werror", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion"]
WHOLE_API = SOURCE / "tests/programs/whole_api.cpp"
LIBRARY = SOURCE / "tests/programs/library.cpp"
TREE = {"main": 1, "main/label": 3, "main/step": 1, "main/scope": 1, "main/scope/io": 1}


def build(compiler, *arguments):
    result = run(compiler, "-std=c++17", *STRICT, f"-I{SOURCE}/include", *arguments)
    assert result.stderr == ""


@pytest.mark.parametrize(
    "command",
    [
        "g++",
        "g++ -O3 -ffast-math -fno-exceptions -fno-rtti -static",
        "clang++ -O2 -fno-exceptions -fno-rtti -std=c++20",
        "clang++ -stdlib=libc++ -std=c++2b",
    ],
)
def test_one_include_path_is_a_complete_build(command):
    build(*command.split(), "-DENTRY=main", WHOLE_API)
    run("./a.out", PERFSCOPE_OUTPUT="run.json")
    assert calls() == TREE


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_disabled_annotations_leave_nothing(compiler):
    build(compiler, "-O1", "-DPERFSCOPE_DISABLE", "-DENTRY=main", WHOLE_API)
    assert run("./a.out").stderr == ""

    def assembly(body):
        Path("f.cpp").write_text(f"#include <perfscope.hpp>\nint f(int n) {{ {body} return n; }}")
        build(compiler, "-O1", "-DPERFSCOPE_DISABLE", "-S", "f.cpp")
        return re.findall(r"^\t[a-z].*", Path("f.s").read_text(), re.MULTILINE)

    assert assembly("") == assembly("""
        PERFSCOPE_FUNCTION(); PERFSCOPE_SCOPE(std::to_string(++n)); PERFSCOPE_ITERATION("i");
        perfscope::Scope s("s"); s.add_flops(n); perfscope::begin_region("r");""")


def test_files_with_different_macros_link_together_under_lto():
    Path("main.cpp").write_text("int a(), b(), c(); int main() { return a() + b() + c(); }")
    for name, flags in {"a": [], "b": ["-DPERFSCOPE_DISABLE"], "c": []}.items():
        build("g++", "-flto", "-c", f"-DENTRY={name}", *flags, WHOLE_API, "-o", name + ".o")
    build("g++", "-flto=2", "-Wl,--gc-sections", "main.cpp", "a.o", "b.o", "c.o")
    run("./a.out", PERFSCOPE_OUTPUT="run.json")
    assert {path for path in calls() if "/" not in path} == {"a", "c"}
    assert run("readelf", "-n", "a.out").stdout.count("  perfscope ") == 1


def module(name, *command):
    build(*command, "-shared", "-fPIC", f"-DLIBRARY={name}", LIBRARY, "-o", f"{name}.so")
    return f"./{name}.so", name


def test_modules_from_gcc_and_clang_share_a_tree_however_they_bind():
    modules = module("a", "clang++", "-Wl,-Bsymbolic"), (PROGRAMS / "libfirst_module.so", "first")
    run(PROGRAMS / "annotated_loader", *modules[0], *modules[1], PERFSCOPE_OUTPUT="run.json")
    assert {"main/a", "main/first", "main/linked"} <= set(calls())


def test_an_incompatible_build_is_kept_apart_and_loses_nothing():
    other = module("other", "g++", "-D_GLIBCXX_DEBUG")
    result = run(PROGRAMS / "annotated_loader", *other, PERFSCOPE_OUTPUT="run.json")
    [line] = result.stderr.splitlines()
    assert "incompatible" in line
    assert "main/linked" in calls()
    assert calls("run.v3_debug.json") == {"other loads": 1, "other": 2, "other unloads": 1}


def test_every_included_backend_and_exporter_has_a_forwarder():
    headers = [
        path
        for top in ("include", "backends", "exporters")
        for path in (SOURCE / top).rglob("*.hpp")
    ]
    included = {
        name
        for path in headers
        for name in re.findall("#include <(perfscope/.*?)>", path.read_text())
    }
    assert len(included) > 20
    assert [name for name in included if not (SOURCE / "include" / name).exists()] == []
