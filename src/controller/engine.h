// Drives the core, and holds back all that it says until the store has what it saw. Whatever arrives during one
// commit forms the next.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "controller/host.h"
#include "core/state.h"

namespace sluice::controller {

using Blobs = std::map<std::string, std::shared_ptr<const std::string>>;

class Meters;

class Engine {
 public:
  struct Hooks {
    std::function<void(core::Effects)> on_effects;  // As soon as the core has made them; they are not yet durable.
    std::function<void(const Error&)> on_store_failure;
    std::function<void(std::uint64_t serial)> on_notices;  // The journal is durable that far.
  };

  // With a `fault`, the store cannot be written: it answers questions, and nothing else happens.
  Engine(Host& host, std::optional<Error> fault, Hooks hooks);
  // Comes first.
  Result<> restore(StoredState stored);

  // For use now. The engine then takes a turn, to commit and act on whatever changed.
  core::State& state();
  // Has the core do a slice of its own work now, and passes on its effects.
  void catch_up();
  const std::optional<Error>& fault() const { return fault_; }
  Meters& meters() { return *meters_; }

  // Loads, priorities and reasons drift without a commit, so the start of each minute counts as a change too.
  Instant last_change() const;

  // Calls back, in the order asked, once all changes so far are durable; never if that fails.
  void when_durable(net::Callback callback);
  // The same, for what nobody waits for. It joins the next commit, and asks for one only after a moment.
  void sometime_durable(net::Callback callback);
  // Makes the blob available from blob() to the callbacks of the same commit.
  void fetch_blob(const std::string& digest);
  const std::string* blob(const std::string& digest) const;
  // Whether so much waits for the disk that new changes should wait too.
  bool is_behind() const;

  // The callback does nothing once the engine is gone.
  template <class Callback>
  auto while_alive(Callback callback) const {
    return [alive = std::weak_ptr(alive_), callback = std::move(callback)](auto&&... arguments) mutable {
      if (!alive.expired()) callback(std::forward<decltype(arguments)>(arguments)...);
    };
  }
  void soon(net::Callback callback) { host_.loop.post(while_alive(std::move(callback))); }
  // Runs `work` on the reader's thread, and then `then` with its result on the loop.
  template <class Work, class Then>
  void in_background(Work work, Then then) {
    on_worker(host_.reader, std::move(work), std::move(then));
  }
  template <class Work, class Then>
  void on_worker(Worker& worker, Work work, Then then) {
    // What `then` holds, such as a session, must be let go of on the loop, so the worker keeps no copy of it.
    auto guarded = while_alive(std::move(then));
    auto next = std::make_shared<decltype(guarded)>(std::move(guarded));
    worker.add([&loop = host_.loop, work = std::move(work), next = std::move(next)]() mutable {
      loop.post([result = work(), next = std::move(next)]() mutable { (*next)(std::move(result)); });
    });
  }

 private:
  void read_clock();
  void request_turn();
  void take_turn();
  void commit();
  void write(Batch batch, Blobs blobs);
  void committed(Result<Blobs> blobs);
  void set_alarm();

  Host& host_;
  std::optional<Error> fault_;
  Hooks hooks_;
  core::State state_;
  core::Pause no_starts_;
  std::shared_ptr<Meters> meters_;
  std::uint64_t notices_in_commit_ = 0;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  bool turn_requested_ = false;
  bool committing_ = false;
  std::chrono::steady_clock::time_point commit_began_;
  bool commit_wanted_ = false;
  net::Handle commit_timer_;
  std::vector<net::Callback> waiting_;
  std::vector<net::Callback> in_commit_;
  Blobs wanted_blobs_;
  Blobs blobs_;
  Instant last_change_ = 0;
  const ClusterConfig* seen_config_ = nullptr;
  net::Handle alarm_;
  Instant alarm_time_ = kForever;
  Instant alarm_rings_at_ = kForever;
};

}  // namespace sluice::controller
