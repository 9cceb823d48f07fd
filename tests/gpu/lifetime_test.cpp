// The simulator aborts on any use of an event or stream that is gone.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <perfscope/backends/gpu/events/extension.hpp>

#include "fixture.hpp"

namespace {

class Lifetime : public OnGpu {
 protected:
  /// For the child of a death test.
  static void exit_with_report() {
    perfscope::configure({});
    std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  }

  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    OnGpu::SetUp();
  }
};
INSTANTIATE_TEST_SUITE_P(, Lifetime, each_runtime());

TEST_P(Lifetime, FinishWaitsReleasesEverythingAndMayBeRepeated) {
  let_polls_take_time();
  for (int round = 1; round <= 2; ++round) {
    run("k", 1ms);
    gpu::finish();
    EXPECT_EQ(sim::live_events(), 0U);
    EXPECT_EQ(sim::calls("HostUnregister"), sim::calls("HostRegister"));
    ok(GPU(DeviceReset)());
  }
  EXPECT_EQ(timed_calls(region_at({"k"})), 2U);
  EXPECT_THAT(notes(), testing::IsEmpty());
}

TEST_P(Lifetime, FinishHoldsUpNoOtherThreadWhileItUnpins) {
  sim::Options wanted = options();
  wanted.on_call = [](std::string_view api) {
    if (api != "HostUnregister") return;
    pthread_mutex_t& mutex = gpu::vendor_detail::runtime.extension.load()->device(0).mutex;
    ASSERT_EQ(pthread_mutex_trylock(&mutex), 0);
    pthread_mutex_unlock(&mutex);
  };
  restart(wanted);
  run("k", 1ms);
  sim::drain();
  gpu::finish();
  EXPECT_EQ(sim::calls("HostUnregister"), 1U);
}

TEST_P(Lifetime, AnUnannouncedResetLosesOnlyWhatWasUnread) {
  run("k", 1ms);
  finished({"k"});
  run("k", 1ms);
  ok(GPU(DeviceReset)());
  {
    const gpu::KernelScope scope("k", new_stream());
    ok(GPU(DeviceReset)());
  }
  run("k", 1ms);
  const perfscope::Region k = finished({"k"});
  EXPECT_EQ(timed_calls(k), 2U);
  EXPECT_EQ(k.gpu->lost, 2U);
  EXPECT_EQ(last_error(), 0);
  EXPECT_THAT(notes(), testing::ElementsAre(testing::HasSubstr("the device was reset")));
}

TEST_P(Lifetime, ANewStreamIsNotTakenForOneFromBeforeAReset) {
  for (const int device : {0, 0, 1}) {
    ok(GPU(SetDevice)(device));
    const gpu::Stream stream = new_stream();
    for (int i = 0; i < 3; ++i) run("k", 1ms, stream);
    finished({"k"});
    ok(GPU(DeviceReset)());
  }
  EXPECT_EQ(timed_calls(region_at({"k"})), 9U);
}

TEST_P(Lifetime, AStreamMayBeDestroyedWithItsTimesUnreadAndItsHandleReused) {
  let_polls_take_time();
  for (int i = 0; i < 100; ++i) {
    const gpu::Stream stream = new_stream();
    run("k", 1ms, stream);
    ok(GPU(StreamDestroy)(stream));
  }
  gpu::finish();
  EXPECT_EQ(timed_calls(region_at({"k"})), 100U);
}

TEST_P(Lifetime, HundredsOfStreamsAreAllRead) {
  for (int i = 0; i < 300; ++i) run("k", 1ms, new_stream());
  EXPECT_EQ(timed_calls(finished({"k"})), 300U);
}

TEST_P(Lifetime, ExitReadsWhatIsReadyWaitsForNothingAndThenCallsNoMore) {
  const auto program = [] {
    // Added before the first scope, so it runs late, as the runtime's own teardown does.
    std::atexit([] {
      sim::unload();
      const gpu::KernelScope scope("late");
    });
    run("done", 1ms);
    sim::drain();
    run("endless", 1000h);
    exit_with_report();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0),
              "done +1.00 ms.*2 .* calls have no device time: .* the program ended");
}

TEST_P(Lifetime, ARuntimeThatIsUnloadingIsCalledNoMore) {
  if (!sim::api::is_cuda) GTEST_SKIP() << "HIP has no such code";
  const auto program = [] {
    run("k", 1ms);
    sim::unload();
    for (int i = 0; i < 2; ++i) const gpu::KernelScope scope("k");
    gpu::finish();
    exit_with_report();
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "3 CUDA calls have no device time");
}

TEST_P(Lifetime, AForkedChildLeavesTheRuntimeAlone) {
  run("k", 1ms);
  const std::size_t calls = sim::calls();
  const pid_t child = fork();
  if (child == 0) {
    { const gpu::KernelScope scope("k"); }
    gpu::finish();
    _exit(calls_by_path() == CallCounts{{"k", 1}} && sim::calls() == calls ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(timed_calls(finished({"k"})), 1U);
}

TEST_P(Lifetime, ADriverThatCannotTellAStreamsDeviceIsAskedOnce) {
  if (!sim::api::is_cuda) GTEST_SKIP() << "HIP has no such code";
  const auto program = [] {
    sim::fail_next("StreamGetDevice", /*the call requires a newer driver*/ 36);
    for (int i = 0; i < 3; ++i) run("k", 1ms, new_stream());
    const bool as_expected = last_error() == 0 && timed_calls(finished({"k"})) == 3;
    _exit(as_expected && sim::calls("StreamGetDevice") <= 1 ? 0 : 1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "");
}

}  // namespace
