"""The program does not notice the sampler. These programs abort if they do."""

from pathlib import Path

import pytest
from conftest import BUILD, calls, run
from profiles import perfscope
from stacks import DISTURBED, FOLDER, NO_PERF_EVENTS, PLUGIN, record, stacks, time_in


@pytest.mark.parametrize("start", [(), NO_PERF_EVENTS], ids=["usual", "timers"])
def test_no_system_call_is_interrupted(start):
    frames = record(*start, DISTURBED, "sleeps")["sampled"]["frames"]
    assert sum(frame.get("samples", 0) for frame in frames) > 0


@pytest.mark.parametrize(
    "name", ["takes_every_signal", "waits_for_urgent_signal", "is_alone", "has_small_stacks"]
)
def test_the_program_keeps_what_is_its_own_and_sampling_goes_on(name):
    record(DISTURBED, name)
    assert time_in(stacks(), "work") > 130


def test_threads_that_throw_allocate_and_load():
    record(DISTURBED, "throws_and_loads", FOLDER)
    found = stacks()
    assert time_in(found, "throws") > 0
    assert time_in(found, "in_one") > 0
    assert time_in(found, "in_other") > 0


def test_main_may_still_set_the_environment():
    perfscope("run", "--", DISTURBED, "sets_its_output")
    assert calls("own.json") == {"main": 1}


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_program_with_a_sanitizer_runs(sanitizer):
    Path("app.c").write_text("""#include <pthread.h>
        void* run(void* own) { for (volatile int i = 0; i < 20000000;) ++i; return own; }
        int main(void) {
          pthread_t t;
          pthread_create(&t, 0, run, 0);
          return pthread_join(t, 0) + 5;
        }""")
    run("gcc", f"-fsanitize={sanitizer}", "app.c")
    if run("./a.out", status=None).returncode != 5:
        pytest.skip("this sanitizer does not work here")
    perfscope("run", "--", "./a.out", status=5)


def test_the_plugin_brings_no_library_that_could_replace_the_programs():
    assert not {"libstdc++", "libunwind", "libdw", "libz"} & {
        word.partition(".")[0] for word in run("ldd", PLUGIN).stdout.split()
    }
    for library in (PLUGIN, BUILD / "plugins/symbols/libperfscope_symbols.so"):
        assert " _Z" not in run("nm", "-D", "--defined-only", library).stdout
