#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace sluice::scheduler {

// A set of one node's CPUs. Up to 128 need no allocation.
class CpuMask {
 public:
  static CpuMask first(std::uint32_t count) {
    CpuMask mask;
    mask.words_.assign(count / 64, ~std::uint64_t{0});
    if (count % 64 != 0) mask.words_.push_back((std::uint64_t{1} << (count % 64)) - 1);
    return mask;
  }

  bool has(std::uint32_t cpu) const { return cpu / 64 < words_.size() && ((words_[cpu / 64] >> (cpu % 64)) & 1) != 0; }

  bool has_all(std::uint32_t first, std::uint32_t count) const {
    for (auto cpu = first; cpu < first + count; ++cpu) {
      if (!has(cpu)) return false;
    }
    return true;
  }

  bool overlaps(const CpuMask& other) const {
    for (std::size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }

  bool empty() const {
    return std::ranges::all_of(words_, [](std::uint64_t word) { return word == 0; });
  }

  std::uint32_t count() const {
    std::uint32_t total = 0;
    for (const auto word : words_) total += std::popcount(word);
    return total;
  }

  void add(std::uint32_t first, std::uint32_t count) {
    if (const auto needed = (first + count + 63) / 64; needed > words_.size()) words_.resize(needed);
    for (auto cpu = first, end = first + count; cpu < end; cpu += 64 - cpu % 64) {
      const auto bits = end - cpu >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << (end - cpu)) - 1;
      words_[cpu / 64] |= bits << (cpu % 64);
    }
  }

  void add(const CpuMask& other) {
    if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
    for (std::size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
  }

  void remove(const CpuMask& other) {
    for (std::size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) words_[i] &= ~other.words_[i];
  }

  void keep(const CpuMask& other) {
    if (other.words_.size() < words_.size()) words_.resize(other.words_.size());
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < words_.size(); ++i) {
      for (auto word = words_[i]; word != 0; word &= word - 1) {
        visit(static_cast<std::uint32_t>(i * 64 + std::countr_zero(word)));
      }
    }
  }

 private:
  absl::InlinedVector<std::uint64_t, 2> words_;
};

}  // namespace sluice::scheduler
