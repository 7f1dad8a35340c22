#include "proptests/judge/guest_operator.hpp"

#include <list>
#include <mutex>

#include "io/json.hpp"
#include "ops/shared_parameters.hpp"
#include "proptests/generate/generators.hpp"
#include "proptests/properties.hpp"

namespace pixelproof {
namespace {

using reference::Exact;

class GuestDefinition final : public PixelDefinition {
 public:
  GuestDefinition(const std::string& name, Channel channel) : PixelDefinition(name), channel_(channel) {}

  /// All but the type.
  [[nodiscard]] Shape shape_for(const Job& job) const { return reply_to(job)->shape; }

  [[nodiscard]] std::vector<Exact> exact(const Job& job, const Region& region) const override {
    const std::shared_ptr<const Reply> reply = reply_to(job);
    std::vector<Exact> channels(reply->shape.channels, Exact(region.height, region.width));
    for (int channel = 0; channel < reply->shape.channels; ++channel) {
      for (std::int64_t y = 0; y < region.height; ++y) {
        for (std::int64_t x = 0; x < region.width; ++x)
          channels[channel].finite(y, x) = reference::Rational(
              reply->fractions.at(reply->shape.index(region.x + x, region.y + y, channel)));
      }
    }
    return channels;
  }

 private:
  struct Reply {
    Item asked;
    Shape shape;
    std::vector<std::string> fractions;
  };

  /// A diagnosis asks about one case many times, from several threads.
  std::shared_ptr<const Reply> reply_to(const Job& job) const {
    Item asked{job.inputs, job.flags};
    for (const char* flag : {"to", "rounding"}) asked.flags.erase(flag);
    const std::scoped_lock lock(mutex_);
    if (last_ && last_->asked == asked) return last_;
    const Json question{{"reference", {{"inputs", asked.inputs}, {"flags", asked.flags}}}};
    const std::optional<Json> reply = channel_.send(question) ? channel_.receive() : std::nullopt;
    if (!reply) throw Error(ErrorKind::unavailable, "the caller has gone");
    const Shape shape{Type::u8, reply->at("width"), reply->at("height"), reply->at("channels")};
    return last_ = std::make_shared<Reply>(Reply{std::move(asked), shape, reply->at("fractions")});
  }

  Channel channel_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Reply> last_;
};

/// Small images, since the other end is slow.
Case draw_for_guest(const Operator& op, Draw& draw) {
  const Type type = draw_type(draw);
  const int channels = draw_channels(draw);
  const int side = channels == 1 ? 128 : 80;
  const Size size = draw.tile_scale > 0 ? Size{side + draw.between(2, 9), side + draw.between(2, 9)}
                                        : draw_size(draw, 1100 / channels);
  Case test{op.name, {}, {{}}};
  for (std::size_t input = 0; input < op.inputs.size(); ++input)
    test.items[0].inputs.push_back(draw_image(draw, {type, size.width, size.height, channels}));
  test.placement.inputs = draw_arrangement(draw, false);
  test.placement.output = draw_arrangement(draw, false);
  return test;
}

}  // namespace

void declare_guest(const std::string& name, int inputs, const Choices& parameters, Channel channel) {
  static std::list<Parameter> kept;
  Operator described{.name = name,
                     .inputs = std::vector<Input>(inputs, {"image"}),
                     .parameters = {&parameter::to, &parameter::rounding}};
  for (const auto& [flag, texts] : parameters) {
    Parameter& added = kept.emplace_back(Parameter::About{.name = flag, .form = Parameter::Form::required},
                                         Parameter::Kind::choice, "");
    added.choices = texts;
    described.parameters.push_back(&added);
  }
  described.shape = [name](const Job& job) {
    Shape shape = dynamic_cast<const GuestDefinition&>(definition_of(name)).shape_for(job);
    shape.type = parameter::to(job.flags, job.inputs[0].type);
    return shape;
  };
  const Operator& op = declare(std::move(described));
  define(std::make_unique<GuestDefinition>(name, channel));
  attach(name, {.generate = [&op](Draw& draw) { return draw_for_guest(op, draw); }});
}

}  // namespace pixelproof
