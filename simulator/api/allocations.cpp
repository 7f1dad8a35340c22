// Device, pitched, managed, pinned and stream-ordered memory.
#include <algorithm>

#include "simulator/api/host_races.hpp"
#include "simulator/api/streams.hpp"

using namespace pixelproof::sim;
using Kind = Region::Kind;

struct CUmemPoolHandle_st {
  u64 release_threshold = 0;
};

namespace {

using Pools = Handles<CUmemPoolHandle_st>;

void* pointer_to(const Region& region) { return std::bit_cast<void*>(region.base); }

std::shared_ptr<Region> allocate(void** pointer, Kind kind, std::size_t bytes) {
  result(pointer) = nullptr;
  if (bytes == 0) return nullptr;
  constexpr std::size_t h100_bytes = std::size_t{80} << 30;
  require(bytes <= std::max(h100_bytes, AddressSpace::capacity()), "", cudaErrorMemoryAllocation);
  AddressSpace& memory = machine().memory;
  // What the host writes is not seen, so its unwritten bytes must be the same in every run.
  const u8 poison = kind == Kind::device ? machine().schedule.poison : Schedule{}.poison;
  std::shared_ptr<Region> region = kind == Kind::device ? memory.allocate(kind, bytes, poison)
                                                        : memory.share_with_host(kind, bytes, poison);
  *pointer = pointer_to(*region);
  return region;
}

cudaError_t allocate_at_once(const char* name, void** pointer, Kind kind, std::size_t bytes) {
  return call(name, [&] {
    require_no_capture();
    allocate(pointer, kind, bytes);
  });
}

std::shared_ptr<Region> allocation_at(const void* pointer, std::initializer_list<Kind> kinds) {
  std::shared_ptr<Region> region = machine().memory.holding(std::bit_cast<u64>(pointer), 1);
  require(region && pointer_to(*region) == pointer && std::ranges::count(kinds, region->kind) != 0 &&
              region->name.empty(),
          "the pointer is not the start of such an allocation, or it was freed before");
  return region;
}

void give_back(Region& region) {
  if (!region.is_of_graph) return machine().memory.release(region);
  region.is_set_aside = true;
  if (!region.is_freed) region.poison(machine().schedule.poison, 0, region.size);
}

/// A GPU finishes its work first.
void release(const void* pointer, std::initializer_list<Kind> kinds) {
  if (pointer == nullptr) return;
  require_no_capture();
  const std::shared_ptr<Region> region = allocation_at(pointer, kinds);
  wait_only_to_release();
  give_back(*region);
}

void allocate_rows(void** pointer, std::size_t* pitch, std::size_t width, std::size_t rows) {
  constexpr std::size_t alignment = 512;
  require_no_capture();
  result(pitch) = (width + alignment - 1) / alignment * alignment;
  require(rows == 0 || *pitch <= SIZE_MAX / rows, "", cudaErrorMemoryAllocation);
  if (const auto region = allocate(pointer, Kind::device, *pitch * rows))
    std::tie(region->row_bytes, region->pitch) = std::pair(width, *pitch);
}

}  // namespace

Work pixelproof::sim::work_of_allocation(CUgraph_st& graph, void** pointer, std::size_t bytes) {
  const std::shared_ptr<Region> region = allocate(pointer, Kind::device, bytes);
  if (!region) return {};
  region->is_of_graph = region->is_set_aside = true;
  graph.kept.emplace_back(nullptr, [region](void*) {
    region->is_of_graph = false;
    if (region->is_set_aside) machine().memory.release(*region);
  });
  return {.action = [region](const Turn&) {
    give_back(*region);
    region->is_set_aside = false;
  }};
}

Work pixelproof::sim::work_of_release(const void* pointer) {
  const auto action = [region = allocation_at(pointer, {Kind::device}),
                       &site = site_of_call(Site::write)](const Turn& turn) {
    if (!region->is_freed) turn.touch(*region, {0, region->size}, site);
    give_back(*region);
  };
  return {.action = action, .outlives_faults = true};
}

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate_at_once(__func__, pointer, Kind::device, bytes);
}
cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return allocate_at_once(__func__, pointer, Kind::pinned, bytes);
}
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate_at_once(__func__, pointer, Kind::pinned, bytes);
}
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned /*flags*/) {
  return allocate_at_once(__func__, pointer, Kind::managed, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return call(__func__, [&] { allocate_rows(pointer, pitch, width, height); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return call(__func__, [&] {
    result(pitched) = {nullptr, 0, extent.width, extent.height};
    allocate_rows(&pitched->ptr, &pitched->pitch, extent.width, extent.height * extent.depth);
  });
}

cudaError_t cudaFree(void* pointer) {
  return call(__func__, [&] { release(pointer, {Kind::device, Kind::managed}); });
}
cudaError_t cudaFreeHost(void* pointer) {
  return call(__func__, [&] { release(pointer, {Kind::pinned}); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned /*flags*/) {
  return call(__func__, [&] {
    require(pointer != nullptr && bytes > 0, "the range is empty");
    require(!machine().memory.holding(std::bit_cast<u64>(pointer), 1), "",
            cudaErrorHostMemoryAlreadyRegistered);
    machine().memory.share_with_host(Kind::pinned, bytes, 0, pointer);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return call(__func__, [&] {
    require(machine().memory.holding(std::bit_cast<u64>(pointer), 1) != nullptr,
            "the memory is not registered", cudaErrorHostMemoryNotRegistered);
    release(pointer, {Kind::pinned});
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  return call(__func__, [&] {
    const auto region = machine().memory.holding(std::bit_cast<u64>(on_host), 1);
    require(region && region->is_host_visible(), "the memory is not pinned");
    result(on_device) = on_host;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return call(__func__, [&] {
    void* address = const_cast<void*>(pointer);
    const auto region = machine().memory.holding(std::bit_cast<u64>(pointer), 1);
    result(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, address};
    if (region) *attributes = {cudaMemoryTypeDevice, 0, address, nullptr};
    if (region && region->is_host_visible())
      *attributes = {region->kind == Kind::managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost, 0, address,
                     address};
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return call(__func__, [&] {
    if (total != nullptr) *total = AddressSpace::capacity();
    if (free != nullptr) *free = AddressSpace::capacity() - machine().memory.used();
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call(__func__, [&] {
    if (const CUstream_st& on = stream_of(stream); on.is_captured())
      return enqueue(stream, work_of_allocation(*on.capture->graph, pointer, bytes));
    allocate(pointer, Kind::device, bytes);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t /*pool*/,
                                    cudaStream_t stream) {
  return cudaMallocAsync(pointer, bytes, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(__func__, [&] {
    if (pointer != nullptr) enqueue(stream, work_of_release(pointer));
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call(__func__, [&] {
    if (properties->location.type != cudaMemLocationTypeDevice) unsupported("pools of host memory");
    result(pool) = Pools::add(std::make_shared<CUmemPoolHandle_st>());
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call(__func__, [&] { Pools::remove(pool); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  return call(__func__, [&] {
    static cudaMemPool_t standard = Pools::add(std::make_shared<CUmemPoolHandle_st>());
    result(pool) = standard;
  });
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    if (attribute == cudaMemPoolAttrReleaseThreshold)
      Pools::get(pool)->release_threshold = *static_cast<u64*>(value);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    if (attribute != cudaMemPoolAttrReleaseThreshold) unsupported("the statistics of a memory pool");
    result(static_cast<u64*>(value)) = Pools::get(pool)->release_threshold;
  });
}

// These change only how fast a program is.
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, size_t /*kept*/) { return cudaSuccess; }
cudaError_t cudaStreamAttachMemAsync(cudaStream_t /*stream*/, void* /*pointer*/, size_t /*bytes*/,
                                     unsigned /*flags*/) {
  return cudaSuccess;
}
#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* /*pointer*/, size_t /*bytes*/, cudaMemLocation /*to*/,
                                 unsigned /*flags*/, cudaStream_t /*stream*/) {
  return cudaSuccess;
}
cudaError_t cudaMemAdvise(const void* /*pointer*/, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*place*/) {
  return cudaSuccess;
}
#else
cudaError_t cudaMemPrefetchAsync(const void* /*pointer*/, size_t /*bytes*/, int /*device*/,
                                 cudaStream_t /*stream*/) {
  return cudaSuccess;
}
cudaError_t cudaMemAdvise(const void* /*pointer*/, size_t /*bytes*/, cudaMemoryAdvise /*advice*/,
                          int /*device*/) {
  return cudaSuccess;
}
#endif
