#include "base/index_set.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace sluice {
namespace {

using Plain = std::set<std::uint32_t>;

Plain members(const IndexSet& set) {
  Plain plain;
  set.for_each([&](std::uint32_t index) { RC_ASSERT(plain.insert(index).second); });
  RC_ASSERT(plain.size() == set.size());
  return plain;
}

std::pair<IndexSet, Plain> any_set() {
  std::string text;
  Plain plain;
  for (int pieces = *rc::gen::inRange(1, 5); pieces > 0; --pieces) {
    const auto first = *rc::gen::inRange(0U, 60U);
    const auto last = first + *rc::gen::inRange(0U, 40U);
    const auto step = *rc::gen::inRange(1U, 5U);
    text += format("{}-{}:{},", first, last, step);
    for (auto index = first; index <= last; index += step) plain.insert(index);
  }
  return {IndexSet::parse(text, 1000).value(), plain};
}

RC_GTEST_PROP(IndexSet, AgreesWithAPlainSet, ()) {
  auto [a, plain_a] = any_set();
  const auto [b, plain_b] = any_set();
  RC_ASSERT(members(a) == plain_a);
  RC_ASSERT(members(IndexSet::parse(a.to_string(), 1000).value()) == plain_a);
  Plain both;
  Plain only_a;
  for (const auto index : plain_a) (plain_b.contains(index) ? both : only_a).insert(index);
  RC_ASSERT(members(a.intersection(b)) == both);
  RC_ASSERT(members(a.difference(b)) == only_a);
  for (const auto index : plain_b) a.erase(index);
  RC_ASSERT(members(a) == only_a);
  for (std::uint32_t index = 0; index < 110; ++index) RC_ASSERT(a.contains(index) == only_a.contains(index));
}

TEST(IndexSet, RefusesWhatIsMalformedOrTooHigh) {
  for (const auto* text : {"", ",", "a", "5-1", "1-", "-1", "1-5:0", "3:2", "101", "1-99999999999"}) {
    EXPECT_FALSE(IndexSet::parse(text, 100)) << text;
  }
}

}  // namespace
}  // namespace sluice
