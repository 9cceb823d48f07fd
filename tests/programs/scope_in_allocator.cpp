// perfscope's own allocations run through these scopes too.
#include <cstdlib>
#include <perfscope.hpp>
#include <thread>

void* operator new(std::size_t size) {
  PERFSCOPE_SCOPE("new");
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

int main() {
  PERFSCOPE_FUNCTION();
  std::thread([] { perfscope::begin_region("a region that its thread leaves open"); }).join();
  perfscope::set_metadata("a key that is too long for a small string", 1);
  return perfscope::snapshot().regions.empty() ? 1 : 0;
}
