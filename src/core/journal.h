// The latest events, for the readers of the event stream. Nothing is kept until the first of them comes.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <variant>

#include "core/census.h"
#include "wire/notices.h"

namespace sluice::core {

class Journal {
 public:
  // Room for an event of each of 100,000 jobs, in 8 MiB.
  static constexpr std::size_t kCapacity = 131'072;

  struct OfJob {
    wire::JobChange change;
    CohortPtr cohort;
  };
  struct OfNode {
    wire::NodeStanding standing;
    std::string mcs_label;
  };
  struct Entry {
    std::uint32_t time = 0;
    wire::NoticeKind kind = wire::NoticeKind::JobSubmitted;
    std::variant<std::monostate, OfJob, std::shared_ptr<const OfNode>> subject;
  };

  void open(std::uint64_t stream) { stream_ = stream; }
  bool is_open() const { return stream_ != 0; }
  std::uint64_t stream() const { return stream_; }

  void add(Entry entry) {
    if (entries_.size() == kCapacity) {
      entries_.pop_front();
      ++dropped_;
    }
    entries_.push_back(std::move(entry));
  }
  // Serials count from 1. Those after dropped() are there.
  std::uint64_t dropped() const { return dropped_; }
  std::uint64_t newest() const { return dropped_ + entries_.size(); }
  const Entry& at(std::uint64_t serial) const { return entries_[serial - dropped_ - 1]; }

 private:
  std::uint64_t stream_ = 0;
  std::uint64_t dropped_ = 0;
  std::deque<Entry> entries_;
};

}  // namespace sluice::core
