#include <algorithm>
#include <memory>

#include <boost/core/demangle.hpp>
#include <cuda.h>

#include <pixelproof/check_cuda.hpp>

#include "bench/gpu/graphs.cuh"

namespace pixelproof {
namespace {

using Graph = std::shared_ptr<CUgraph_st>;
using Event = std::shared_ptr<CUevent_st>;

/// Null when the work waits for the GPU, or does something else that a graph cannot hold.
Graph capture(const Stopwatch::Work& work, cudaStream_t stream) {
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "begin a capture");
  bool queued = true;
  try {
    work();
  } catch (const Error&) {
    queued = false;
  }
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  static_cast<void>(cudaGetLastError());
  const Graph owned = status == cudaSuccess ? Graph(graph, cudaGraphDestroy) : nullptr;
  return queued ? owned : nullptr;
}

Stopwatch::Work launcher(const Graph& graph, cudaStream_t stream) {
  cudaGraphExec_t executable = nullptr;
  check_cuda(cudaGraphInstantiate(&executable, graph.get(), 0), "instantiate a graph");
  return [owned = std::shared_ptr<CUgraphExec_st>(executable, cudaGraphExecDestroy), stream] {
    check_cuda(cudaGraphLaunch(owned.get(), stream), "launch a graph");
  };
}

/// Each module has a CUDA runtime of its own, so only the driver knows another module's kernels.
template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  void* function = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, 12050, cudaEnableDefault), "reach the driver");
  if (function == nullptr || reinterpret_cast<Function*>(function)(arguments...) != CUDA_SUCCESS) {
    throw Error(ErrorKind::device_failure, std::string("the driver's ") + name + " failed");
  }
}
#define PIXELPROOF_DRIVER(function, ...) call_driver<decltype(function)>(#function, __VA_ARGS__)

/// The function's own name, without its namespaces, template arguments or parameters.
std::string short_name(const char* mangled) {
  std::string name = boost::core::demangle(mangled);
  const std::string unnamed = "(anonymous namespace)::";
  for (auto at = name.find(unnamed); at != std::string::npos; at = name.find(unnamed))
    name.erase(at, unnamed.size());
  name.erase(std::min(name.find_first_of("<("), name.size()));
  return name.substr(name.find_last_of(": ") + 1);
}

LaunchProfile inspect(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  check_cuda(cudaGraphNodeGetType(node, &type), "read a graph");
  if (type != cudaGraphNodeTypeKernel) return {type == cudaGraphNodeTypeMemset ? "memset" : "memory"};
  CUDA_KERNEL_NODE_PARAMS kernel{};
  PIXELPROOF_DRIVER(cuGraphKernelNodeGetParams, node, &kernel);
  const char* name = nullptr;
  PIXELPROOF_DRIVER(cuFuncGetName, &name, kernel.func);
  LaunchProfile profile{short_name(name)};
  PIXELPROOF_DRIVER(cuFuncGetAttribute, &profile.registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel.func);
  PIXELPROOF_DRIVER(cuFuncGetAttribute, &profile.shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                    kernel.func);
  profile.shared_bytes += static_cast<int>(kernel.sharedMemBytes);
  const auto threads = static_cast<int>(kernel.blockDimX * kernel.blockDimY * kernel.blockDimZ);
  int blocks = 0;
  PIXELPROOF_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, kernel.func, threads,
                    kernel.sharedMemBytes);
  profile.occupancy = 1.0 * blocks * threads / device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
  return profile;
}

/// Records an event after `before` and ahead of `after`; either may be null.
Event event_between(const Graph& graph, cudaGraphNode_t before, cudaGraphNode_t after) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event), "create an event");
  const Event owned(event, cudaEventDestroy);
  cudaGraphNode_t node = nullptr;
  check_cuda(cudaGraphAddEventRecordNode(&node, graph.get(), &before, before != nullptr ? 1 : 0, event),
             "add an event to a graph");
  if (after == nullptr) return owned;
#if CUDART_VERSION >= 13000
  check_cuda(cudaGraphAddDependencies(graph.get(), &node, &after, nullptr, 1), "order a graph");
#else
  check_cuda(cudaGraphAddDependencies(graph.get(), &node, &after, 1), "order a graph");
#endif
  return owned;
}

}  // namespace

int device_attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  check_cuda(cudaGetDevice(&device), "find the device");
  check_cuda(cudaDeviceGetAttribute(&value, which, device), "read a device attribute");
  return value;
}

double seconds_between(cudaEvent_t start, cudaEvent_t stop) {
  float milliseconds = 0;
  check_cuda(cudaEventElapsedTime(&milliseconds, start, stop), "read the time between events");
  return milliseconds / 1e3;
}

Stopwatch::Work replay_of(const Stopwatch::Work& work, cudaStream_t stream) {
  const Graph graph = capture(work, stream);
  return graph ? launcher(graph, stream) : nullptr;
}

std::vector<LaunchProfile> profile_launches(const Stopwatch::Work& work, cudaStream_t stream) {
  const Graph graph = capture(work, stream);
  std::size_t count = 0;
  if (graph) check_cuda(cudaGraphGetNodes(graph.get(), nullptr, &count), "read a graph");
  if (count == 0) return {};
  std::vector<cudaGraphNode_t> nodes(count +
                                     2);  // One stream's capture is a chain; a null stands at each end.
  check_cuda(cudaGraphGetNodes(graph.get(), &nodes[1], &count), "read a graph");
  std::vector<Event> events;
  for (std::size_t gap = 0; gap <= count; ++gap)
    events.push_back(event_between(graph, nodes[gap], nodes[gap + 1]));

  const Stopwatch::Work replay = launcher(graph, stream);
  replay();  // The first launch also uploads the graph.
  replay();
  check_cuda(cudaStreamSynchronize(stream), "finish a graph");
  std::vector<LaunchProfile> launches;
  for (std::size_t index = 0; index < count; ++index) {
    launches.push_back(inspect(nodes[index + 1]));
    launches.back().seconds = seconds_between(events[index].get(), events[index + 1].get());
  }
  return launches;
}

}  // namespace pixelproof
