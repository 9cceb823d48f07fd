#include "call.hpp"

#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <string_view>

namespace perfscope::mpi {
namespace {

class TrafficExtension : public detail::Extension {
 public:
  static constexpr std::string_view id = "mpi traffic";

  TrafficExtension() noexcept : Extension(id) {}

  void add_to_region(Region& region, const detail::Array<detail::Attachment*>& all) override {
    for (const detail::Attachment* each : all) {
      const auto& traffic = *static_cast<const Traffic*>(each);
      traffic.sent.add_to(region.bytes_sent);
      traffic.received.add_to(region.bytes_received);
    }
  }

  void forget_attachment(detail::Attachment& attachment) noexcept override {
    static_cast<Traffic&>(attachment).sent.clear();
    static_cast<Traffic&>(attachment).received.clear();
  }
};

}  // namespace

Call::Timer::Timer(Call& call) noexcept : node_(detail::enter(call.name_)) { call.node_ = node_; }

Call::Timer::~Timer() {
  if (node_ != nullptr) detail::leave(*node_);
}

Traffic* Call::traffic() const noexcept {
  static auto* const extension = detail::find_extension<TrafficExtension>();
  if (node_ == nullptr || extension == nullptr) return nullptr;
  if (auto* const known = detail::find_attachment<Traffic>(*node_, *extension)) return known;
  return detail::add_attachment<Traffic>(*detail::thread_cache.thread, *node_, *extension,
                                         [](Traffic&) {});
}

}  // namespace perfscope::mpi
