#include <perfscope/backends/kokkos/sections.hpp>
#include <thread>

#include "recording.hpp"

namespace {

namespace hooks = perfscope::detail::kokkos;

class Sections : public Recording {
 protected:
  static std::uint32_t create(const char* name) {
    std::uint32_t id = 0;
    hooks::create_section(name, &id);
    return id;
  }

  static void run(std::uint32_t id, std::uint64_t nanoseconds) {
    hooks::start_section(id);
    pass(nanoseconds);
    hooks::stop_section(id);
  }
};

TEST_F(Sections, ThoseThatOverlapLeaveTheTimeOutsideAlone) {
  const std::uint32_t outer = create("outer");
  hooks::start_section(outer);
  run(create("inner"), 30);
  std::thread(&hooks::stop_section, outer).join();
  pass(70);

  EXPECT_EQ(region_at({"outer"}).host.total, 30ns);
  EXPECT_EQ(region_at({"inner"}).kind, perfscope::Kind::section);
  EXPECT_EQ(perfscope::snapshot().outside, 70ns);
}

TEST_F(Sections, HaveATimeForEachThread) {
  run(create("io"), 10);
  std::thread(&run, create("io"), 30).join();
  run(create("io"), 10);

  const perfscope::Region io = region_at({"io"});
  EXPECT_EQ(io.threads, 2U);
  ASSERT_TRUE(io.per_thread);
  EXPECT_EQ(io.per_thread->min, 20ns);
  EXPECT_EQ(io.per_thread->max, 30ns);
}

TEST_F(Sections, AreFilteredTracedAndReset) {
  perfscope::configure({"unwritten.trace.json", true, "hidden", {}});
  const std::uint32_t often = create("often");
  for (int i = 0; i < 1000; ++i) run(often, 2);
  run(create("hidden"), 1);
  EXPECT_EQ(calls_by_path(), (CallCounts{{"often", 1000}}));
  EXPECT_EQ(perfscope::snapshot().timeline->calls.size(), 1000U);

  hooks::start_section(often);
  pass(5);
  perfscope::reset();
  EXPECT_EQ(calls_by_path(), CallCounts{});
  pass(3);
  hooks::stop_section(often);
  EXPECT_EQ(region_at({"often"}).host.total, 3ns);
}

}  // namespace
