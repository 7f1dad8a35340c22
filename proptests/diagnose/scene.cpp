#include "proptests/diagnose/scene.hpp"

#include <bit>
#include <utility>

#include "ops/shared_parameters.hpp"
#include "proptests/diagnose/linear.hpp"
#include "proptests/properties.hpp"
#include "reference/tiles.hpp"

namespace pixelproof {
namespace {

/// What an output holds when `values` are written with another pitch, row after row, into zeros.
Values written_with(std::int64_t pitch, const Shape& output, const Values& values) {
  return [=, step = pitch / output.channels](const Region& region) {
    reference::Proxies written;
    for (std::int64_t y = region.y; y < region.y + region.height; ++y) {
      const std::int64_t end = y * output.width + region.x + region.width;
      for (std::int64_t pixel = end - region.width; pixel < end;) {
        const std::int64_t row = std::min(pixel / step, output.height - 1);
        const std::int64_t x = pixel - row * step;
        const std::int64_t row_end = row + 1 < output.height ? std::min(step, output.width) : output.width;
        const std::int64_t length = std::clamp<std::int64_t>(row_end - x, 1, end - pixel);
        const reference::Proxies run =
            x < row_end ? values({x, row, length, 1}) : reference::Proxies(output.channels);
        written.insert(written.end(), run.begin(), run.end());
        pixel += length;
      }
    }
    return written;
  };
}

double median_size(const Image& image) {
  std::vector<double> sizes;
  for (std::int64_t sample = 0; sample < image.samples(); sample += image.samples() / 1009 + 1) {
    if (const double size = std::fabs(image.get(sample)); std::isfinite(size) && size > 0)
      sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return sizes.empty() ? 0 : sizes[sizes.size() / 2];
}

}  // namespace

Scene::Scene(const PixelDefinition& definition, const Job& job, const Image& right, const Image& got)
    : definition(definition),
      job(job),
      right(right),
      got(got),
      window(definition.op.footprint(job.flags)),
      compute_([this](const Model& model) { return defined_values(this->definition, this->job, model); }),
      rule_(rule_of(parameter::rounding(job.flags))),
      least_size_(median_size(right) / 2) {
  const Properties& own = properties_of(definition.op.name);
  Suspects all = usual_suspects(definition.op, job);
  if (own.suspects != nullptr) std::ranges::move(own.suspects(job), std::back_inserter(all));
  if (own.linear != nullptr || own.stages != nullptr) {
    Staged staged = own.linear != nullptr ? linear_stages(definition, own.linear, job, got)
                                          : own.stages(definition, job, got);
    std::ranges::move(staged.suspects, std::back_inserter(all));
    compute_ = std::move(staged.compute);
  }
  add(std::move(all));
}

void Scene::add(Suspects more) {
  std::map<std::string, int> sharing;
  for (const Suspect& each : more) sharing[each.cause.name] += each.kind == Suspect::Kind::variation ? 1 : 0;
  for (Suspect& each : more) {
    const std::array by_kind{1.0, 5.0, 5 + std::log2(sharing[each.cause.name] + 1), 24.0};
    bits_.push_back(by_kind.at(static_cast<std::size_t>(each.kind)));
    each.cause.is_usual = each.kind == Suspect::Kind::textbook;
    each.cause.is_fitted = each.kind == Suspect::Kind::fitted;
    suspects_.push_back(std::move(each));
  }
}

double Scene::bits_of(const Theory& theory) const {
  constexpr double for_each_more = 3;
  double bits = 0;
  for (const int suspect : theory) bits += bits_[suspect] + for_each_more;
  return bits;
}

Theory Scene::with(const Theory& theory, int suspect) const {
  Theory more = theory;
  std::erase_if(more, [&](int each) { return (suspects_[each].stages & suspects_[suspect].stages) != 0; });
  more.insert(std::ranges::upper_bound(more, suspect), suspect);
  return more;
}

Fit Scene::causes_of(const Theory& theory) const {
  Fit causes;
  for (const int suspect : theory) causes.push_back(suspects_[suspect].cause);
  return causes;
}

Theory Scene::computing(const Theory& theory) const {
  const bool rounds_early =
      std::ranges::any_of(theory, [&](int each) { return suspects_[each].rounds_early; });
  const stage::Set later = rounds_early ? stage::store & ~stage::rounding : stage::store;
  Theory early = theory;
  std::erase_if(early, [&](int each) { return (suspects_[each].stages & ~later) == 0; });
  return early;
}

Values Scene::values_of(const Theory& theory) const {
  Theory in_order = computing(theory);
  // By each one's first stage.
  std::ranges::sort(in_order, {}, [&](int each) { return std::countr_zero(suspects_[each].stages); });
  Model model{{rule_}, job.flags};
  for (const int suspect : in_order) suspects_[suspect].apply(model);
  if (model.store.rule != rule_ && model.store.rule <= Rule::half_up)
    model.flags["rounding"] = name_of(
        model.store.rule == Rule::half_up ? Rounding::nearest_away : static_cast<Rounding>(model.store.rule));
  const std::int64_t pitch = std::exchange(model.addressing.output_pitch, 0);
  return pitch == 0 ? compute_(model) : written_with(pitch, got, compute_(model));
}

Store Scene::store_of(const Theory& theory) const {
  Model model{{rule_}};
  for (const int suspect : theory) {
    if ((suspects_[suspect].stages & ~stage::store) == 0) suspects_[suspect].apply(model);
  }
  return model.store;
}

void Scene::store(const Store& how, const reference::Proxies& values, const Region& region,
                  std::vector<double>& samples) const {
  store_samples(how, values, region, got, job.inputs[0], window, samples);
}

double Scene::distance(double one, double other) const {
  if (is_same(one, other)) return 0;
  const double apart = std::fabs(one - other);
  if (!std::isfinite(apart)) return 0x1p24;
  if (!is_floating(got.type)) return apart;
  const double size = std::max({std::fabs(one), std::fabs(other), least_size_});
  return std::max(1.0, std::ldexp(apart / size, traits_of(got.type).digits - 1));
}

SampleList Scene::misses(const Theory& theory, const Scope& scope, std::int64_t enough) const {
  const Values values = theory.empty() ? nullptr : values_of(theory);
  const Store how = store_of(theory);
  const bool is_filled = how.everywhere != Store::Fill::computed;
  Scope missed(scope.size());
  std::atomic<std::int64_t> count = 0;
  for_each_tile(got, definition.taps(job), [&](const Region& tile) {
    const std::int64_t length = tile.width * got.channels;
    const auto first_of = [&](std::int64_t y) { return got.index(tile.x, tile.y + y, 0); };
    bool is_wanted = false;
    for (std::int64_t y = 0; y < tile.height && !is_wanted; ++y)
      is_wanted = std::memchr(&scope[first_of(y)], 1, length) != nullptr;
    if (!is_wanted || count > enough) return;
    std::vector<double> modelled;
    if (values) {
      store(how, is_filled ? reference::Proxies(length * tile.height) : values(tile), tile, modelled);
    } else {
      modelled = samples_found(right, {}, tile);
    }
    const std::vector<double> seen = samples_found(got, {}, tile);
    std::int64_t here = 0;
    for (std::int64_t y = 0; y < tile.height; ++y) {
      for (std::int64_t x = 0, first = first_of(y); x < length; ++x)
        here += missed[first + x] =
            scope[first + x] != 0 && !is_same(modelled[y * length + x], seen[y * length + x]);
    }
    count += here;
  });
  SampleList samples;
  samples.reserve(count);
  for (std::int64_t sample = 0; std::ssize(samples) < count; ++sample) {
    if (missed[sample] != 0) samples.push_back(sample);
  }
  return samples;
}

}  // namespace pixelproof
