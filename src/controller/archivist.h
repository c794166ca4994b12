// Purges old records as slurmdbd.conf says, and dumps and loads archives, one at a time. Reading and files are left to
// a thread of its own, and what changes in the store goes into the controller's commits, a little into each.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller/engine.h"
#include "wire/history_requests.h"

namespace sluice::store {
class Purge;
struct Parcel;
}  // namespace sluice::store

namespace sluice::controller {

class Archivist {
 public:
  using Then = std::function<void(Result<wire::ArchiveReport>)>;

  Archivist(Host& host, Engine& engine);

  void dump(RetentionPolicy policy, Then then);
  void load(std::string path, Then then);

 private:
  struct Task {
    std::function<void()> begin;
    Then then;
  };

  void look_at_clock();
  void add(Task task);
  void finish(Result<wire::ArchiveReport> report);
  void continue_purge(const std::shared_ptr<store::Purge>& purge, std::uint64_t records);
  void begin_load(const std::string& path);
  void commit(const std::shared_ptr<store::Parcel>& parcel, std::size_t next, const net::Callback& then);

  Host& host_;
  Engine& engine_;
  std::deque<Task> tasks_;        // The first is in hand.
  std::vector<Instant> cutoffs_;  // Of the last purge by the clock that went well, or is still going.
  net::Handle timer_;
  std::optional<Worker> worker_;
};

}  // namespace sluice::controller
