#include "bench/workload.hpp"

namespace pixelproof::convert_op {
namespace {

RandomWorkload to_bytes() { return {"convert", {{"to", "u8"}, {"scale", "255"}}, Type::f32}; }

const bool registered =
    register_workloads({
        to_bytes().named("convert-f32-u8", Suite::quick),
        to_bytes().with({{"scale", "1"}}).named("convert-f32-u8-unscaled", Suite::full),
        RandomWorkload{"convert", {{"to", "f32"}, {"divisor", "255"}}}.named("convert-u8-f32", Suite::full),
        RandomWorkload{"convert", {{"to", "f32"}, {"scale", "0.0171"}, {"offset", "-2.118"}}}.named(
            "convert-u8-f32-offset", Suite::full),
        RandomWorkload{"convert", to_bytes().flags, Type::f16}.named("convert-f16-u8", Suite::full),
        RandomWorkload{"convert", {{"to", "f16"}, {"divisor", "255"}}}.named("convert-u8-f16", Suite::full),
        RandomWorkload{"convert", {{"to", "f16"}}, Type::f32}.named("convert-f32-f16", Suite::full),
        RandomWorkload{"convert", {{"to", "f32"}}, Type::f16}.named("convert-f16-f32", Suite::full),
    }) &&
    register_workloads(to_bytes().neighbours("convert-f32-u8"));

}  // namespace
}  // namespace pixelproof::convert_op
