// A large answer over a real socket, to clients that take it slowly or not at all.
#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "serve/server.h"

namespace skein::serve {
namespace {

using namespace std::chrono_literals;

constexpr size_t kAnswerBytes = size_t{32} << 20U;  // Far more than the system's buffers hold.
constexpr auto kPatience = 600ms;

struct WordyHost : Host {
  void control(const Control&) override {}
  void ask(Question, const std::string&, Answer answer) override {
    answer(Verdict::ok, std::string(kAnswerBytes, '7'));
  }
  void submit(protocol::Command, Answer) override {}
  void refresh() override {}
  std::optional<protocol::RunStats> stats() override { return {}; }
};

class LargeAnswer : public testing::Test {
 protected:
  void SetUp() override {
    const int small_buffer = 16 << 10;
    setsockopt(client, SOL_SOCKET, SO_RCVBUF, &small_buffer, sizeof small_buffer);
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}, {}};
    ASSERT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    const std::string request = "GET /api/keys/x HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    ASSERT_EQ(send(client, request.data(), request.size(), 0), std::ssize(request));
    ASSERT_EQ(take(1), 1);
  }
  ~LargeAnswer() override { close(client); }

  // Fewer than `most` means that the connection has ended.
  size_t take(size_t most) const {
    std::string bytes(most, '\0');
    return std::max<ssize_t>(recv(client, bytes.data(), most, MSG_WAITALL), 0);
  }

  Feed feed;
  WordyHost host;
  Server server{feed, host, {.port = 0, .patience = kPatience}};
  int client = socket(AF_INET, SOCK_STREAM, 0);
};

TEST_F(LargeAnswer, ReachesASlowClientWhole) {
  size_t taken = 0;
  for (auto spent = 0ms; spent < 3 * kPatience; spent += 30ms) {
    taken += take(size_t{16} << 10U);
    std::this_thread::sleep_for(30ms);
  }
  taken += take(2 * kAnswerBytes);
  EXPECT_GT(taken, kAnswerBytes);
}

TEST_F(LargeAnswer, IsGivenUpWhenTheClientTakesNothing) {
  std::this_thread::sleep_for(5 * kPatience);
  EXPECT_LT(take(2 * kAnswerBytes), kAnswerBytes);
}

}  // namespace
}  // namespace skein::serve
