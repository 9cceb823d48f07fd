// Stands in for the driver's injection and for the part of CUPTI that needs a GPU. The real library
// still names the callbacks and parses the buffers. The virtual clock is kept in step with the
// tool's.
//
// SIMULATED_CUPTI=taken has another subscriber, and SIMULATED_CUPTI=lossy drops every tenth record.

#include <cupti.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <set>

#include "call.hpp"

namespace {

using namespace sim;

std::string_view setting(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

const char* name_of(const void* function) {
  const auto lock = model::lock();
  const auto found = model::registered_names().find(function);
  return found != model::registered_names().end() ? found->second
                                                  : model::find_kernel(function).name;
}

class Cupti final : public model::Tracer {
 public:
  void enter(std::string_view api, const void* function) override {
    if (api != "PeekAtLastError")
      std::call_once(injection_, [this] {
        inject();
        has_started = true;
      });
    if (callback == nullptr) return;
    Call& call = calls_.at(depth_++) = {};
    call.data.correlationId = correlation_ += 3;  // It wraps around early on.
    call.data.symbolName = function != nullptr ? name_of(function) : nullptr;
    if (const auto found = enabled.find("cuda" + std::string(api)); found != enabled.end())
      call.id = found->second;
    tell(CUPTI_API_ENTER);
    if (api == "DeviceReset" && tells_of_contexts)
      callback(user_data, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
               nullptr);
    catch_up();
  }

  void leave(model::Code result) override {
    if (depth_ == 0) return;
    while (stamp(now()) > clock()) {
    }
    calls_[depth_ - 1].data.functionReturnValue = &result;
    tell(CUPTI_API_EXIT);
    --depth_;
  }

  void ran(const model::Node& node, const model::Stream& stream, Time start) override {
    if (depth_ == 0) return;
    const auto fill = [&](auto& record) {
      record.start = stamp(start);
      record.end = stamp(start + node.duration);
      record.deviceId = static_cast<std::uint32_t>(model::context(stream.context).device);
      record.streamId = static_cast<std::uint32_t>(stream.id);
      record.correlationId = calls_[depth_ - 1].data.correlationId;
      if (setting("SIMULATED_CUPTI") == "lossy" && ++made_ % 10 == 0) return void(++dropped);
      add(record, start + node.duration);
    };
    if (node.function != nullptr) {
      auto record = kernel_record(node);
      fill(record);
    } else {
      auto record = copy_record(node);
      fill(record);
    }
  }

  template <class Record>
  void add(const Record& record, Time done) {
    const auto lock = model::lock();
    const auto* const bytes = reinterpret_cast<const std::uint8_t*>(&record);
    if (kinds.count(record.kind) != 0) records_.push_back({done, {bytes, bytes + sizeof record}});
  }

  /// The newest first, since no order is promised. Work that is not finished is left out.
  void flush() {
    std::vector<Waiting> finished;
    {
      const auto lock = model::lock();
      catch_up();
      const auto done = std::stable_partition(records_.begin(), records_.end(),
                                              [](auto& each) { return each.done > now(); });
      finished.assign(std::make_move_iterator(done), std::make_move_iterator(records_.end()));
      records_.erase(done, records_.end());
    }
    while (!finished.empty()) {
      std::uint8_t* buffer = nullptr;
      std::size_t size = 0;
      std::size_t most = 0;
      std::size_t used = 0;
      request(&buffer, &size, &most);
      for (; !finished.empty() && used + finished.back().bytes.size() <= size;
           finished.pop_back()) {
        std::memcpy(buffer + used, finished.back().bytes.data(), finished.back().bytes.size());
        used += finished.back().bytes.size();
      }
      complete(nullptr, 0, buffer, size, used);
    }
  }

  CUpti_CallbackFunc callback = nullptr;
  void* user_data = nullptr;
  CUpti_TimestampCallbackFunc clock = nullptr;
  std::uint64_t origin = 0;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::map<std::string, CUpti_CallbackId> enabled;
  bool has_started = false;
  bool tells_of_contexts = false;
  std::set<CUpti_ActivityKind> kinds;
  std::atomic<std::size_t> dropped{0};

 private:
  struct Call {
    CUpti_CallbackId id = 0;
    CUpti_CallbackData data{};
  };
  struct Waiting {
    Time done;
    std::vector<std::uint8_t> bytes;
  };
#if CUPTI_API_VERSION >= 130000
  using KernelRecord = CUpti_ActivityKernel10;
  using CopyRecord = CUpti_ActivityMemcpy6;
#else
  using KernelRecord = CUpti_ActivityKernel9;
  using CopyRecord = CUpti_ActivityMemcpy5;
#endif

  static void inject() {
    const std::string path(setting("CUDA_INJECTION64_PATH"));
    if (void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW))
      reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  }

  static KernelRecord kernel_record(const model::Node& node) {
    const Kernel& kernel = model::find_kernel(node.function);
    KernelRecord record{};
    record.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    record.name = name_of(node.function);
    record.gridX = static_cast<int>(node.blocks);
    record.blockX = static_cast<int>(node.threads);
    record.gridY = record.gridZ = record.blockY = record.blockZ = 1;
    record.registersPerThread = static_cast<std::uint16_t>(kernel.registers);
    record.staticSharedMemory = static_cast<int>(kernel.static_shared_bytes);
    record.dynamicSharedMemory = static_cast<int>(node.shared_bytes);
    return record;
  }

  static CopyRecord copy_record(const model::Node& node) {
    const auto on_host = [](model::Memory memory) { return memory <= model::Memory::pinned; };
    const auto kind_of = [](model::Memory memory) -> std::uint8_t {
      return memory == model::Memory::pageable ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE
             : memory == model::Memory::pinned ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED
                                               : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
    };
    CopyRecord record{};
    record.kind = CUPTI_ACTIVITY_KIND_MEMCPY;
    record.bytes = node.bytes;
    record.srcKind = kind_of(node.from);
    record.dstKind = kind_of(node.to);
    record.copyKind = on_host(node.from) ? (on_host(node.to) ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOH
                                                             : CUPTI_ACTIVITY_MEMCPY_KIND_HTOD)
                                         : (on_host(node.to) ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                             : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD);
    return record;
  }

  [[nodiscard]] std::uint64_t stamp(Time time) const {
    return origin + static_cast<std::uint64_t>(time.count());
  }

  void catch_up() const {
    const auto lock = model::lock();
    if (clock != nullptr) advance(std::max(Time(clock() - origin) - now(), Time{}));
  }

  void tell(CUpti_ApiCallbackSite site) const {
    Call& call = calls_[depth_ - 1];
    call.data.callbackSite = site;
    if (call.id != 0) callback(user_data, CUPTI_CB_DOMAIN_RUNTIME_API, call.id, &call.data);
  }

  // They have no destructor, so that they work during exit.
  static thread_local std::array<Call, 4> calls_;
  static inline thread_local std::size_t depth_ = 0;
  std::once_flag injection_;
  std::atomic<std::uint32_t> correlation_{UINT32_MAX - 100};
  std::size_t made_ = 0;
  std::vector<Waiting> records_;
};

thread_local std::array<Cupti::Call, 4> Cupti::calls_;

/// Never destroyed, and made at first use, since a preloaded plugin comes before this file's
/// initialisers.
Cupti& cupti() {
  static auto* const instance = new Cupti;
  return *instance;
}

const bool is_attached = (model::tracer = &cupti()) != nullptr;

}  // namespace

extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void* user_data) {
  if (setting("SIMULATED_CUPTI") == "taken") return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  cupti().callback = callback;
  cupti().user_data = user_data;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t, CUpti_SubscriberHandle, CUpti_CallbackDomain domain,
                                CUpti_CallbackId id) {
  const char* name = nullptr;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) cupti().tells_of_contexts = true;
  if (domain == CUPTI_CB_DOMAIN_RUNTIME_API &&
      cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS)
    cupti().enabled.try_emplace(std::string(name, std::strcspn(name, "_")), id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  cupti().clock = clock;
  cupti().origin = clock();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  cupti().request = request;
  cupti().complete = complete;
  return CUPTI_SUCCESS;
}

/// Devices are described as the driver starts, so a tool that comes later must ask for a dump.
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (kind != CUPTI_ACTIVITY_KIND_DEVICE || !cupti().has_started)
    return cuptiActivityEnableAndDump(kind);
  cupti().kinds.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAndDump(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_KERNEL) model::forbid("this kind runs kernels one at a time");
  cupti().kinds.insert(kind);
  if (kind != CUPTI_ACTIVITY_KIND_DEVICE) return CUPTI_SUCCESS;
  static const auto* const device = new Device(default_device());
  CUpti_ActivityDevice5 record{};
  record.kind = kind;
  record.name = device->name.c_str();
  record.computeCapabilityMajor = static_cast<std::uint32_t>(entry::capability(*device).major);
  record.numMultiprocessors = static_cast<std::uint32_t>(device->units);
  record.numThreadsPerWarp = static_cast<std::uint32_t>(device->warp_size);
  record.globalMemoryBandwidth = static_cast<std::uint64_t>(device->memory_clock_khz) *
                                 static_cast<std::uint64_t>(device->memory_bus_bits) / 4;
  cupti().add(record, {});
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  cupti().flush();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  *dropped = cupti().dropped.exchange(0);
  return CUPTI_SUCCESS;
}

}  // extern "C"
