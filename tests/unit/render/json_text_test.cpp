#include "render/json_text.h"

#include <gtest/gtest.h>

namespace sluice::render {
namespace {

TEST(JsonString, EscapesQuotesBackslashesAndControls) {
  EXPECT_EQ(json_string("a\"b\\c\n"), R"("a\"b\\c\u000a")");
  EXPECT_EQ(json_string(std::string(1, '\0')), R"("\u0000")");
}

TEST(JsonString, KeepsValidUtf8) { EXPECT_EQ(json_string("é€😀"), "\"é€😀\""); }

TEST(JsonString, ReplacesEachInvalidByte) {
  EXPECT_EQ(json_string("caf\xe9 x"), R"("caf\ufffd x")");
  EXPECT_EQ(json_string("\xe2\x82"), R"("\ufffd\ufffd")") << "cut short";
  EXPECT_EQ(json_string("\xc0\xaf"), R"("\ufffd\ufffd")") << "overlong";
  EXPECT_EQ(json_string("\xed\xa0\x80"), R"("\ufffd\ufffd\ufffd")") << "a surrogate";
  EXPECT_EQ(json_string("\xf4\x90\x80\x80"), R"("\ufffd\ufffd\ufffd\ufffd")") << "above U+10FFFF";
}

}  // namespace
}  // namespace sluice::render
