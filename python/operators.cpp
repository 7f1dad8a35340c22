#include <utility>

#include <nanobind/stl/unique_ptr.h>

#include <pixelproof/blur.hpp>
#include <pixelproof/border.hpp>
#include <pixelproof/convert.hpp>
#include <pixelproof/filter.hpp>

#include "ops/operator.hpp"
#include "python/bindings.hpp"
#include "python/loans.hpp"
#include "runtime/streams.hpp"

namespace pixelproof::python {
namespace {

using Address = std::uintptr_t;
using Text = const std::string&;
using HostBytes = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using ConstHostBytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Pair = std::pair<int, int>;

template <class T>
T* at(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// `Options`, owning its text, and the device arrays that the call uses.
struct Call {
  Stream stream;
  std::string variant;
  std::vector<Loan> loans{};

  [[nodiscard]] Options options(Address flag) const {
    return {.stream = stream, .variant = variant, .flag = at<std::uint32_t>(flag)};
  }
};

auto borrow(Call& call, const nb::capsule& capsule) {
  // nanobind leaves a read-only capsule unconsumed when it is asked for a writable array.
  nb::ndarray<> to_write;
  const bool writable = nb::try_cast(capsule, to_write);
  const Loan& array = call.loans.emplace_back(writable ? Loan(to_write) : nb::cast<Loan>(capsule));
  return std::tuple(reinterpret_cast<Address>(array.data()), Pair(array.dtype().code, array.dtype().bits),
                    std::vector(array.shape_ptr(), array.shape_ptr() + array.ndim()),
                    std::vector(array.stride_ptr(), array.stride_ptr() + array.ndim()), writable);
}

/// The same tensor at another address, which is checked as any view is.
Images moved_to(Address address, const Images& images) {
  const Batch& batch = images.set().batch;
  return ImageView{at<void>(address),       batch.type,       batch.widest, batch.tallest,
                   batch.channels,          batch.images,     batch.layout, batch.first.row_pitch,
                   batch.first.plane_pitch, batch.image_pitch};
}

/// An operator whose parameters have been read, so that it can be called again on other memory.
class BoundCall {
 public:
  BoundCall(const Operator& op, Operands operands, const Call& call)
      : operands_(std::move(operands)),
        run_(op.call_on(operands_)),
        backend_(call.stream.backend),
        variant_(call.variant) {}
  BoundCall(const BoundCall&) = delete;  // `run_` refers to `operands_`.
  BoundCall& operator=(const BoundCall&) = delete;

  void run(CUstream_st* stream) const { run_({.stream = {stream, backend_}, .variant = variant_}); }

  /// What every call does first. It gives the GPU that was the current one.
  [[nodiscard]] int begin(int gpu) const {
    return_finished();
    return streams(backend_).select_device(gpu);
  }

  /// For one output, and no ragged batch.
  void again(const std::vector<Address>& inputs, Address out, Address stream) {
    for (std::size_t index = 0; index < operands_.inputs.size(); ++index)
      operands_.inputs[index] = moved_to(inputs.at(index), operands_.inputs[index]);
    operands_.outputs.at(0) = moved_to(out, operands_.output());
    run(at<CUstream_st>(stream));
  }

 private:
  Operands operands_;
  pixelproof::Call run_;
  Backend backend_;
  std::string variant_;
};

void bind_memory(nb::module_& module) {
  nb::class_<Call>(module, "Call")
      .def("__init__",
           [](Call* self, Address stream, Text backend, Text variant) {
             new (self) Call{{at<CUstream_st>(stream), parse_enum<Backend>(backend, "backend")}, variant};
           })
      .def("select_device",
           [](const Call& self, int index) { return streams(self.stream.backend).select_device(index); })
      .def("is_capturing",
           [](const Call& self, Address stream) {
             return streams(self.stream.backend).is_capturing(at<CUstream_st>(stream));
           })
      .def("borrow", borrow)
      .def("keep_until_done",
           [](Call& self) { keep_until_done(std::exchange(self.loans, {}), self.stream); });
  nb::class_<Buffer>(module, "Buffer")
      .def("__init__",
           [](Buffer* self, std::size_t bytes, const Call& call) { new (self) Buffer(bytes, call.stream); })
      .def_prop_ro("address", [](const Buffer& self) { return reinterpret_cast<Address>(self.data()); })
      .def("upload", [](Buffer& self, const ConstHostBytes& host) { self.upload(host.data(), host.size()); })
      .def("download", [](const Buffer& self, const HostBytes& host, std::size_t offset) {
        self.download(host.data(), host.size(), offset);
      });
  nb::class_<ImageView>(module, "View")
      .def("__init__", [](ImageView* self, Address data, Text type, std::array<std::int64_t, 4> nhwc,
                          bool planar, std::array<std::int64_t, 3> pitches) {
        const auto [images, height, width, channels] = nhwc;
        new (self) ImageView{at<void>(data),
                             parse_enum<Type>(type, "type"),
                             width,
                             height,
                             static_cast<int>(std::min<std::int64_t>(channels, INT_MAX)),
                             images,
                             planar ? Layout::planar : Layout::interleaved,
                             pitches[0],
                             pitches[1],
                             pitches[2]};
      });
  nb::class_<Images>(module, "Images")
      .def(nb::init<const ImageView&>())
      .def("__init__", [](Images* self, const std::vector<ImageView>& views, const Call& call) {
        new (self) Images(RaggedBatch(views, call.stream));
      });
}

}  // namespace

void bind_operators(nb::module_& module) {
  bind_memory(module);
  nb::class_<BoundCall>(module, "BoundCall").def("begin", &BoundCall::begin).def("again", &BoundCall::again);
  module.def("run", [](Text op, Flags flags, std::vector<Flags> each, std::vector<Images> inputs,
                       std::vector<Images> outputs, const Call& call) {
    auto bound = std::make_unique<BoundCall>(
        find_operator(op), Operands{std::move(inputs), std::move(outputs), std::move(flags), std::move(each)},
        call);
    bound->run(call.stream.handle);
    return bound;
  });
  // A table's count is followed by the error flag. A table of bins has neither.
  module.def("run_for_table", [](Text name, Flags flags, std::vector<Images> inputs, Address rows,
                                 std::int64_t capacity, Address count, const Call& call) {
    Operands operands{
        std::move(inputs), {}, std::move(flags), {}, {at<void>(rows), capacity, at<std::int64_t>(count)}};
    find_operator(name).call_on(operands)(call.options(count == 0 ? 0 : count + sizeof(std::int64_t)));
  });
  module.def("is_volume", [](Text name, const Flags& flags) { return find_operator(name).is_volume(flags); });
  module.def("has_wider_table", [](Text name, const Flags& flags) {
    const OutputTable& table = find_operator(name).table.value();
    return &table.layout_for(flags) != table.layout;
  });
  module.def("bins",
             [](Text name, const Flags& flags) { return find_operator(name).table.value().bins(flags); });
}

}  // namespace pixelproof::python
