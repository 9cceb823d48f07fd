// Data that no scope recorded finds its way into the profile.
#include <perfscope/backends/gpu/activity/describe.hpp>
#include <vector>

#include "recording.hpp"

namespace {

namespace detail = perfscope::detail;

/// Stands for a vendor's tracing, which reports kernels long after the scopes that launched them.
class Tracing : public detail::Extension {
 public:
  static constexpr std::string_view id = "tracing";
  static Tracing& get() { return *detail::find_extension<Tracing>(); }

  Tracing() : Extension(id) {
    stats_.owner = this;
    stats_.device = &device_;
    stats_.type = perfscope::Kind::kernel;
  }

  void report(perfscope::Parent launched_in, detail::gpu::Span span) {
    scope_ = launched_in;
    detail::gpu::ActivityRecord record;
    record.stats = &stats_;
    record.duration = span.length();
    record.span = span;
    device_.count(record);
  }

  void add_regions(detail::RegionSink& sink) override {
    if (!scope_) return;
    const auto library = sink.child(sink.region_of(scope_->node), "blas", perfscope::Kind::host);
    sink.attach(sink.child(library, "gemm", stats_.type), stats_);
  }

  void add_to_region(perfscope::Region& region,
                     const detail::Array<detail::Attachment*>&) override {
    detail::gpu::DeviceTimesBuilder times(region);
    times.add(stats_);
    times.finish();
  }

  void add_to_process(perfscope::Profile& profile) override {
    if (scope_) describe(device_, profile.devices.emplace_back());
  }

  void forget() noexcept override {
    scope_.reset();
    stats_.clear();
    device_.usage.clear();
  }

 private:
  std::optional<perfscope::Parent> scope_;
  detail::gpu::DeviceActivity device_{0};
  detail::gpu::DeviceStats stats_;
};

using NoScope = Recording;

TEST_F(NoScope, KernelsLandUnderTheScopeThatWasOpen) {
  const perfscope::Parent solve = [] {
    PERFSCOPE_SCOPE("solve");
    pass(10);
    return perfscope::current();
  }();
  Tracing::get().report(solve, {100, 400});
  Tracing::get().report(solve, {300, 500});

  const perfscope::Profile profile = perfscope::snapshot();
  EXPECT_EQ(calls_by_path(profile),
            (CallCounts{{"solve", 1}, {"solve/blas", 0}, {"solve/blas/gemm", 0}}));
  const perfscope::Times times = region_at({"solve", "blas", "gemm"}).device.value();
  EXPECT_EQ(times.calls, 2U);
  EXPECT_EQ(times.total, 500ns);
  EXPECT_EQ(profile.devices.at(0).busy, 400ns);
  EXPECT_EQ(region_at({"solve"}).host.self, 10ns);
}

TEST_F(NoScope, WithNoScopeOpenTheyLandAtTheTopAndInNoMeasurement) {
  Tracing::get().report({}, {0, 100});
  EXPECT_EQ(calls_by_path(), (CallCounts{{"blas", 0}, {"blas/gemm", 0}}));
  EXPECT_EQ(calls_by_path(perfscope::measure([] { call("own"); })), (CallCounts{{"own", 1}}));
}

TEST_F(NoScope, ThoseFromInsideAMeasurementStayThere) {
  const perfscope::Profile measured = perfscope::measure([] {
    Tracing::get().report(perfscope::current(), {0, 100});
  });
  EXPECT_EQ(calls_by_path(measured), (CallCounts{{"blas", 0}, {"blas/gemm", 0}}));
  EXPECT_EQ(calls_by_path(), CallCounts{});
}

}  // namespace
