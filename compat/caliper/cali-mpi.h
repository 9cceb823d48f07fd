/* MPI calls are timed by perfscope's MPI plugin, which needs no call from the program. */

#ifndef PERFSCOPE_COMPAT_CALIPER_CALI_MPI_H
#define PERFSCOPE_COMPAT_CALIPER_CALI_MPI_H

#include "cali.h"

#define cali_mpi_init cali_init

#endif
