#include "variants/resize/parts.cuh"
#include "variants/resize/streaming_double.cuh"

namespace pixelproof::streaming_double_resize {
namespace {

template <class T>
using ShapeOf = StreamShape<T, double, sizeof(T) == 4 ? 4 : 2>;

/// Types that share a kernel compile sooner, but spill more registers; so `f32` has its own.
template <class Among, int active>
__global__ void PIXELPROOF_BOUNDS(most_stream_warps* warp_size, 2)
    resize_streaming_doubles(const __grid_constant__ Resizing resizing, PictureTiling tiling,
                             StreamLayout layout, DoubleFinish finish) {
  const BlockWork work(resizing, tiling);
  if (work.tile.is_empty()) return;
  const Doubts doubts;
  on_type_among(Among{}, resizing.problem.in.type, [&]<class T>(T) {
    stream_in_doubles<ShapeOf<T>, active>(resizing, work.in, work.plan, work.tile, layout, finish);
  });
  if (Doubts::any()) redo_together(resizing, tiling.plane(), work.tile, doubts);
}

bool takes_part(const ResizeProblem& problem, const std::vector<ImagePlan>& plans) {
  return with_type(problem.in.type,
                   [&]<class T>(T) { return StreamTiles<ShapeOf<T>>(problem, plans).fit(); });
}

bool accepts(const ResizeProblem& problem) { return holds_for_parts(problem, takes_part); }

void run(const ResizeProblem& problem, const std::vector<ImagePlan>& plans, Context& context) {
  const Resizing resizing(problem, plans, context);
  const auto kernel_for = [&]<class Among>(Among) {
    return problem.filter == ResizeFilter::cubic ? resize_streaming_doubles<Among, 4>
                                                 : resize_streaming_doubles<Among, 2>;
  };
  const auto kernel = problem.in.type == Type::f32
                          ? kernel_for(Types<Type::f32>{})
                          : kernel_for(Types<Type::u8, Type::u16, Type::s16, Type::s32, Type::f16>{});
  with_type(problem.in.type, [&]<class T>(T) {
    StreamTiles<ShapeOf<T>> tiles(problem, plans);
    const PictureTiling tiling = tiles.spread(context, kernel, [](int /*height*/) { return 0; });
    launch(context,
           {tiling.blocks(), static_cast<unsigned>(tiles.layout.warps * warp_size),
            static_cast<std::size_t>(tiles.layout.bytes)},
           kernel, resizing, tiling, tiles.layout, DoubleFinish(problem, plans));
  });
}

const Registration streaming_double(Variant<ResizeProblem>{
    .info =
        {.name = "streaming-double",
         .idea =
             "Each sample is read once, into doubles, which are then normalised into any type and layout.",
         .inputs = "a height that does not grow, with up to 512 taps",
         .takes_f16 = true},
    .accepts = accepts,
    .run = run_parts<run>,
});

}  // namespace
}  // namespace pixelproof::streaming_double_resize
