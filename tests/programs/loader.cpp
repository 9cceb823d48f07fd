// Opens each module in turn, calls its function on two threads and closes it.
// Arguments: pairs of a path and a function's name.
#include <dlfcn.h>

#include <cstdlib>
#include <thread>
#include <vector>

#ifdef ANNOTATED
#include <perfscope.hpp>
extern "C" void linked();
#endif

void use(const char* path, const char* name) {
  void* const module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (module == nullptr) std::exit(1);
  const auto function = reinterpret_cast<void (*)()>(dlsym(module, name));
  function();
  std::thread(function).join();
  dlclose(module);
}

int main(int argc, char** argv) {
#ifdef ANNOTATED
  PERFSCOPE_FUNCTION();
  linked();
#endif
  std::vector<std::thread> loaders;
  for (int i = 1; i + 1 < argc; i += 2) {
    std::getenv("AT_ONCE") != nullptr ? void(loaders.emplace_back(use, argv[i], argv[i + 1]))
                                      : use(argv[i], argv[i + 1]);
  }
  for (std::thread& loader : loaders) loader.join();
}
