"""Each region's allocations."""

import ctypes.util
import shutil

import pytest
from conftest import BUILD, run
from profiles import perfscope
from programs import build, record, report, rules

EVERY_WAY = """#include <malloc.h>
#include <cstring>
#include <thread>
struct alignas(256) Wide { char bytes[256]; };
void* volatile kept;
template <class T> T* keep(T* block) { kept = block; return block; }
int main() {
  PERFSCOPE_SCOPE("all");
  void* held;
  { PERFSCOPE_SCOPE("holds"); held = keep(malloc(5000000)); }
  {
    PERFSCOPE_SCOPE("every way");
    free(keep(realloc(keep(calloc(10, 10)), 1000)));
    free(keep(aligned_alloc(64, 640)));
    delete keep(new int);
    delete[] keep(new char[7]);
    Wide* wide = keep(new Wide);
    if (reinterpret_cast<std::size_t>(wide) % 256 != 0) return 1;
    delete wide;
    void* filled = keep(malloc(24));
    std::memset(filled, 255, malloc_usable_size(filled));
    free(keep(filled));
  }
  { PERFSCOPE_SCOPE("none"); }
  std::thread([=] { PERFSCOPE_SCOPE("frees"); free(held); }).join();
  { PERFSCOPE_SCOPE("later"); free(keep(malloc(4000000))); }
}"""


@pytest.mark.parametrize("allocator", [None, "tcmalloc_minimal"])
def test_counts_are_exact_over_any_allocator(allocator):
    preload = {"LD_PRELOAD": ctypes.util.find_library(allocator)} if allocator else {}
    if None in preload.values():
        pytest.skip(f"{allocator} is not installed")
    build(EVERY_WAY)
    profile, regions = record("--heap", **preload)
    every_way = regions["all/every way"]["heap"]
    assert (every_way["allocations"], every_way["bytes"]) == (7, 1100 + 640 + 4 + 7 + 256 + 24)
    assert every_way["peak_bytes"] == 1000
    assert regions["all/none"]["heap"]["allocations"] == 0
    assert regions["all/holds"]["heap"]["at_peak_bytes"] == 5_000_000
    assert regions["all/later"]["heap"]["at_peak_bytes"] == 0
    assert 5_000_000 < regions["all"]["heap"]["peak_bytes"] < 5_010_000
    assert profile["heap"]["bytes"] > 9_000_000
    assert "heap" not in record()[0]


def test_a_hot_loop_is_found_and_diff_shows_it():
    source = """#include <thread>
    void* volatile kept;
    int main(int argc, char**) {
      const auto work = [=] {
        PERFSCOPE_SCOPE("step");
        for (int i = 0; i < (argc > 1 ? 2000000 : 10); ++i) {
          void* block = malloc(40);
          kept = block;
          free(block);
        }
      };
      std::thread other(work);
      work();
      other.join();
    }"""
    build(source)
    assert "hot_allocations" not in rules(record("--heap")[0])
    shutil.copy("run.json", "base.json")
    profile, regions = record("--heap", command=("./app", "hot"))
    assert regions["step"]["heap"]["allocations"] == 4_000_000
    assert "hot_allocations" in rules(profile)
    assert "4000000" in report()
    assert "allocations" in perfscope("diff", "base.json", "run.json").stdout


def test_a_unit_test_asserts_allocations():
    source = """#include <perfscope/testing.hpp>
    void* volatile kept;
    int main() {
      using perfscope::that;
      const auto steps = [] {
        for (int i = 0; i < 3; ++i) {
          { PERFSCOPE_SCOPE("step"); }
          PERFSCOPE_SCOPE("grows");
          free(kept = malloc(10));
        }
      };
      steps();
      const auto profile = perfscope::measure(steps);
      for (const auto& check : {that(profile, {"step"}).allocations().equals(0),
                                that(profile, {"grows"}).allocations().equals(3),
                                that(profile).allocations().equals(3),
                                that(profile, {"grows"}).bytes_allocated().equals(30),
                                that(profile, {"grows"}).allocations().equals(0)})
        std::printf("%d", bool(check));
    }"""
    plugin = BUILD / "plugins/heap/libperfscope_heap.so"
    build(source, "-O0", "-DPERFSCOPE_COMPILED", BUILD / "libperfscope_compiled.a")
    assert run("./app", LD_PRELOAD=plugin).stdout == "11110"
    assert run("./app").stdout == "00000"
