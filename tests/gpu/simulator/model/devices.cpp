// Selecting, waiting for and resetting a device.

#include <algorithm>

#include "model.hpp"

namespace sim::model {
namespace {

std::size_t device_slot(int index) {
  const auto slot = static_cast<std::size_t>(index);
  require(slot < state().contexts.size(), invalid_device);
  return slot;
}

int whole_current_device() {
  const int index = this_thread().device;
  if (any_stream_captures(index)) forbid("a stream of this device is capturing");
  check_unsafe_call();
  return index;
}

}  // namespace

const Device& device(int index) { return state().options.devices[device_slot(index)]; }

Context& context(int index) { return state().contexts[device_slot(index)]; }

std::array<char, 16> device_uuid(int index) {
  std::array<char, 16> uuid{};
  std::size_t value = uuid.size() * device_slot(index);
  for (char& byte : uuid) byte = static_cast<char>(value++);
  return uuid;
}

void select_device(int index) { this_thread().device = static_cast<int>(device_slot(index)); }

void synchronize_device() { block_until(context(whole_current_device()).done); }

void reset_device() {
  const int index = whole_current_device();
  State& s = state();
  context(index) = {};
  erase_values_if(s.streams, [&](const auto& stream) { return stream->device == index; });
  erase_values_if(s.events, [&](const Event& event) { return event.device == index; });
  erase_values_if(s.allocations, [&](const Allocation& block) { return block.device == index; });
}

void block_until(Time time) {
  ++state().blocking_calls;
  state().now = std::max(state().now, time);
}

}  // namespace sim::model
