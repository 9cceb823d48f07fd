// Small programs in one, picked by the first argument.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

namespace {

void call(const std::string& name);

// Before the include, so that it is constructed before anything of perfscope's.
struct Static {
  Static() {
    if (wanted) call("static constructor");
  }
  ~Static() {
    if (wanted) call("static destructor");
  }
  bool wanted = std::getenv("WITH_STATICS") != nullptr;
} const earliest;

}  // namespace

#include <perfscope.hpp>

namespace {

void call(const std::string& name) { PERFSCOPE_SCOPE(name); }

void tree(const char*) {
  PERFSCOPE_SCOPE("main");
  for (int step = 0; step < 100; ++step) {
    PERFSCOPE_ITERATION("step");
    const perfscope::Scope solve("solve");
    solve.add_flops(1.5);
    solve.add_bytes(8);
    solve.add_items(1);
  }
  const perfscope::Parent parent = perfscope::current();
  std::thread([=] { const perfscope::Scope load("load", parent); }).join();
  perfscope::set_metadata("grid", 512);
  perfscope::set_metadata("dt", 2.0);
  perfscope::set_metadata("tolerance", 0.25);
  perfscope::set_metadata("implicit", true);
  perfscope::set_metadata("residual", std::nan(""));
  perfscope::set_metadata("region", "north");
}

/// Each line of the input is a name in hexadecimal. It names a region, a child, and a metadata
/// pair.
void names(const char*) {
  std::string name;
  for (int c = std::getchar(); c != EOF; c = std::getchar()) {
    if (c != '\n') {
      const char digits[] = {static_cast<char>(c), static_cast<char>(std::getchar()), '\0'};
      name += static_cast<char>(std::strtol(digits, nullptr, 16));
      continue;
    }
    PERFSCOPE_SCOPE(name);
    call(name);
    perfscope::set_metadata("key " + name, name);
    name.clear();
  }
}

void in_locale(const char* locale) {
  if (std::setlocale(LC_ALL, locale) == nullptr) std::exit(77);
  tree(nullptr);
  const perfscope::Profile profile = perfscope::snapshot();
  for (const std::string name : {"local", "plain"}) {
    for (const char* extension : {".txt", ".json", ".cali"})
      perfscope::write(profile, name + extension);
    std::setlocale(LC_ALL, "C");
  }
}

void change_directory(const char* directory) {
  if (chdir(directory) != 0) std::exit(1);
  tree(nullptr);
}

void configured(const char* output) {
  perfscope::Config config;
  config.output = output;
  config.max_depth = 2;
  config.exclude = "load";
  perfscope::configure(config);
  tree(nullptr);
}

void write_to(const char* path) {
  tree(nullptr);
  const perfscope::Status status = perfscope::write(perfscope::snapshot(), path);
  std::puts(status ? "written" : status.message().c_str());
}

void flush_and_die(const char*) {
  PERFSCOPE_SCOPE("main");
  call("done");
  _exit(perfscope::flush() ? 0 : 1);
}

void exit_inside(const char*) {
  PERFSCOPE_SCOPE("main");
  PERFSCOPE_SCOPE("fatal error");
  std::exit(3);
}

void detached(const char*) {
  static std::atomic<bool> started;
  std::thread([] {
    for (unsigned i = 0;; ++i) {
      call(i % 2 == 0 ? "spin" : std::to_string(i % 999));
      started = true;
    }
  }).detach();
  while (!started) std::this_thread::yield();
}

void forks(const char*) {
  PERFSCOPE_SCOPE("main");
  call("before");
  // clang 14's ASan does not lock its allocator for a fork, and a thread that is starting uses it.
  usleep(100'000);
  if (fork() == 0) return call("child");
  wait(nullptr);
  call("after");
}

}  // namespace

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(const char*);
  } scenarios[] = {{"tree", tree},
                   {"names", names},
                   {"in_locale", in_locale},
                   {"change_directory", change_directory},
                   {"configured", configured},
                   {"write_to", write_to},
                   {"flush_and_die", flush_and_die},
                   {"exit_inside", exit_inside},
                   {"detached", detached},
                   {"forks", forks},
                   {"nothing", [](const char*) {}}};
  for (const auto& scenario : scenarios) {
    if (argc > 1 && std::strcmp(argv[1], scenario.name) == 0) {
      scenario.run(argv[2]);
      return 0;
    }
  }
  return 2;
}
