#include "api/server.h"

#include <openssl/crypto.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "base/hex.h"
#include "base/random.h"

namespace sluice::api {
namespace {

// docs/limits.md states these to users.
constexpr std::size_t kMaxRequestsOfUser = 128;
constexpr std::size_t kMaxCodesOfUser = 16;
constexpr Seconds kCodeLife = 300;
constexpr std::size_t kCodeBytes = 16;

}  // namespace

Server::Server(net::Loop& loop, Accept accept, std::optional<UserId> only_user, PolicyPtr policy)
    : only_user(only_user), loop_(&loop), accept_(std::move(accept)), policy_(std::move(policy)) {}

void Server::stop() {
  const std::lock_guard lock(mutex_);
  loop_ = nullptr;
}

PolicyPtr Server::policy() const {
  const std::lock_guard lock(mutex_);
  return policy_;
}

void Server::set_policy(PolicyPtr policy) {
  const std::lock_guard lock(mutex_);
  policy_ = std::move(policy);
}

wire::Client Server::connect_as(net::Caller caller) {
  return wire::Client([this, caller]() -> Result<UniqueFd> {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
    UniqueFd ours(ends[0]);
    auto theirs = std::make_shared<UniqueFd>(ends[1]);
    const std::lock_guard lock(mutex_);
    if (loop_ == nullptr) return fail("the controller is stopping");
    loop_->post([&loop = *loop_, accept = accept_, theirs = std::move(theirs), caller] {
      accept(net::adopt_socket_of(loop, std::move(*theirs), caller));
    });
    return ours;
  });
}

Server::Turn Server::take_turn(UserId user, std::size_t weight) {
  const std::lock_guard lock(mutex_);
  if (turns_[user] + weight > kMaxRequestsOfUser) return nullptr;
  turns_[user] += weight;
  return {this, [user, weight](Server* self) {
            const std::lock_guard later(self->mutex_);
            if ((self->turns_[user] -= weight) == 0) self->turns_.erase(user);
          }};
}

void Server::count(const Route* route, unsigned status, std::uint64_t microseconds) {
  const std::lock_guard lock(mutex_);
  auto& count = counts_.try_emplace({route, status}, route, status).first->second;
  ++count.requests;
  count.microseconds += microseconds;
}

std::vector<RequestCount> Server::counts() const {
  const std::lock_guard lock(mutex_);
  std::vector<RequestCount> all;
  all.reserve(counts_.size());
  for (const auto& [key, count] : counts_) all.push_back(count);
  return all;
}

std::string Server::offer_sign_in(const std::string& user, Seconds lifespan, Instant now) {
  const std::lock_guard lock(mutex_);
  std::erase_if(sign_ins_, [&](const auto& offer) { return offer.second.lapses <= now; });
  if (sign_ins_.count(user) >= kMaxCodesOfUser) sign_ins_.erase(sign_ins_.lower_bound(user));
  return sign_ins_.emplace(user, SignIn{to_hex(random_bytes(kCodeBytes)), now + kCodeLife, lifespan})->second.code;
}

Result<Claim> Server::redeem(std::string_view code, Instant now) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(sign_ins_, [&](const auto& offer) {
    const auto& known = offer.second.code;
    return known.size() == code.size() && CRYPTO_memcmp(known.data(), code.data(), code.size()) == 0;
  });
  if (found == sign_ins_.end() || found->second.lapses <= now) {
    return fail(ErrorCode::NotAuthenticated, "this link has been used or has expired; 'sluice web' prints a new one");
  }
  Claim claim{found->first, now + found->second.lifespan};
  sign_ins_.erase(found);
  return claim;
}

}  // namespace sluice::api
