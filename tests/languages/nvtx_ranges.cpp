#include <cerrno>
#include <cstdlib>
#include <perfscope.hpp>
#include <thread>

// With an argument, that tool attaches while a scope is open.
int main(int argc, char** argv) {
  errno = 0;
  {
    PERFSCOPE_SCOPE("outer");
    if (argc > 1) {
      setenv("NVTX_INJECTION64_PATH", argv[1], 1);  // NOLINT(concurrency-mt-unsafe)
      perfscope::configure({});
    }
    for (int i = 0; i < 2; ++i) PERFSCOPE_SCOPE("inner");
    perfscope::begin_region(std::string_view("io and more", 2));
    perfscope::end_region("io");
  }
  const int error = errno;
  std::thread([] { perfscope::begin_region("left open"); }).join();
  return error;
}
