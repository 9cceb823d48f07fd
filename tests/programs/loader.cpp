// Opens each module in turn, calls its function on two threads and closes it.
// Arguments: pairs of a path and a function's name.
#include <dlfcn.h>

#include <thread>

#ifdef ANNOTATED
#include <perfscope.hpp>
extern "C" void linked();
#endif

int main(int argc, char** argv) {
#ifdef ANNOTATED
  PERFSCOPE_FUNCTION();
  linked();
#endif
  for (int i = 1; i + 1 < argc; i += 2) {
    void* const module = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (module == nullptr) return 1;
    const auto function = reinterpret_cast<void (*)()>(dlsym(module, argv[i + 1]));
    function();
    std::thread(function).join();
    dlclose(module);
  }
}
