// What the threads of all REST connections share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <string>
#include <vector>

#include "api/call.h"
#include "api/policy.h"

namespace sluice::api {

class Server {
 public:
  // Hands the controller a command's connection, on the loop.
  using Accept = std::function<void(net::ConnectionPtr)>;
  // Its holder counts as one of a user's requests under way.
  using Turn = std::shared_ptr<void>;

  Server(net::Loop& loop, Accept accept, std::optional<UserId> only_user, PolicyPtr policy);
  // After this no thread touches the loop.
  void stop();

  PolicyPtr policy() const;
  void set_policy(PolicyPtr policy);

  wire::Client connect_as(net::Caller caller);
  // Null if the user has too many.
  Turn take_turn(UserId user, std::size_t weight);
  void count(const Route* route, unsigned status, std::uint64_t microseconds);
  std::vector<RequestCount> counts() const;

  // A code stands for a token that is made when the code is redeemed, once.
  std::string offer_sign_in(const std::string& user, Seconds lifespan, Instant now);
  Result<Claim> redeem(std::string_view code, Instant now);

  const std::optional<UserId> only_user;
  // Parsed, a body may take twenty times its size.
  std::counting_semaphore<> big_bodies{2};

 private:
  struct SignIn {
    std::string code;
    Instant lapses = 0;
    Seconds lifespan = 0;
  };

  mutable std::mutex mutex_;
  net::Loop* loop_;
  Accept accept_;
  PolicyPtr policy_;
  std::map<UserId, std::size_t> turns_;
  std::map<std::pair<const Route*, unsigned>, RequestCount> counts_;
  std::multimap<std::string, SignIn> sign_ins_;  // By user.
};

}  // namespace sluice::api
