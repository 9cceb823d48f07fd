// Gives each region the greatest value that an aggregatable attribute had as one of its calls
// ended.

#ifndef PERFSCOPE_SRC_CALIPER_COLUMNS_HPP
#define PERFSCOPE_SRC_CALIPER_COLUMNS_HPP

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <string>
#include <string_view>

#include "attributes.hpp"
#include "notes.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace caliper {

class Columns final : public detail::Extension {
 public:
  static constexpr std::string_view id = "Caliper's columns";

  Columns() noexcept : Extension(id) {}

  /// A metric is a whole number from 0 up. Programs say with a NaN that there is none.
  static void set(const Attribute& attribute, double value) {
    const bool is_whole = value >= 0 && value < 0x1p64 && std::floor(value) == value;
    attribute.count.store(is_whole ? static_cast<std::uint64_t>(value) + 1 : 0);
    if (!is_whole && !std::isnan(value))
      attribute.mention("has a value that is no whole number from 0 up, which is not recorded");
    Columns* const own = is_whole ? detail::find_extension<Columns>() : nullptr;
    if (own != nullptr && own->observes_calls.compare_exchange(false, true))
      detail::process_registry()->alert_threads();
  }

  void call_ended(detail::Thread& thread, detail::Node& node, detail::Interval) noexcept override {
    for (cali_id_t each = 0; Attributes::at(each) != nullptr; ++each) {
      const Attribute* const attribute = Attributes::at(each);
      const std::uint64_t count = attribute->count.load();
      if (count == 0) continue;
      const auto is_its = [attribute](const Cell& cell) { return cell.attribute == attribute; };
      Cell* cell = detail::find_attachment<Cell>(node, *this, is_its);
      if (cell == nullptr) {
        cell = detail::add_attachment<Cell>(thread, node, *this,
                                            [attribute](Cell& own) { own.attribute = attribute; });
      }
      if (cell != nullptr && count > cell->count.load()) cell->count.store(count);
    }
  }

  void forget_attachment(detail::Attachment& cell) noexcept override {
    static_cast<Cell&>(cell).count.store(0);
  }

  void add_to_region(Region& region, const detail::Array<detail::Attachment*>& cells) override {
    std::map<std::string_view, std::uint64_t> greatest;
    for (const detail::Attachment* each : cells) {
      const Cell& cell = *static_cast<const Cell*>(each);
      std::uint64_t& count = greatest[cell.attribute->name];
      count = std::max(count, cell.count.load());
    }
    for (const auto& [attribute, count] : greatest) {
      if (count > 0)
        region.metrics.push_back(
            {"attribute", column_for(attribute), Unit::count, Merge::max, count - 1});
    }
  }

 private:
  struct Cell : detail::Attachment {
    const Attribute* attribute = nullptr;
    detail::SingleWriter<std::uint64_t> count;  // As in an Attribute.
  };

  /// In a spot file the name stands alone, and must not take the place of another column.
  static std::string column_for(std::string_view attribute) {
    for (const std::string_view taken : {"time", "Calls", "Threads", "Ranks", "flops", "bytes",
                                         "items", "occupancy", "name", "node", "nid", "rank"}) {
      if (attribute == taken) return detail::concatenate(attribute, " (attribute)");
    }
    return std::string(attribute);
  }
};

}  // namespace caliper
PERFSCOPE_END_PRIVATE

#endif
