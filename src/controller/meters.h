// What the controller measures of its own work, as it happens.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "core/privacy.h"
#include "core/state.h"
#include "wire/figures.h"

namespace sluice::controller {

class Meters {
 public:
  using Clock = std::chrono::steady_clock;

  // Charges a request with the time for which it lives. One within another charges nothing.
  class Charge {
   public:
    Charge(Meters& meters, std::size_t kind, UserId user);
    Charge(const Charge&) = delete;
    ~Charge();

   private:
    Meters& meters_;
    std::size_t kind_;
    UserId user_;
    Clock::time_point start_ = Clock::now();
  };

  explicit Meters(Instant now);

  // `kind` is the position in wire::Request::body.
  void count_request(std::size_t kind, UserId user, bool limited);
  // Calls core::advance(), and returns what that does.
  bool run_cycle(core::State& state);
  void count_orders(std::size_t orders) { orders_waiting_ += orders; }
  void begin_commit(const Batch& batch);
  void end_commit();

  // As in Slurm, all but the requests' counts also start anew at midnight UTC.
  void keep_time(core::State& state) {
    if (state.now >= next_midnight_) reset(state, false);
  }
  void reset(core::State& state, bool with_requests);
  // Without a sight, it leaves out the requests by user.
  wire::Statistics read(const core::State& state, const core::Sight* sight) const;

 private:
  enum Span : std::uint8_t { SinceStart, SinceReset };
  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t limited = 0;
    std::uint64_t duration = 0;
  };
  using Tallies = std::array<Tally, 2>;  // By Span.

  void add(std::size_t kind, UserId user, Tally more);
  wire::Period read(Span span, const core::Sight* sight) const;

  std::array<wire::Period, 2> periods_;  // By Span; only their times and cycles.
  Instant next_midnight_ = 0;
  std::vector<Tallies> kinds_;
  std::unordered_map<UserId, Tallies> users_;
  int open_charges_ = 0;
  wire::Histogram cycle_durations_;
  std::uint64_t orders_waiting_ = 0;
  std::uint64_t orders_in_commit_ = 0;
  wire::StoreFigures store_;
  std::optional<Clock::time_point> commit_start_;
};

}  // namespace sluice::controller
