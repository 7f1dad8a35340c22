// Seeded mutations of valid files. A reader may take one or refuse it, but must not crash, hang or fail in
// another way. The sanitized build runs these too.
#include <filesystem>

#include <unistd.h>

#include "harness/compare/compare.hpp"
#include "harness/executor.hpp"
#include "harness/patterns.hpp"
#include "io/files.hpp"
#include "io/image_file.hpp"
#include "io/json.hpp"
#include "io/stats_table.hpp"
#include "io/weights.hpp"
#include "ops/operators/label.hpp"
#include "proptests/properties.hpp"
#include "runtime/loaded_kernel.hpp"
#include "runtime/random.hpp"
#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

constexpr int mutants = 3000;

template <class Choices>
const auto& any_of(const Choices& choices, Random& random) {
  return choices.at(random.below(choices.size()));
}

std::string mutated(std::string text, Random& random) {
  static const std::vector<std::string> tokens{
      "0", "-1", "2147483648",       "99999999999999999999", "1e999", "nan", ",", "\n", "\r", "[", "]", "(",
      ")", "\"", "\xff\xff\xff\x7f", std::string(4, '\0')};
  for (std::uint64_t edits = 1 + random.below(3); edits > 0 && !text.empty(); --edits) {
    const std::size_t at = random.below(text.size());
    const std::string& token = any_of(tokens, random);
    switch (random.below(5)) {
      case 0:
        text[at] = static_cast<char>(random.below(256));
        break;
      case 1:
        text.erase(at, 1 + random.below(8));
        break;
      case 2:
        text.insert(at, token);
        break;
      case 3:
        text.replace(at, token.size(), token);
        break;
      default:
        text.resize(std::max(at, random.below(text.size())));
    }
  }
  return text;
}

class Fuzz : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directory(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  template <class Read>
  void expect_taken_or_refused(const std::string& name, const std::string& valid, Read read) const {
    const std::filesystem::path path = folder / name;
    Random random(fold_bytes(0, name));
    int refused = 0;
    for (int mutant = 0; mutant <= mutants; ++mutant) {
      std::filesystem::remove(path);
      std::ofstream(path, std::ios::binary) << (mutant == 0 ? valid : mutated(valid, random));
      try {
        read(path);
      } catch (const Error& error) {
        ASSERT_TRUE(mutant > 0 && error.kind() == ErrorKind::invalid_argument &&
                    std::string(error.what()).starts_with(path.string()))
            << name << " " << mutant << ": " << error.what();
        ++refused;
      }
    }
    EXPECT_GT(refused, mutants / 10) << name;
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / fmt::format("pixelproof-fuzz-{}", getpid());
};

TEST_F(Fuzz, Weights) {
  for (const char* valid :
       {"1 2 1\r\n2\t4\t2\r\n\r\n1, 2, 1,\r\n", "{{0.5f, -1e-3f}, {+2, .25},};",
        "k = np.array([[1., 2.],\n [3., 4.]], dtype=float32)",
        "h =\n 1.0e-03 *\n Columns 1 through 2\n 1 2\n Column 3\n 3\n", "[1 2 ...\n 3; 4 5 6] % top"}) {
    expect_taken_or_refused("weights.txt", valid, [](const auto& path) {
      const WeightTable table = read_weights(path);
      ASSERT_EQ(std::ssize(table.values), table.width * table.height);
      ASSERT_EQ(parse_weights(weights_text(table)).values, table.values);
    });
  }
}

TEST_F(Fuzz, StatsTables) {
  expect_taken_or_refused("stats.csv", "label,area,centroid_x\r\n1,4,0.5\r\n2,1,7\r\n", [](const auto& path) {
    const PartialStats table = read_stats(path, label_op::components);
    for (const std::vector<double>& row : table.rows) ASSERT_EQ(row.size(), table.columns.size());
  });
}

TEST_F(Fuzz, ArraysAndPictures) {
  Image image({Type::u8, 3, 2, 3});
  image.bytes = random_mask(9, 2, 1, 50, 1).bytes;
  for (const char* name : {"image.npy", "image.png", "image.tif", "image.bmp", "image.ppm"}) {
    if (!is_image_path(name)) continue;  // BMP is optional.
    expect_taken_or_refused(name, encode_images(folder / name, {{image}, Axes::hwc}), [](const auto& path) {
      for (const StoredImage& read : read_images(path).images)
        ASSERT_EQ(std::ssize(read.bytes), read.samples() * read.type.bytes);
    });
  }
}

/// One word or sign of the text is dropped, or becomes another of them, which gets past the scanner more
/// often.
std::string with_another_token(std::string text, Random& random) {
  const auto any_token = [&] {
    const char* ends = " \n.,;[]{}()";
    const std::size_t first = text.find_last_of(ends, random.below(text.size())) + 1;
    return std::pair(first, std::max<std::size_t>(text.find_first_of(ends, first) - first, 1));
  };
  const auto [from, length] = any_token();
  const std::string token = random.below(4) == 0 ? "" : text.substr(from, length);
  const auto [to, replaced] = any_token();
  return text.replace(to, replaced, token);
}

bool is_refused(const std::string& ptx) try {
  load_kernel(ptx, "fuzzed", Backend::sim);
  return false;
} catch (const Error&) {
  return true;
}

TEST_F(Fuzz, Ptx) {
  const std::string valid = read_file(PIXELPROOF_FUZZED_PTX);
  ASSERT_NO_THROW(load_kernel(valid, "fuzzed", Backend::sim));
  Random random(testing::UnitTest::GetInstance()->random_seed() * int{GTEST_FLAG_GET(shuffle)});
  int refused = 0;
  for (int mutant = 0; mutant < mutants; ++mutant) {
    const std::string text = mutant % 3 == 0 ? mutated(valid, random) : with_another_token(valid, random);
    refused += is_refused(text) ? 1 : 0;
  }
  EXPECT_GT(refused, mutants / 10);
  EXPECT_LT(refused, mutants * 9 / 10);
}

TEST_F(Fuzz, PtxThatNestsWithoutEnd) {
  const std::string head = ".version 8.5\n.target sm_90\n.address_size 64\n.global .u32 deep = ";
  for (const char opener : {'(', '{', '-'}) EXPECT_TRUE(is_refused(head + std::string(1 << 20, opener)));
}

/// Most edits of the text would only break the JSON, so this changes its values.
Json with_another_value(Json saved, Random& random) {
  static const std::vector<Json> values{
      0,     -1,    1,     3,     256,   INT32_MIN, 0.5,      true,    false,   "",     "-1",         "0",
      "3x0", "1,9", "nan", "u16", "f32", "u32",     "planar", "[[1]]", "label", "blur", Json::array()};
  const Json flat = saved.flatten();
  const Json::json_pointer leaf(std::next(flat.begin(), static_cast<int>(random.below(flat.size()))).key());
  saved[leaf] = any_of(values, random);
  return saved;
}

TEST_F(Fuzz, ACaseIsRefusedOrAnsweredRightly) {
  Random random(1);
  std::map<Status, int> counts;
  for (const Operator* op : operators()) {
    for (int index = 0; index < 400; ++index) {
      Case test;
      with_draw(1, op->name, index, [&](Draw& draw) { test = properties_of(op->name).generate(draw); });
      if (test.first_input().samples() > 100) continue;
      for (int mutant = 0; mutant < 4; ++mutant) {
        const Json text = with_another_value(test, random);
        Case changed;
        if (refuses("", [&] { changed = about_file("case", [&] { return text.get<Case>(); }); })) continue;
        const Outcome outcome = execute(changed, {"auto", Backend::sim});
        ++counts[outcome.status];
        ASSERT_TRUE(outcome.status == Status::invalid ||
                    (outcome.status == Status::done && outcome.answers == reference_answers(changed)))
            << outcome.message << "\n"
            << text;
      }
    }
  }
  EXPECT_GT(counts[Status::invalid], 100);
  EXPECT_GT(counts[Status::done], 100);
}

}  // namespace
}  // namespace pixelproof
