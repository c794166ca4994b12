#include "render/csv_text.h"

#include <gtest/gtest.h>

namespace sluice::render {
namespace {

std::string csv(std::string_view text) {
  std::string line;
  append_csv(line, text);
  return line;
}

TEST(Csv, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(csv(""), "");
  EXPECT_EQ(csv("1-02:03:04"), "1-02:03:04");
  EXPECT_EQ(csv("cpu=1,mem=2G"), "\"cpu=1,mem=2G\"");
  EXPECT_EQ(csv("a \"b\"\nc"), "\"a \"\"b\"\"\nc\"");
}

TEST(Csv, NothingBecomesAFormula) {
  for (const std::string text : {"=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\uff1d1"}) EXPECT_EQ(csv(text), "'" + text);
  EXPECT_EQ(csv("\t=1"), "\"'\t'=1\"");
  EXPECT_EQ(csv("a;=1"), "\"a;'=1\"");
  EXPECT_EQ(csv("a; b"), "\"a; b\"");
}

}  // namespace
}  // namespace sluice::render
