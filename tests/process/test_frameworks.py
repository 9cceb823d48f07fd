"""Checks under other test frameworks, in the builds that the unit tests do not cover."""

from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, files, run

COMPILED = ["-DPERFSCOPE_COMPILED", BUILD / "libperfscope_compiled.a"]
DOCTEST = "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>"
CATCH2 = "#include <catch2/catch.hpp>"
TEST = """
#include <perfscope/testing.hpp>
#include <thread>
void quick() { PERFSCOPE_SCOPE("quick"); }
void slow() { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }
TEST_CASE("holds") {
  const perfscope::Profile profile = perfscope::measure(quick);
  CHECK(that(profile, {"quick"}).calls().equals(1));
  CHECK(perfscope::no_slower_than(quick, slow));
}
TEST_CASE("breaks") {
  const perfscope::Profile profile = perfscope::measure(quick);
  CHECK(that(profile, {"quick"}).calls().equals(2));
}
"""


def build(source, *flags):
    Path("test.cpp").write_text(source)
    run("g++", "-std=c++17", "-Wall", "-Werror", f"-I{SOURCE}/include", "test.cpp", *flags)


@pytest.mark.parametrize(
    ("framework", "flags", "select"),
    [(DOCTEST, [], "-tc={}"), (CATCH2, [*COMPILED, "-lCatch2WithMain"], "{}")],
    ids=["doctest-header-only", "catch2-compiled"],
)
def test_a_framework_needs_only_the_check(framework, flags, select):
    build(framework + TEST, *flags)
    assert run("./a.out", select.format("holds")).stderr == ""
    assert files() == ["a.out", "test.cpp"]
    broken = run("./a.out", select.format("breaks"), status=1)
    assert 'fail: calls of {"quick"}: 1; expected 2' in broken.stdout
    off = run("./a.out", select.format("holds"), status=None, PERFSCOPE_ENABLE="0")
    assert off.stdout.count("recording is off") == 2


def test_every_check_fails_when_disabled():
    source = """
        #include <iostream>
        #include <perfscope/benchmark.hpp>
        #include <perfscope/testing.hpp>
        using namespace perfscope;
        void on_device(benchmark::State& state) { profile_device_iterations(state, [] {}); }
        BENCHMARK(on_device)->UseManualTime();
        int main() {
          const auto work = [](auto...) {};
          const Profile profile = measure(work);
          std::cout << that(profile).time().at_most(std::chrono::hours(1))
                    << no_slower_than(work, work) << faster_than(work, work)
                    << grows_no_faster_than(work, {1, 9}, order::linear);
          benchmark::RunSpecifiedBenchmarks();
        }"""
    build(source, "-DPERFSCOPE_DISABLE", "-lbenchmark")
    output = run("./a.out").stdout
    assert (output.count("fail: "), output.count("recording is off")) == (4, 5)
