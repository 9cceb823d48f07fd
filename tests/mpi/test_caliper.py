"""A job that was annotated for Caliper."""

from pathlib import Path

from conftest import BUILD, SOURCE, files, run
from launch import launch, ranks

PROGRAM = """
    #include <caliper/cali-manager.h>
    #include <caliper/cali-mpi.h>
    #include <mpi.h>
    int main(void) {
      MPI_Init(NULL, NULL);
      cali_mpi_init();
      cali_ConfigManager manager;
      cali_ConfigManager_new(&manager);
      cali_ConfigManager_add(&manager, "runtime-report,spot(output=a.cali)");
      cali_ConfigManager_start(&manager);
      CALI_WRAP_STATEMENT("solve", MPI_Barrier(MPI_COMM_WORLD));
      cali_ConfigManager_flush(&manager);
      return MPI_Finalize();
    }"""


def test_a_managers_flush_gives_one_profile_for_the_job():
    Path("job.c").write_text(PROGRAM)
    libraries = [BUILD / "src/caliper/libperfscope_caliper.a", BUILD / "libperfscope_compiled.a"]
    run("mpicc", f"-I{SOURCE}/compat", "job.c", *libraries, "-lstdc++", "-lm")
    said = launch(ranks(2, "./a.out")).stderr
    assert said.count("elapsed") == 1
    assert "2 ranks" in said
    assert files() == ["a.cali", "a.out", "job.c"]
