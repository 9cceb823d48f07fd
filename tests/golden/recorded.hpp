// Compares what the recorder made of a run on the injected clock with the files in expected/.
#ifndef PERFSCOPE_TESTS_GOLDEN_RECORDED_HPP
#define PERFSCOPE_TESTS_GOLDEN_RECORDED_HPP

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "recording.hpp"

namespace golden {

/// A snapshot without what the machine, the build and the operating system put in it.
inline perfscope::Profile portable_snapshot() {
  perfscope::Profile profile = perfscope::snapshot();
  profile.metadata.clear();
  profile.peak_memory_bytes.reset();
  profile.preempted_share.reset();
  profile.preempted.reset();
  profile.scope_cost.reset();
  profile.unoptimised_files = 0;
  for (perfscope::Region& region : profile.regions) region.system.reset();
  return profile;
}

inline std::string read(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

inline void expect_recorded(const std::string& name) {
  const perfscope::Profile profile = portable_snapshot();
  for (const char* extension : {".json", ".txt", ".cali"}) {
    const std::string expected = GOLDEN_FOLDER "/expected/" + name + ".recorded" + extension;
    const std::string actual = testing::TempDir() + std::to_string(getpid()) + extension;
    ASSERT_TRUE(perfscope::write(profile, actual));
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the run's threads have ended.
    if (std::getenv("UPDATE_GOLDEN") != nullptr) std::ofstream(expected) << read(actual);
    EXPECT_EQ(read(expected), read(actual)) << expected;
    std::remove(actual.c_str());
  }
}

}  // namespace golden

#endif
