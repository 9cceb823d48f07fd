#include "call.hpp"

#include <unwind.h>

#include <map>
#include <mutex>
#include <perfscope/analysis/messages.hpp>
#include <perfscope/detail/process/process.hpp>
#include <perfscope/detail/record/annex.hpp>
#include <perfscope/detail/record/tags.hpp>
#include <string_view>

#include "common/main_thread.hpp"
#include "common/reporting.hpp"

namespace perfscope::mpi {
namespace {

using detail::CallsOfSize;
using detail::Tick;

constexpr std::uint64_t least_size(std::size_t size_class) noexcept {
  return size_class == 0 ? 0 : std::uint64_t{1} << (size_class - 1);
}

class TrafficExtension : public detail::Extension {
 public:
  static constexpr std::string_view id = "mpi traffic";

  TrafficExtension() noexcept : Extension(id) {}

  void add_to_region(Region& region, const detail::Array<detail::Attachment*>& all) override {
    detail::Messages& messages = detail::edit_extras(region).messages.emplace();
    for (const detail::Attachment* each : all) {
      const auto& traffic = *static_cast<const NodeTraffic*>(each);
      detail::Messages own;
      std::vector<detail::MessagesOfSize> received =
          add_bytes(traffic.received, region.bytes_received);
      own.sizes = add_bytes(traffic.sent, region.bytes_sent);
      if (own.sizes.empty() || own.sizes.back().bytes == 0)
        own.sizes.swap(received.empty() ? own.sizes : received);
      add_times(traffic, own);
      detail::merging::combine(messages, own);
    }
  }

  void add_to_process(Profile& profile) override {
    using namespace detail::merging;
    for (const Region& region : profile.regions) {
      const std::optional<detail::Messages>& messages = detail::extras(region).messages;
      if (!messages ||
          !detail::matches_one({"MPI_Send", "MPI_Ssend", "MPI_Recv", "MPI_Sendrecv"}, region.name))
        continue;
      std::vector<CallsOfSize> sizes = messages->calls_by_size;
      unite(detail::edit_extras(profile).single_messages, sizes, detail::merging::size_class,
            combine_fields);
    }
  }

  void forget_attachment(detail::Attachment& attachment) noexcept override {
    auto& traffic = static_cast<NodeTraffic&>(attachment);
    for (ByteCount* count : {&traffic.sent, &traffic.received}) {
      count->bytes = 0;
      for (auto& messages : count->messages) messages = 0;
    }
    for (Site* site = traffic.sites.load(); site != nullptr; site = site->next) {
      for (Sum* sum : {&site->calls, &site->ticks, &site->bytes_sent}) sum->store(0);
    }
    for (NodeTraffic::OfSize& size : traffic.by_size) {
      for (Sum* sum : {&size.calls, &size.ticks, &size.moving}) sum->store(0);
    }
  }

 private:
  static std::vector<detail::MessagesOfSize> add_bytes(const ByteCount& count,
                                                       std::optional<std::uint64_t>& sum) {
    std::vector<detail::MessagesOfSize> sizes;
    for (std::size_t i = 0; i < size_classes; ++i) {
      if (count.messages[i] > 0) sizes.push_back({least_size(i), count.messages[i]});
    }
    if (!sizes.empty()) sum = sum.value_or(0) + count.bytes;
    return sizes;
  }

  static void add_times(const NodeTraffic& traffic, detail::Messages& messages) {
    const detail::TickRate in_nanoseconds = detail::process_registry()->snapshot_rate;
    for (std::size_t i = 0; i < size_classes; ++i) {
      const NodeTraffic::OfSize& size = traffic.by_size[i];
      if (size.calls.load() > 0)
        messages.calls_by_size.push_back(
            {least_size(i), size.calls.load(), in_nanoseconds(size.ticks.load()),
             in_nanoseconds(size.least.load()), in_nanoseconds(size.moving.load())});
    }
    for (const Site* site = traffic.sites.load(); site != nullptr; site = site->next) {
      if (site->calls.load() == 0) continue;
      detail::CallSite& added = messages.sites.emplace_back(*site->code);
      added.calls = site->calls.load();
      added.time = in_nanoseconds(site->ticks.load());
      added.bytes_sent = site->bytes_sent.load();
    }
    detail::merging::sort_by(messages.sites, detail::merging::site_key);
  }
};

bool is_in_bindings(const void* address) noexcept {
  return std::any_of(
      fortran_bindings, fortran_bindings + fortran_binding_count, [address](const Bindings& each) {
        return reinterpret_cast<std::uintptr_t>(address) - each.begin < each.end - each.begin;
      });
}

/// The address that a Fortran binding returns to. Its place on the stack is learnt by unwinding,
/// and is trusted for as long as it holds one of the node's sites.
const void* fortran_caller(Caller caller, const NodeTraffic& traffic) noexcept {
  struct Learnt {
    const void* binding;
    std::ptrdiff_t slot;
  };
  static thread_local Learnt all[64];
  Learnt& learnt =
      all[detail::mix(reinterpret_cast<std::uintptr_t>(caller.address), 0) % std::size(all)];
  for (const Site* site = learnt.binding == caller.address ? traffic.sites.owner_read() : nullptr;
       site != nullptr; site = site->next) {
    if (site->address == caller.stack[learnt.slot]) return site->address;
  }
  struct Walk {
    bool has_entered;
    const void* found;
    std::uintptr_t stack;
  } walk{false, caller.address, 0};
  const auto step = [](_Unwind_Context* context, void* own) {
    auto& state = *static_cast<Walk*>(own);
    const auto* const address =
        reinterpret_cast<const void*>(_Unwind_GetIP(context));  // NOLINT(performance-no-int-to-ptr)
    if (is_in_bindings(address) || !state.has_entered)
      return state.has_entered = state.has_entered || is_in_bindings(address), _URC_NO_REASON;
    state = {true, address, _Unwind_GetCFA(context)};
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &walk);
  const auto words =
      static_cast<std::ptrdiff_t>(walk.stack - reinterpret_cast<std::uintptr_t>(caller.stack)) / 8;
  if (words > 0 && words < 512 && caller.stack[words - 1] == walk.found)
    learnt = {caller.address, words - 1};
  return walk.found;
}

/// Never freed, like the sites that point to it.
const detail::CallSite* code_at(const void* address) {
  static auto& known = *new std::map<const void*, detail::CallSite>;
  static std::mutex mutex;
  {
    const std::lock_guard lock(mutex);
    if (const auto found = known.find(address); found != known.end()) return &found->second;
  }
  const auto [module, offset] =
      plugin::locate(static_cast<const char*>(address) - 1);  // Not under the lock.
  const std::lock_guard lock(mutex);
  return &known.try_emplace(address, detail::CallSite{{}, module.module, module.build_id, offset})
              .first->second;
}

/// Null when out of memory.
Site* find_site(NodeTraffic& traffic, Caller caller, detail::Thread& thread) noexcept {
  const void* const address =
      is_in_bindings(caller.address) ? fortran_caller(caller, traffic) : caller.address;
  Site* site = traffic.sites.owner_read();
  while (site != nullptr && site->address != address) site = site->next;
  if (site != nullptr || (site = detail::create<Site>(thread.arena)) == nullptr) return site;
  static plugin::MainThread* const main_thread = plugin::report_in_full();
  if (main_thread == nullptr ||
      !main_thread->while_naming(thread, [&] { site->code = code_at(address); }))
    return nullptr;
  site->address = address;
  site->next = traffic.sites.owner_read();
  traffic.sites.store(site);
  return site;
}

/// A call far slower than the fastest of its size was waiting, and so were the earlier ones if a
/// far faster one comes.
void add_call(NodeTraffic::OfSize& size, Tick time, std::uint64_t bytes,
              const detail::Thread& thread) noexcept {
  const double ticks_per_ns = detail::to_double(thread.long_call) / 1e6;
  if (size.calls.owner_read() == 0 || time < size.least.owner_read()) size.least.store(time);
  const double least = std::max(detail::to_double(size.least.owner_read()) / ticks_per_ns,
                                analysis::fastest_move(bytes));
  const auto longest = static_cast<Tick>(analysis::longest_move(least) * ticks_per_ns);
  size.calls += 1;
  size.ticks += time;
  size.moving.store(std::min(size.moving.owner_read() + (time <= longest ? time : longest / 2),
                             size.calls.owner_read() * longest));
}

}  // namespace

Call::Timer::Timer(Call& call) noexcept : call_(call) {
  if (is_recording.load()) call.node_ = detail::enter(call.name_);
}

Call::Timer::~Timer() {
  static auto* const extension = detail::find_extension<TrafficExtension>();
  detail::Node* const node = call_.node_;
  if (node == nullptr) return;
  const bool is_timed = node->calls.is_open();
  detail::leave(*node);
  if (is_timed && node->calls.cursor.owner_read() - node->calls.log.owner_read() >= 2)
    call_.time_ = detail::last_call(node->calls);
  if (extension == nullptr) return;
  call_.traffic_ = detail::find_attachment<NodeTraffic>(*node, *extension);
  if (call_.traffic_ == nullptr)
    call_.traffic_ = detail::add_attachment<NodeTraffic>(*detail::thread_cache.thread, *node,
                                                         *extension, [](NodeTraffic&) {});
}

Call::~Call() {
  if (traffic_ == nullptr) return;
  detail::Thread& thread = *detail::thread_cache.thread;
  if (Site* const site = find_site(*traffic_, caller_, thread)) {
    site->calls += 1;
    site->ticks += time_.length() * detail::stride_of(node_->calls);
    site->bytes_sent += sent_;
  }
  if (time_.end != 0)
    add_call(traffic_->by_size[size_class(moved_)], time_.length(), moved_, thread);
}

bool Call::is_traced() const noexcept {
  return traffic_ != nullptr && detail::thread_cache.thread->filter->tracing;
}

void Call::count(const Bytes& bytes) noexcept {
  if (traffic_ == nullptr) return;
  if (bytes.sent) traffic_->sent.add(*bytes.sent);
  if (bytes.received) traffic_->received.add(*bytes.received);
  sent_ += bytes.sent.value_or(0);
  moved_ += std::max(bytes.sent.value_or(0), bytes.received.value_or(0));
}

void Call::sends(int peer, int tag, std::uint64_t bytes) noexcept {
  Partners* const partners = Partners::get();
  if (peer < 0 || traffic_ == nullptr || partners == nullptr) return;
  partners->count(peer, bytes);
  if (is_traced())
    partners->trace({0, {}, true, peer, tag, bytes}, *detail::thread_cache.thread, time_);
}

void Call::meets(MPI_Comm comm, int root, const Bytes& bytes) noexcept {
  count(bytes);
  const std::optional<std::uint64_t> group =
      is_traced() && Partners::get() != nullptr ? Ranks::identity(comm) : std::nullopt;
  if (!group) return;
  detail::TracedCollective part{0, 0, root, *group, 0, bytes.received.value_or(0)};
  PMPI_Comm_size(comm, &part.size);
  PMPI_Comm_rank(comm, &part.rank);
  Partners::get()->trace({0, {}, true, 0, 0, bytes.sent.value_or(0), 0, part},
                         *detail::thread_cache.thread, time_);
}

void Call::has_received(Ranks* ranks, const MPI_Status& status, std::uint64_t bytes) noexcept {
  const int peer =
      is_traced() && Partners::get() != nullptr ? Ranks::in_world(ranks, status.MPI_SOURCE) : -1;
  if (peer >= 0)
    Partners::get()->trace({0, {}, false, peer, status.MPI_TAG, bytes},
                           *detail::thread_cache.thread, time_);
}

}  // namespace perfscope::mpi
