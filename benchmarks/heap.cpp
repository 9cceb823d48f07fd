// What the heap plugin adds to a malloc and its free, over the C library's own. To time another
// tool the same way, preload it.
#include <dlfcn.h>

#include <cstdlib>

#include "compare.hpp"

namespace {

void malloc_and_free(benchmark::State& state) {
  PERFSCOPE_SCOPE("allocates");
  void* const libc = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  const auto size = static_cast<std::size_t>(state.range());
  const auto through = [size](void* (*allocate)(std::size_t), void (*release)(void*)) {
    return time_block([=] {
      void* block = allocate(size);
      benchmark::DoNotOptimize(block);
      release(block);
    });
  };
  const auto difference = [&] {
    return through(&std::malloc, &std::free) -
           through(reinterpret_cast<decltype(&std::malloc)>(dlsym(libc, "malloc")),
                   reinterpret_cast<decltype(&std::free)>(dlsym(libc, "free")));
  };
  compare_blocks(state, difference, [] { return time_block(literal_scope); });
}
BENCHMARK(malloc_and_free)->Arg(32)->Arg(4000)->Arg(100'000);

}  // namespace

int main(int argc, char** argv) { return run_benchmarks(argc, argv); }
