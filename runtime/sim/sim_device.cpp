// The simulator as a back end.
#include <pixelproof/check_cuda.hpp>

#include "runtime/device.hpp"
#include "runtime/sim/machine.hpp"

struct CUstream_st {};

namespace pixelproof {
namespace {

class SimDevice final : public Device {
 public:
  std::string name() override { return "simulator"; }
  int multiprocessors() override { return sim::multiprocessors; }

  void* allocate(std::size_t bytes, CUstream_st* /*stream*/) override {
    void* memory = nullptr;
    check_cuda(sim::allocate(&memory, bytes), ("allocate " + std::to_string(bytes) + " bytes").c_str());
    return memory;
  }

  void release(void* memory, CUstream_st* /*stream*/) override {
    const cudaError_t status = sim::synchronize();  // As cudaFree does.
    sim::Machine::lock()->memory().release(memory);
    check_cuda(status, "free device memory");
  }

  void* allocate_in_order(std::size_t bytes, CUstream_st* stream) override { return allocate(bytes, stream); }

  void release_in_order(void* memory, CUstream_st* stream) override {
    check_cuda(sim::release(memory, stream), "free scratch memory");
  }

  void upload(void* memory, const void* host, std::size_t bytes, CUstream_st* stream) override {
    check_cuda(sim::copy(memory, host, bytes, stream), "copy to the device");
  }

  void download(void* host, const void* memory, std::size_t bytes, CUstream_st* stream) override {
    check_cuda(sim::copy(host, memory, bytes, stream), "copy from the device");
  }

  void fill(void* memory, unsigned char byte, std::size_t bytes, CUstream_st* stream) override {
    check_cuda(sim::fill(memory, byte, bytes, stream), "fill device memory");
  }

  CUstream_st* create_stream() override { return new CUstream_st; }
  void destroy_stream(CUstream_st* stream) override { delete stream; }

  void synchronize(CUstream_st* /*stream*/) override {
    check_cuda(sim::synchronize(), "finish the stream's work");
  }

  void set_conditions(std::optional<Conditions> conditions) override {
    sim::Machine::lock()->set_conditions(conditions.value_or(Conditions{}));
  }

  Trace trace() override { return sim::Machine::lock()->trace(); }

  // The seeded scheduler already delays and interleaves everything.
  void jostle(CUstream_st* /*stream*/, std::uint64_t /*seed*/) override {}

  void fence(const void* begin, std::size_t bytes) override {
    sim::Machine::lock()->memory().fence({begin, bytes});
  }
};

}  // namespace
}  // namespace pixelproof

pixelproof::Device* pixelproof_open_device() {
  static auto* simulator = new pixelproof::SimDevice;
  return simulator;
}
