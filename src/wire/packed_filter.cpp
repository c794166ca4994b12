#include "wire/packed_filter.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"

namespace sluice::wire {
namespace {

// A search for more takes longer than unpacking.
constexpr std::size_t kMostWordsSought = 16;
constexpr std::size_t kLongestOneByteLength = 127;

// A text follows its length, unless it is empty.
bool may_have_member(std::string_view bytes, std::string_view text) {
  if (text.empty() || text.size() > kLongestOneByteLength) return true;
  const auto length = static_cast<char>(text.size());
  for (auto at = bytes.find(length); at != std::string_view::npos; at = bytes.find(length, at + 1)) {
    if (iequals(bytes.substr(at + 1, text.size()), text)) return true;
  }
  return false;
}

bool has_bytes(std::string_view bytes, std::string_view text) {
  return ::memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
}

template <class Test>
bool may_have_one(const std::vector<std::string>& words, Test test) {
  return words.empty() || words.size() > kMostWordsSought || std::ranges::any_of(words, test);
}

}  // namespace

bool bytes_may_pass(const JobFilter& filter, PackedParts job) {
  const auto record = job.record_without_spec;
  return may_have_one(filter.accounts, [&](const auto& name) { return may_have_member(job.spec, name); }) &&
         may_have_one(filter.nodes, [&](const auto& name) { return may_have_member(record, name); }) &&
         may_have_one(filter.partitions,
                      [&](const auto& name) { return has_bytes(job.spec, name) || has_bytes(record, name); });
}

bool bytes_may_pass(const JobFilter& filter, const JobHandle& job) {
  return job.record || bytes_may_pass(filter, parts_of(job.packed));
}

}  // namespace sluice::wire
