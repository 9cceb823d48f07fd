// Adds metrics and formats as a plugin does. The arguments are further topics, each with a metric
// of its own name.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <perfscope.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <perfscope/exporters/formats.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace perfscope;
using namespace perfscope::detail;

struct HeapUse : Attachment {
  std::uint64_t allocations = 0;
  std::uint64_t bytes = 0;
};

class Heap : public Extension {
 public:
  static constexpr std::string_view id = "heap";

  Heap() noexcept : Extension(id) {}

  void count(std::uint64_t bytes) {
    Thread& thread = *thread_cache.thread;
    Node& node = *thread.current.owner_read();
    auto* use = find_attachment<HeapUse>(node, *this);
    if (use == nullptr) use = add_attachment<HeapUse>(thread, node, *this, [](HeapUse&) {});
    ++use->allocations;
    use->bytes += bytes;
  }

  void add_to_region(Region& region, const Array<Attachment*>& all) override {
    const auto& use = *static_cast<const HeapUse*>(all[0]);  // The program has one thread.
    region.metrics.push_back({"heap", "allocations", Unit::count, Merge::sum, use.allocations});
    for (const std::string& topic : further_topics)
      region.metrics.push_back(
          {topic, topic, Unit::nanoseconds, Merge::min, use.bytes + topic.size()});
    region.metrics.push_back({"heap", "bytes", Unit::bytes, Merge::sum, use.bytes});
    region.metrics.push_back({"heap", "peak_bytes", Unit::bytes, Merge::max, use.bytes});
  }

  std::vector<std::string> further_topics;
};

void print_names(const Profile& profile, Stream& out) {
  for (const Region& region : profile.regions) out << region.name << '\n';
}

Status save_folder(const Profile& profile, const std::string& path) {
  std::error_code error;
  std::filesystem::create_directory(path, error);
  for (const Region& region : profile.regions)
    std::ofstream(path + '/' + region.name) << region.calls;
  return outcome(error.value(), path);
}

void add_format(const Format& format) {
  find_extension(format.extension, [&format] {
    auto* const extension = new Extension(format.extension);
    extension->format = &format;
    return extension;
  });
}

constexpr Format names_format{".names", &print_names};
constexpr Format folder_format{".folder", nullptr, false, &save_folder};

}  // namespace

int main(int argc, char** argv) {
  add_format(names_format);
  add_format(folder_format);
  Heap& heap = *find_extension<Heap>();
  heap.further_topics.assign(argv + 1, argv + argc);
  {
    PERFSCOPE_SCOPE("step");
    for (int i = 0; i < 5; ++i) {
      PERFSCOPE_SCOPE("grow");
      heap.count(1000);
    }
  }
  const Profile profile = snapshot();
  const bool has_metric = profile.find({"step", "grow"})->metric("heap", "allocations") == 5U;
  return has_metric && write(profile, "written.names") && write(profile, "written.folder") ? 0 : 1;
}
