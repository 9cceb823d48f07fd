// Captures all the work of a CUDA program through CUPTI.

#include <cupti.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <perfscope/detail/os/modules.hpp>
#include <vector>

#include "capture/capture.hpp"
#include "common/interpose.hpp"

namespace perfscope::cupti {
namespace {

using namespace capture;
using namespace detail;

// Later versions of these records begin with the same fields.
using Kernel = CUpti_ActivityKernel9;
using Memcpy = CUpti_ActivityMemcpy5;
using PeerCopy = CUpti_ActivityMemcpyPtoP4;
using Memset = CUpti_ActivityMemset4;
using DeviceRecord = CUpti_ActivityDevice4;

template <class Record>
Work work_of(const Record& record, RegionType type) {
  Work work;
  work.span = {static_cast<std::int64_t>(record.start), static_cast<std::int64_t>(record.end)};
  work.type = type;
  work.device = static_cast<int>(record.deviceId);
  return work;
}

void read_kernel(const Batch& batch, const Kernel& record) {
  const auto wide = [](std::int32_t number) { return static_cast<std::uint64_t>(number); };
  Work work = work_of(record, Kind::kernel);
  work.geometry = {nullptr, wide(record.gridX) * wide(record.gridY) * wide(record.gridZ),
                   wide(record.blockX) * wide(record.blockY) * wide(record.blockZ),
                   wide(record.dynamicSharedMemory)};
  KernelResources& resources = work.kernel.resources;
  resources.registers_per_thread = record.registersPerThread;
  resources.static_shared_bytes = wide(record.staticSharedMemory);
  if (record.isSharedMemoryCarveoutRequested != 0)
    resources.carve_out_percent = record.sharedMemoryCarveoutRequested;
  work.kernel.local_bytes = record.localMemoryPerThread;
  batch.add(work, record.name != nullptr ? record.name : "(kernel)", record.correlationId,
            record.streamId);
}

RegionType type_of_copy(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN: return Kind::transfer;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return RegionType(Direction::to_device);
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return RegionType(Direction::to_host);
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return RegionType(Direction::host_to_host);
    default: return RegionType(Direction::device_to_device);
  }
}

template <class Record>
void read_copy(const Batch& batch, const Record& record) {
  const auto uses = [&record](unsigned kind) {
    return record.srcKind == kind || record.dstKind == kind;
  };
  Work work = work_of(record, type_of_copy(record.copyKind));
  work.bytes = std::uint64_t{record.bytes};
  if (uses(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE) || uses(CUPTI_ACTIVITY_MEMORY_KIND_PINNED))
    work.is_pinned = !uses(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
  batch.add(work, name_of_copy(work.type), record.correlationId, record.streamId);
}

void read_fill(const Batch& batch, const Memset& record) {
  Work work = work_of(record, Kind::kernel);
  work.bytes = std::uint64_t{record.bytes};
  batch.add(work, "Memset", record.correlationId, record.streamId);
}

void read_device(const Batch& batch, const DeviceRecord& record) {
  DeviceFacts facts{};
  std::snprintf(facts.name, sizeof facts.name, "%s", record.name != nullptr ? record.name : "");
  std::snprintf(facts.architecture, sizeof facts.architecture, "sm_%u%u",
                record.computeCapabilityMajor, record.computeCapabilityMinor);
  std::memcpy(facts.uuid, record.uuid.bytes, sizeof facts.uuid);
  facts.units = static_cast<int>(record.numMultiprocessors);
  facts.wave_size = static_cast<int>(record.numThreadsPerWarp);
  facts.clock_khz = static_cast<int>(record.coreClockRate);
  facts.bytes_per_second = 1e3 * static_cast<double>(record.globalMemoryBandwidth);
  batch.add_device(static_cast<int>(record.id), facts);
}

/// Small, since a buffer is withheld while any of its records is unfinished.
void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  constexpr std::size_t bytes = std::size_t{1} << 20U;
  *buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
  *size = *buffer != nullptr ? bytes : 0;
  *most_records = 0;
}

void CUPTIAPI read_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t, std::size_t size) {
  std::size_t dropped = 0;
  cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  const Batch batch;
  batch.add_dropped(dropped);
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, size, &record) == CUPTI_SUCCESS;) {
    switch (record->kind) {
      case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        read_kernel(batch, *reinterpret_cast<Kernel*>(record));
        break;
      case CUPTI_ACTIVITY_KIND_MEMCPY: read_copy(batch, *reinterpret_cast<Memcpy*>(record)); break;
      case CUPTI_ACTIVITY_KIND_MEMCPY2:
        read_copy(batch, *reinterpret_cast<PeerCopy*>(record));
        break;
      case CUPTI_ACTIVITY_KIND_MEMSET: read_fill(batch, *reinterpret_cast<Memset*>(record)); break;
      case CUPTI_ACTIVITY_KIND_DEVICE:
        read_device(batch, *reinterpret_cast<DeviceRecord*>(record));
        break;
      default: break;
    }
  }
  std::free(buffer);
}

/// A static object's destructor can destroy a context after the end.
void flush(bool is_end) {
  static SingleWriter<bool> has_ended;
  if (has_ended.load()) return;
  if (is_end) has_ended.store(true);
  cuptiActivityFlushAll(is_end ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

/// By callback id, for the driver and then for the runtime. It is never destroyed, since the
/// program may call them while it exits.
using Apis = std::vector<std::optional<Api>>[2];

/// Exit handlers run in reverse order, so one that is added once the driver is up runs before its
/// teardown.
void close_at_exit() {
  [[maybe_unused]] static const bool is_added = at_exit([](void*) { capture::close(); }, nullptr);
}

void CUPTIAPI on_call(void* own, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                      const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return flush(false);  // A context is about to be destroyed.
  const Api& api =
      *(*static_cast<const Apis*>(own))[domain == CUPTI_CB_DOMAIN_RUNTIME_API ? 1 : 0][id];
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  if (call.callbackSite == CUPTI_API_ENTER) {
    // The name is valid only for a launch.
    capture::enter(api, call.correlationId,
                   api.sort == Api::Sort::launch ? call.symbolName : nullptr);
  } else {
    close_at_exit();
    capture::leave(api, call.functionReturnValue == nullptr ||
                            *static_cast<const int*>(call.functionReturnValue) == 0);
  }
}

/// By name, so that calls which are newer than the headers are followed too.
void follow_calls(CUpti_SubscriberHandle subscriber, Apis& apis) {
  constexpr CUpti_CallbackId most_ids = 2048;
  for (const CUpti_CallbackDomain domain :
       {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
    std::vector<std::optional<Api>>& list = apis[domain == CUPTI_CB_DOMAIN_RUNTIME_API ? 1 : 0];
    list.resize(most_ids);
    const char* name = nullptr;
    for (CUpti_CallbackId id = 1; id < most_ids; ++id) {
      if (cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name != nullptr &&
          (list[id] = api_named(name)))
        cuptiEnableCallback(1, subscriber, domain, id);
    }
  }
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
}

bool is_injected() {
  return environment("CUDA_INJECTION64_PATH").find("libperfscope_cupti") != std::string_view::npos;
}

/// Not the kind KERNEL, which would run kernels one at a time.
CUptiResult trace_work() {
  CUptiResult result =
      cuptiActivityRegisterTimestampCallback([] { return static_cast<std::uint64_t>(now()); });
  if (result == CUPTI_SUCCESS) result = cuptiActivityRegisterCallbacks(&give_buffer, &read_buffer);
  for (const CUpti_ActivityKind kind :
       {CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET}) {
    // A driver that is up already has described its devices, and must be asked again.
    const bool may_be_past = kind == CUPTI_ACTIVITY_KIND_DEVICE && !is_injected();
    if (result == CUPTI_SUCCESS)
      result = may_be_past ? cuptiActivityEnableAndDump(kind) : cuptiActivityEnable(kind);
  }
  return result;
}

std::string explain(CUptiResult result) {
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    return "another tool, such as Nsight, is attached";
  if (perfscope_open_library("libcuda.so.1", 0) == nullptr) return "there is no NVIDIA driver";
  const char* name = "an error";
  cuptiGetResultString(result, &name);
  return concatenate("CUPTI gave ", name);
}

void subscribe() {
  perfscope_start_runtime();
  if (!prepare({"CUDA", &flush})) return;
  static auto* const apis = new Apis[1];
  CUpti_SubscriberHandle subscriber = nullptr;
  CUptiResult result = cuptiSubscribe(&subscriber, &on_call, apis);
  if (result == CUPTI_SUCCESS && (result = trace_work()) != CUPTI_SUCCESS)
    cuptiUnsubscribe(subscriber);
  if (result != CUPTI_SUCCESS) return decline(explain(result));
  follow_calls(subscriber, *apis);
  capture::start();
}

/// The driver must not be called while it loads the plugin, and it calls InitializeInjection next.
const bool subscribes_as_it_loads = !is_injected() && run_guarded(&subscribe);

}  // namespace
}  // namespace perfscope::cupti

// NOLINTNEXTLINE(readability-identifier-naming): the driver calls it by this name.
PERFSCOPE_EXPORT int InitializeInjection() {
  return perfscope::detail::run_guarded(&perfscope::cupti::subscribe) ? 1 : 0;
}
