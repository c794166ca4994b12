#include "model/constraint.h"

#include <gtest/gtest.h>

#include "base/text.h"

namespace sluice {
namespace {

bool holds(std::string_view text, std::string_view features) {
  return parse_constraint(text).value().every_node.holds(split_copy(features));
}

TEST(Constraint, JoinsTermsFromLeftToRight) {
  EXPECT_TRUE(holds("", ""));
  EXPECT_TRUE(holds("a,b", "b,a"));
  EXPECT_FALSE(holds("a&b", "a"));
  EXPECT_TRUE(holds("a&b|c", "c"));
  EXPECT_FALSE(holds("a|b&c", "a"));
  EXPECT_TRUE(holds("a|(b&c)", "a"));
}

TEST(Constraint, ReadsBracketsAndCounts) {
  EXPECT_EQ(parse_constraint("ib&[a|(b&c)]")->one_of.size(), 2U);
  const auto counted = parse_constraint("[(a|b)*2&c*1]").value();
  ASSERT_EQ(counted.quotas.size(), 2U);
  EXPECT_EQ(counted.quotas[0].nodes, 2U);
  EXPECT_EQ(join(counted.names), "a,b,c");
  EXPECT_EQ(parse_constraint("a*1&b*3")->quotas.size(), 1U);
}

TEST(Constraint, RefusesWhatIsMalformed) {
  for (const auto* text :
       {"&",       "a&",  "a||b", "(a",    "a)",    "()",          "[a",      "[]",      "[a&b]",   "[a*2|b*2]",
        "[a*2&b]", "a*0", "a*x",  "a*2|b", "(a*2)", "[a|b]&[c|d]", "a|[b|c]", "[a|b]|c", "([a|b])", "a*99999999999"}) {
    EXPECT_FALSE(parse_constraint(text)) << text;
  }
}

TEST(Constraint, HasLimitsOfSizeAndNesting) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '(') + "a" + std::string(depth, ')'); };
  EXPECT_TRUE(parse_constraint(nested(kMaxConstraintDepth)));
  EXPECT_TRUE(parse_constraint(nested(kMaxConstraintDepth + 1)).error().detail.contains("16 deep"));
  EXPECT_TRUE(parse_constraint(std::string(kMaxConstraintBytes, 'a')));
  EXPECT_TRUE(parse_constraint(std::string(kMaxConstraintBytes + 1, 'a')).error().detail.contains("4096 bytes"));
}

}  // namespace
}  // namespace sluice
