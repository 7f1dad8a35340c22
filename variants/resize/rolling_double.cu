#include "variants/resize/parts.cuh"
#include "variants/resize/rolling_double.cuh"

namespace pixelproof::rolling_double_resize {
namespace {

/// In one kernel with the other types, a walk would spill registers.
template <class T, int taps>
__global__ void PIXELPROOF_BOUNDS(warp_size, 16)
    resize_rolling_doubles(const __grid_constant__ Resizing resizing, PictureTiling tiling, int slot_bytes,
                           const __grid_constant__ DoubleFinish finish) {
  const BlockWork work(resizing, tiling);
  if (work.tile.is_empty()) return;
  const Doubts doubts;
  roll_in_doubles<T, taps>(resizing, work.in, work.plan, work.tile, slot_bytes, finish);
  if (!Doubts::any()) return;
  // Most launches have a doubt, and end with it. Through a call, each parameter would be a wait for memory.
  const Plane in = resizing.problem.in.plane(tiling.plane());
  doubts.for_each<1>(work.tile.width * in.channels, [&](bool has_one, int row, int sample) {
    const OutputPlace place = work.tile.place(in, row, sample);
    if (has_one && !Gather(resizing, place, false).store_if_sure()) resample_exactly(resizing, place, false);
  });
}

/// Where the width shrinks much, lanes are left idle, to keep the ring small.
int strip_of(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, int taps) {
  constexpr int widest_span = 2 << 10;
  int pixels = double_strip(taps, problem.in.plane_channels());
  while (pixels > 1 && rolling_span(problem, plans, pixels, taps) > widest_span) pixels /= 2;
  return pixels;
}

bool has_near_planes(const Batch& batch) {
  for (int index = 0; index < (batch.ragged != nullptr ? batch.images : 1); ++index) {
    if (batch.layout == Layout::planar && std::abs(batch.host_image(index).plane_pitch) > INT32_MAX / 4)
      return false;
  }
  return true;
}

bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return rolling_taps(problem, plans, 1) != 0 && has_near_planes(problem.out);
}

bool accepts(const ResizeProblem& problem) {
  return problem.in.type != Type::s32 && holds_for_parts(problem, takes_part);
}

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  const int taps = rolling_taps(problem, plans, 1);
  with_type_among(
      Types<Type::u8, Type::u16, Type::s16, Type::f32, Type::f16>{}, problem.in.type, [&]<class T>(T) {
        launch_rolling(context, problem, plans,
                       taps == 2 ? resize_rolling_doubles<T, 2> : resize_rolling_doubles<T, 4>,
                       strip_of(problem, plans, taps), tallest_double_strip, DoubleFinish(problem, plans));
      });
}

const Registration rolling_double(Variant<ResizeProblem>{
    .info = {.name = "rolling-double",
             .idea = "A warp walks down a strip in checked doubles, into any type and layout.",
             .inputs = "any type but s32, with up to four taps each way",
             .takes_f16 = true},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::rolling_double_resize
