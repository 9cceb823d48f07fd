"""Each region's reads and writes."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, load, run
from programs import build, record, report, rules

EVERY_WAY = """#include <sys/uio.h>
#include <fstream>
static char data[100000];
int main() {
  {
    PERFSCOPE_SCOPE("calls");
    const int file = open("data", O_RDWR | O_CREAT | O_TRUNC, 0600);
    iovec parts[] = {{data, 10}, {data, 20}};
    if (write(file, data, 100) + writev(file, parts, 2) + pread(file, data, 999, 0) != 260)
      return 1;
  }
  {
    PERFSCOPE_SCOPE("stdio");
    FILE* file = fopen("data", "w+");
    for (int i = 0; i < 5000; ++i) fprintf(file, "%9d\\n", i);
    rewind(file);
    while (fgets(data, 99, file)) {}
    fclose(file);
  }
  {
    PERFSCOPE_SCOPE("streams");
    std::ofstream out("data");
    for (int i = 0; i < 100000; ++i) out << "line" << std::endl;
    std::ifstream("data").read(data, sizeof data);
  }
  usleep(50000);  // A shorter run has no findings.
}"""


def test_system_calls_stdio_and_streams():
    build(EVERY_WAY)
    profile, regions = record()
    moved = {name: (r["io"]["read_bytes"], r["io"]["written_bytes"]) for name, r in regions.items()}
    assert moved == {"calls": (130, 130), "stdio": (50_000, 50_000), "streams": (100_000, 500_000)}
    assert regions["streams"]["io"]["writes"] == 100_000
    assert "small_reads_and_writes" in rules(profile)
    assert "small reads and writes in streams" in report()


def test_counts_agree_with_strace():
    if not shutil.which("strace") or run("strace", "true", status=None).returncode != 0:
        pytest.skip("strace is missing, or may not trace")
    build(EVERY_WAY)
    _, regions = record()
    run("strace", "-o", "calls", "-P", Path("data").resolve(), "./app")
    for key, names in {"reads": "read|pread64", "writes": "write|writev"}.items():
        traced = re.findall(rf"^(?:{names})\(", Path("calls").read_text(), re.MULTILINE)
        assert sum(region["io"][key] for region in regions.values()) == len(traced)


def test_preloaded_by_hand():
    build(EVERY_WAY)
    run("./app", LD_PRELOAD=BUILD / "plugins/io/libperfscope_io.so", PERFSCOPE_OUTPUT="run.json")
    assert load()["io"]["written_bytes"] == 550_130
