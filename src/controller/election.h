// Minds the lease on a thread of its own, so that a loop that is busy with a big queue does not lose it.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "net/loop.h"
#include "store/lease.h"

namespace sluice::controller {

class Election {
 public:
  struct News {
    store::Standing standing;  // Blank while the database cannot be reached.
    std::uint64_t turn = 0;    // Rises each time that this controller gets the lease.
  };
  // They are called on the loop.
  struct Hooks {
    std::function<void(const News&)> on_news;  // Whenever something has changed.
    std::function<void(const Error&)> on_refusal;
  };

  Election(net::Loop& loop, const store::Location& location, store::Candidate candidate, Hooks hooks);
  ~Election();

  // Lets go of the lease of that turn. After a failure it leaves the lease to the others for a while.
  void resign(std::uint64_t turn, bool has_failed);
  void name_successor(std::string name);

 private:
  struct Wishes {
    std::uint64_t resigned_turn = 0;
    bool has_failed = false;
    std::string successor;
    bool stop = false;
  };

  void run();
  Result<store::Standing> take_round(const Wishes& wishes);
  void publish(Result<store::Standing> standing);
  void wish(const std::function<void(Wishes&)>& change);

  net::Loop& loop_;
  store::Location location_;
  store::Candidate candidate_;
  Hooks hooks_;

  std::mutex mutex_;
  std::condition_variable wished_;
  std::optional<Wishes> wishes_;

  // Only for the thread.
  std::optional<store::Lease> lease_;
  bool has_entered_ = false;
  int rounds_to_abstain_ = 0;
  News news_;
  std::string complaint_;

  std::thread thread_;
};

}  // namespace sluice::controller
