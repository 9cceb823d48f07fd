#ifndef PERFSCOPE_BACKENDS_KOKKOS_MEMORY_HPP
#define PERFSCOPE_BACKENDS_KOKKOS_MEMORY_HPP

#include <algorithm>
#include <cstdint>
#include <forward_list>
#include <perfscope/detail/annotate/node.hpp>
#include <perfscope/detail/base/hash.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/profile/profile.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "names.hpp"

PERFSCOPE_BEGIN_PRIVATE
namespace detail::kokkos {

/// The allocations of one memory space. Each costs the same however many are alive: a new peak
/// copies nothing, and a label saves what it held at the peak when it next changes.
class SpaceLedger {
 public:
  explicit SpaceLedger(std::string_view space) : name(space) {}

  /// `place` is the region that is open.
  void allocate(std::string_view label, const void* data, std::uint64_t bytes, const Node* place) {
    Label& owner = find_label(label);
    Block& block = blocks_[data];
    if (block.owner != nullptr) release(block);  // Kokkos did not say that it was freed.
    block = {&owner, bytes};
    save(owner);
    ++owner.now.count;
    owner.now.bytes += bytes;
    ++allocations_;
    allocated_ += bytes;
    live_ += bytes;
    if (live_ > peak_) mark_peak(place);
  }

  void deallocate(const void* data) noexcept {
    const auto block = blocks_.find(data);
    if (block == blocks_.end()) return;
    release(block->second);
    blocks_.erase(block);
  }

  /// Whether these bytes are all of one allocation, which Kokkos reports by its header's address.
  [[nodiscard]] bool is_whole_allocation(const void* data, std::uint64_t bytes) const noexcept {
    for (const std::size_t header : {128U, 256U, 0U}) {
      const auto block = blocks_.find(static_cast<const char*>(data) - header);
      if (block != blocks_.end() && block->second.bytes == bytes) return true;
    }
    return false;
  }

  /// What is alive stays, and is the new peak.
  void forget() noexcept {
    allocations_ = allocated_ = 0;
    mark_peak(nullptr);
  }

  /// Kokkos frees its own scratch memory only after it has said goodbye to its tool.
  PERFSCOPE_OUT_OF_LINE void describe(MemorySpace& space) const {
    space.name = name;
    space.allocations = allocations_;
    space.allocated_bytes = allocated_;
    space.peak_bytes = peak_;
    for (const Node* node = peak_place_; node != nullptr && node->depth > 0; node = node->parent) {
      if (!node->is_undecided() && node->role != Role::relay)
        space.peak_region.emplace_back(shown_name(*node));
    }
    std::reverse(space.peak_region.begin(), space.peak_region.end());

    for (const auto& [text, label] : labels_) {
      const Held& then = label.peaks_seen == peaks_ ? label.at_peak : label.now;
      if (then.count > 0) space.at_peak.push_back({std::string(text), then.count, then.bytes});
      if (label.now.count > 0 && !is_internal(text))
        space.not_freed.push_back({std::string(text), label.now.count, label.now.bytes});
    }
    for (std::vector<Allocations>* list : {&space.at_peak, &space.not_freed}) {
      std::sort(list->begin(), list->end(), [](const Allocations& a, const Allocations& b) {
        return a.bytes != b.bytes ? a.bytes > b.bytes : a.label < b.label;
      });
    }
  }

  std::string name;

 private:
  struct Held {
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
  };

  struct Label {
    Held now, at_peak;
    std::uint64_t peaks_seen = 0;
  };

  struct Block {
    Label* owner = nullptr;
    std::uint64_t bytes = 0;
  };

  Label& find_label(std::string_view text) {
    const auto known = labels_.find(text);
    return known != labels_.end() ? known->second : labels_[texts_.emplace_front(text)];
  }

  void release(const Block& block) noexcept {
    save(*block.owner);
    --block.owner->now.count;
    block.owner->now.bytes -= block.bytes;
    live_ -= block.bytes;
  }

  void save(Label& label) const noexcept {
    if (label.peaks_seen != peaks_) label.at_peak = label.now;
    label.peaks_seen = peaks_;
  }

  void mark_peak(const Node* place) noexcept {
    ++peaks_;
    peak_ = live_;
    peak_place_ = place;
  }

  struct TextHash {
    std::size_t operator()(std::string_view text) const { return hash(text); }
  };

  std::forward_list<std::string> texts_;
  std::unordered_map<std::string_view, Label, TextHash> labels_;
  std::unordered_map<const void*, Block> blocks_;
  std::uint64_t allocations_ = 0;
  std::uint64_t allocated_ = 0;
  std::uint64_t live_ = 0;
  std::uint64_t peak_ = 0;
  std::uint64_t peaks_ = 0;
  const Node* peak_place_ = nullptr;
};

}  // namespace detail::kokkos
PERFSCOPE_END_PRIVATE

#endif
