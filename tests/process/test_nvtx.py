"""Scopes as NVTX ranges, seen by a small tool."""

import pytest
from conftest import BUILD, SOURCE, calls, run

FOLDER = SOURCE / "tests/languages"
TREE = {"outer": 1, "outer/inner": 2, "outer/io": 1, "left open": 1}
PROJECT = f"""
    cmake_minimum_required(VERSION 3.21)
    project(user C CXX)
    set(PERFSCOPE_COMPONENTS nvtx)
    add_subdirectory({SOURCE} perfscope)
    add_executable(ranges {FOLDER}/nvtx_ranges.cpp)
    target_compile_options(ranges PRIVATE -Wall -Wextra -Werror)
    target_compile_definitions(ranges PRIVATE PERFSCOPE_COMPILED)
    target_link_libraries(ranges perfscope::nvtx {BUILD}/libperfscope_compiled.a)
    add_library(tool MODULE {FOLDER}/nvtx_injection.c)
    target_link_libraries(tool perfscope::nvtx)"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nvtx")
    (folder / "CMakeLists.txt").write_text(PROJECT)
    if "needs the NVTX" in run("cmake", folder, "-B", folder, "-GNinja", status=None).stderr:
        pytest.skip("no NVTX headers")
    run("cmake", "--build", folder)
    return folder


def ranges(built, *arguments, **variables):
    return run(built / "ranges", *arguments, PERFSCOPE_OUTPUT="run.json", **variables).stdout


def test_scopes_become_nested_ranges_and_stay_in_the_profile(built):
    seen = ranges(built, NVTX_INJECTION64_PATH=built / "libtool.so")
    assert seen == "(outer(inner)(inner)(io))(left open)"
    assert calls() == TREE


def test_an_excluded_scope_is_no_range(built):
    seen = ranges(built, NVTX_INJECTION64_PATH=built / "libtool.so", PERFSCOPE_EXCLUDE="inner")
    assert seen == "(outer(io))(left open)"


def test_a_scope_from_before_the_tool_pops_nothing(built):
    assert ranges(built, built / "libtool.so") == "(inner)(inner)(io)(left open)"


@pytest.mark.parametrize("tool", ["", "missing.so"])
def test_without_a_tool_the_profile_is_the_same(built, tool):
    assert ranges(built, NVTX_INJECTION64_PATH=tool) == ""
    assert calls() == TREE
