// Small Kokkos programs in one, picked by the first argument. None of them knows of perfscope.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include "program.hpp"

namespace profiling = Kokkos::Profiling;
using Vector = Kokkos::View<double*, Kokkos::HostSpace>;

namespace physics {
struct Tag {};
struct Advect {
  void operator()(int) const {}
  void operator()(Tag, int) const {}
};
}  // namespace physics

void report_kernel(const char* name, std::uint32_t device, const std::function<void()>& launch) {
  std::uint64_t id = 0;
  profiling::beginParallelFor(name, device, &id);
  launch();
  profiling::endParallelFor(id);
}

namespace {

void nothing(const char* label = "nothing") {
  Kokkos::parallel_for(label, 1, [](int) {});
}

void everything() {
  Kokkos::Tools::declareMetadata("mesh", "fine");
  const Vector x("x", 1000);
  profiling::pushRegion("solve");
  for (int step = 0; step < 3; ++step) {
    const Vector y("y", 500U << step % 2);
    Kokkos::parallel_for("fill", 1000, [=](int i) { x(i) = i; });
    double sum = 0;
    Kokkos::parallel_reduce(
        "sum", 1000, [=](int i, double& part) { part += x(i); }, sum);
    Kokkos::parallel_scan("prefix", 1000, [=](int i, double& part, bool) { part += x(i); });
    if (step == 1) Kokkos::deep_copy(y, x);
    profiling::markEvent("stepped");
  }
  profiling::popRegion();
  Kokkos::fence();
  static const void* const leaked = Kokkos::kokkos_malloc<Kokkos::HostSpace>("leak", 64);
  std::printf("%d %s\n", leaked != nullptr ? KOKKOS_VERSION : 0,
              Kokkos::DefaultExecutionSpace::name());
}

void unlabelled() {
  Kokkos::parallel_for(1, physics::Advect{});
  Kokkos::parallel_for(Kokkos::RangePolicy<physics::Tag>(0, 1), physics::Advect{});
  Kokkos::parallel_for(1, [](int) {});
  for (const char* label : {"f", "1D", "2D", "Normalize", "Z"}) nothing(label);
}

void sections() {
  std::uint32_t a = 0;
  std::uint32_t b = 0;
  profiling::createProfileSection("a", &a);
  profiling::createProfileSection("b", &b);
  for (int i = 0; i < 2; ++i) {
    profiling::startSection(a);
    profiling::startSection(b);
    profiling::stopSection(a);
    nothing();
    profiling::stopSection(b);
  }
  profiling::destroyProfileSection(a);
  profiling::startSection(b);
}

void workers() {
  Kokkos::parallel_for("kernel", 64, [](int) {
    profiling::pushRegion("body");
    in_own_scope("own", [] {});
    profiling::popRegion();
  });
}

void extra_pop() {
  profiling::pushRegion("outer");
  in_own_scope("own", [] {
    for (int i = 0; i < 3; ++i) profiling::popRegion();
    nothing();
  });
  nothing();
  profiling::popRegion();
}

void failed_copies() {
  for (int i = 0; i < 3; ++i) {
    profiling::pushRegion("try");
    const auto host = profiling::make_space_handle("Host");
    profiling::beginDeepCopy(host, "to", nullptr, host, "from", nullptr, 100);  // And it throws.
    profiling::popRegion();
  }
}

void missing_pop() {
  in_own_scope("own", [] { profiling::pushRegion("forgotten"); });
  nothing();
}

void devices() {
  const auto copy = [](const char* to, const char* from, const char* label,
                       const std::function<void()>& inside) {
    profiling::beginDeepCopy(profiling::make_space_handle(to), "to", nullptr,
                             profiling::make_space_handle(from), label, nullptr, 100);
    inside();
    profiling::endDeepCopy();
  };
  std::uint64_t id = 0;
  copy("Cuda", "Host", "async", [] {});
  copy("Cuda", "Host", "Scalar", [] {});
  copy("Cuda", "Host", "(none)", [] {});
  copy("CudaHostPinned", "Cuda", "blocking", [&id] {
    Kokkos::Tools::beginFence("wait", cuda_instance, &id);
    Kokkos::Tools::endFence(id);
  });
  report_kernel("on device", cuda_instance, [] {});
}

void copies() {
  const Vector a("a", 100);
  const Vector b("b", 100);
  const Vector c("c", 100);
  const Vector zeros("zeros", 100);
  for (int i = 0; i < 100; ++i) a(i) = i;
  for (int i = 0; i < 3; ++i) Kokkos::deep_copy(b, a);
  Kokkos::deep_copy(c, a);
  Kokkos::deep_copy(a, b);
  Kokkos::deep_copy(c, zeros);
  Kokkos::deep_copy(a, a);
  ++a(0);
  for (int i = 0; i < 2; ++i) Kokkos::deep_copy(Vector("new", 100), a);

  const auto report = [](const char* label, const char* to_space, const void* to,
                         const char* from_space, const void* from, std::uint64_t bytes) {
    std::uint64_t id = 0;
    profiling::beginDeepCopy(profiling::make_space_handle(to_space), label, to,
                             profiling::make_space_handle(from_space), "x", from, bytes);
    if (label != std::string("async")) Kokkos::Tools::beginFence("wait", cuda_instance, &id);
    Kokkos::Tools::endFence(id);
    profiling::endDeepCopy();
  };
  const void* const unreadable = reinterpret_cast<const void*>(4096);
  report("send", "Cuda", unreadable, "Host", a.data(), 800);
  report("blocking", "Host", a.data(), "Cuda", unreadable, 800);
  report("async", "Host", a.data(), "Cuda", unreadable, 800);
  report("too long", "Cuda", unreadable, "Host", b.data(), 1U << 30U);
}

void strided() {
  const Kokkos::View<double**, Kokkos::LayoutRight> grid("grid", 100, 100);
  Kokkos::deep_copy(Vector("halo", 100), Kokkos::subview(grid, Kokkos::ALL, 0));
  Kokkos::deep_copy(Kokkos::subview(grid, Kokkos::ALL, 0), 1.0);
  Kokkos::deep_copy(Vector("whole", 100), Vector("source", 100));
}

/// The fence before the copy waits for a kernel.
void behind_kernel() {
  std::uint64_t id = 0;
  profiling::beginDeepCopy(profiling::make_space_handle("Host"), "to", &id,
                           profiling::make_space_handle("Cuda"), "from", nullptr, 8);
  Kokkos::Tools::beginFence("Kokkos::deep_copy: pre copy fence", cuda_instance, &id);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  Kokkos::Tools::endFence(id);
  profiling::endDeepCopy();
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::map<std::string, void (*)()> scenarios{
      {"everything", everything},   {"unlabelled", unlabelled},
      {"sections", sections},       {"failed_copies", failed_copies},
      {"workers", workers},         {"extra_pop", extra_pop},
      {"missing_pop", missing_pop}, {"devices", devices},
      {"copies", copies},           {"special", special_scenario},
      {"strided", strided},         {"behind_kernel", behind_kernel}};
  in_own_scope("main", [&] {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    scenarios.at(argv[1])();
  });
}
