#include "proptests/judge/examine.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "io/json.hpp"
#include "tests/helpers.hpp"

namespace pixelproof {
namespace {

/// Examines a bounded variant on "the GPU", with a worker whose runs end in these ways, in turn.
Examination examined(const std::vector<Status>& script) {
  Question question({"convert", {}, {{{Image({Type::u8, 1, 1, 1})}}}});
  std::array<int, 2> ends{};
  EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  for (const Status status : script) {
    EXPECT_TRUE(Channel{ends[1]}.send(
        {{"status", name_of(status)}, {"message", "why"}, {"answers", question.right()}, {"usable", true}}));
  }
  shutdown(ends[1], SHUT_WR);
  const Channel channel{ends[0]};
  Worker worker(std::chrono::seconds(1), &channel);
  Examination result =
      examine(worker, question, {.name = "mine", .accuracy = Accuracy::bounded}, {"mine", Backend::gpu});
  for (const int end : ends) close(end);
  return result;
}

TEST(Examine, ARefusedCaseIsNotChecked) {
  for (const Status refusal : {Status::declined, Status::invalid}) {
    const Examination result = examined({refusal});
    EXPECT_FALSE(result.checked);
    EXPECT_TRUE(result.findings.empty());
  }
}

TEST(Examine, ARefusedSecondRunIsAFinding) {
  EXPECT_EQ(examined({Status::done, Status::declined}).findings.at(0).message,
            "it runs the case once, and then refuses it: why");
}

TEST(Examine, ASimulatorThatFailsIsAFinding) {
  EXPECT_TRUE(examined({Status::done, Status::done, Status::done}).findings.empty());
  EXPECT_EQ(examined({Status::done, Status::done, Status::damaged}).findings.at(0).kind, "memory");
  EXPECT_EQ(examined({Status::done, Status::done, Status::crashed}).findings.at(0).message,
            "on the simulator, why");
}

}  // namespace
}  // namespace pixelproof
