// Runs for each file with annotations, before its module's own initialisers. Looking for the
// runtime at the first scope would not be safe in a forked child or a signal handler.

#ifndef PERFSCOPE_DETAIL_ANNOTATE_START_FILE_H
#define PERFSCOPE_DETAIL_ANNOTATE_START_FILE_H

#include <perfscope/detail/annotate/link.h>

// NOLINTBEGIN(modernize-*): this is C too.

__attribute__((constructor(101))) static void perfscope_start_file(void) {
#ifndef __OPTIMIZE__
  __atomic_fetch_add(&PERFSCOPE_THIS_MODULE.unoptimised_files, 1U, __ATOMIC_RELAXED);
#endif
  const struct perfscope_runtime* const runtime = perfscope_find_runtime();
  if (runtime != PERFSCOPE_NULL) runtime->join(&PERFSCOPE_THIS_MODULE);
}

// NOLINTEND(modernize-*)

#endif
