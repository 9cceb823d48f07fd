"""The first screen of a report."""

import os
import re

import pytest
from profiles import MS
from programs import build, record, report, words


def test_the_summary_adds_up_and_tells_its_parts_apart():
    source = """int main() {
      int ends[2];
      if (pipe(ends) != 0) return 1;
      spin(150, CLOCK_THREAD_CPUTIME_ID);
      usleep(400000);
      if (vfork() == 0) {
        dup2(ends[1], 1);
        execlp("sh", "sh", "-c", "sleep 0.2; echo", nullptr);
      }
      char byte;
      return read(ends[0], &byte, 1) != 1;
    }"""
    build(source)
    profile, _ = record()
    summary = profile["summary"]
    assert sum(summary.values()) == profile["elapsed_ns"]
    assert summary["computing_ns"] == pytest.approx(150 * MS, rel=0.3)
    assert summary["blocked_ns"] == pytest.approx(400 * MS, rel=0.2)
    assert summary["io_ns"] > 190 * MS


def test_it_fits_25_lines_and_breaks_no_name():
    name = "a name with many words that would be broken at any of them"
    source = f"""int main() {{
      for (int step = 0; step < 20; ++step) for (int i = 0; i < 30; ++i) {{
        char name[99];
        std::snprintf(name, sizeof name, "{name} %d", i);
        PERFSCOPE_SCOPE(name);
        usleep(step == 0 ? 10000 : 1);
      }}
    }}"""
    build(source)
    record()
    screen = re.split(r"\n\n(?:region |the (?:other )?findings in full)", report())[0]
    assert len(screen.splitlines()) <= 25
    assert "limits this run" in screen.splitlines()[1]
    assert screen.index("Peak memory") < screen.index("slow first call") < screen.index("hot spots")
    assert screen.count(name) == words(screen).count(name) > 1


def test_wrong_pinning_is_named():
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        pytest.skip("it needs two cores")
    build('int main() { _Pragma("omp parallel num_threads(2)") spin(100); }', "-fopenmp")
    record(command=("taskset", "-c", str(cores[0]), "./app"))
    assert f"wrong pinning: 2 threads are bound to core {cores[0]}," in words(report())
    record()
    assert "pinning:" not in report()
    assert "It ran as 2 threads on" in words(report())
