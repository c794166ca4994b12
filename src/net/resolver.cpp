#include "net/resolver.h"

#include <netdb.h>

#include <array>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/address.h"
#include "net/closing_pointer.h"
#include "net/tcp.h"

namespace sluice::net {
namespace {

std::vector<std::string> look_up(const std::string& name) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(name.c_str(), nullptr, &hints, &found) != 0) return {};
  std::vector<std::string> addresses;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (::getnameinfo(one->ai_addr, one->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0) {
      addresses.emplace_back(text.data());
    }
  }
  ::freeaddrinfo(found);
  return addresses;
}

struct Question : std::enable_shared_from_this<Question> {
  // From any thread.
  void answer(std::vector<std::string> addresses) {
    const std::scoped_lock lock(loop_mutex);
    if (loop == nullptr) return;
    loop->post([self = shared_from_this(), addresses = std::move(addresses)]() mutable {
      if (self->on_addresses) std::exchange(self->on_addresses, nullptr)(std::move(addresses));
    });
  }

  void close() {
    on_addresses = nullptr;
    const std::scoped_lock lock(loop_mutex);
    loop = nullptr;
  }

  std::mutex loop_mutex;
  Loop* loop = nullptr;  // Null once nobody waits.
  std::function<void(std::vector<std::string>)> on_addresses;
};

}  // namespace

Handle resolve(Loop& loop, const std::string& name, std::function<void(std::vector<std::string>)> on_addresses) {
  const auto question = std::make_shared<Question>();
  question->loop = &loop;
  question->on_addresses = std::move(on_addresses);
  if (is_numeric_address(name)) {
    question->answer({name});
  } else {
    try {
      std::thread([question, name] { question->answer(look_up(name)); }).detach();
    } catch (const std::system_error&) {
      question->answer({});
    }
  }
  return closing_pointer<void>(question);
}

}  // namespace sluice::net
