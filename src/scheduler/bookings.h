// Reservations as placement reads them: which CPUs are closed to whom, and when.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/reservation.h"
#include "scheduler/inventory.h"

namespace sluice::scheduler {

struct View;

struct Booking {
  Reservation reservation;
  std::vector<Position> nodes;  // Ascending.
  std::vector<Period> periods;  // Of one that recurs, only the first few dozen.
  // Between two periods. A longer job runs into one, whenever it begins. kForever if it does not recur.
  Seconds longest_gap = kForever;

  // Whether its jobs may run on nodes that it does not hold.
  bool is_open() const;
  // The first time from `time` on at which its jobs may start, or kNever.
  Instant opening(Instant time) const;
  // When it holds what it holds against the view's job, if that is not one of its own.
  std::vector<Period> periods_against(const View& view) const;
  bool is_in_way_of(const View& view) const;
  // As Ledger::next_change.
  Instant next_change(const View& view) const;

 private:
  bool lets_in(const View& view) const;
  bool is_never_clear_for(const View& view) const;
};

class Bookings {
 public:
  explicit Bookings(const Inventory& inventory) : inventory_(inventory) {}

  void replace(std::span<const Reservation> reservations);
  bool empty() const { return by_name_.empty(); }
  const std::map<std::string, Booking, std::less<>>& all() const { return by_name_; }
  const Booking* find(std::string_view name) const;

  // Takes from `free` the CPUs and devices that the view's job may not use.
  void close(Position node, const View& view, Portion& free) const;
  Instant next_change(Position node, const View& view) const;

 private:
  struct Hold {
    const Booking* booking = nullptr;
    CpuMask cpus;
    // Into NodeType::gres: its devices, and the others of their names. Shares go with their GPU.
    std::vector<std::uint32_t> devices;
    std::vector<std::uint32_t> other_devices;
  };

  void add_holds(Booking& booking);
  void add_devices(const Booking& booking);

  const Inventory& inventory_;
  std::map<std::string, Booking, std::less<>> by_name_;
  std::vector<std::vector<Hold>> holds_;  // By position; empty while there are no bookings.
};

}  // namespace sluice::scheduler
