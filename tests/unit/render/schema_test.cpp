#include "render/schema.h"

#include <gtest/gtest.h>

#include <array>
#include <string>

#include "render/reply.h"

namespace sluice::render {
namespace {

struct Leg {
  int length = 0;
};
struct Table {
  std::string name;
  std::vector<Leg> legs;
  std::optional<Leg> spare;
};

const Object<Table>& table_schema() {
  using T = const Table&;
  static const Object<Leg> leg{"leg", {{"length", "", [](const Leg& l) { return l.length; }}}};
  static const Flags<Table> flags{{"STANDS", [](T t) { return !t.legs.empty(); }}, {"FLIES"}};
  static const Object<Table> schema{"table",
                                    {
                                        {"name", "", [](T t) -> auto& { return t.name; }, kRequired},
                                        {"size.legs", "", [](T t) { return Number(t.legs.size()); }},
                                        {"legs", "", leg, [](T t) -> auto& { return t.legs; }},
                                        {"size.no", "", [] { return 1e20; }},
                                        {"spare", "", leg, [](T t) { return t.spare; }},
                                        {"flags", "", flags},
                                        {"wood", "", Names{"OAK,ASH"}, [](T) { return std::array{"OAK"}; }, until(44)},
                                        {"tags", "", list_of(types::text()), since(45)},
                                    }};
  return schema;
}

std::string written(Syntax syntax, ApiVersion version, const Table& table) {
  Writer out(syntax, version);
  table_schema().write(out, table);
  return out.take();
}

TEST(Schema, WritesEachVersionFromOneTable) {
  EXPECT_EQ(written(Syntax::CompactJson, 44, {"a", {{1}, {2}}}),
            R"({"name":"a","size":{"legs":{"set":true,"infinite":false,"number":2},"no":1.0e+20},)"
            R"("legs":[{"length":1},{"length":2}],"spare":null,"flags":["STANDS"],"wood":["OAK"]})");
  EXPECT_TRUE(written(Syntax::CompactJson, 45, {"a", {}, Leg{3}})
                  .ends_with(R"("legs":[],"spare":{"length":3},"flags":[],"tags":[]})"));
}

TEST(Schema, YamlKeepsTextsAsTexts) {
  EXPECT_EQ(written(Syntax::Yaml, 45, {"no\x7f\xff", {{1}, {2}}}), R"(---
name: "no\u007f\ufffd"
size:
  legs:
    set: true
    infinite: false
    number: 2
  "no": 1.0e+20
legs:
  - length: 1
  - length: 2
spare: null
flags:
  - "STANDS"
tags: [])");
}

TEST(Schema, CanBeWalked) {
  const auto& schema = table_schema();
  EXPECT_TRUE(schema.find("name", 45)->presence.required);
  EXPECT_EQ(schema.find("wood", 45), nullptr);
  EXPECT_EQ(schema.find("wood", 44)->schema->element->values, (std::vector<std::string_view>{"OAK", "ASH"}));
  EXPECT_EQ(schema.find("size", 45)->schema->find("legs", 45)->schema->type, Type::Number);
  EXPECT_TRUE(schema.find("spare", 45)->nullable);
}

class FailingReply : public testing::Test {
 protected:
  Result<> fail_after(int rows) {
    return reply.write(schema, Each<Table>([&](const Emit<Table>& emit) -> Result<> {
                         for (int i = 0; i < rows; ++i) SLUICE_TRY(emit({"t"}));
                         return fail(ErrorCode::InvalidJobId, "gone");
                       }));
  }

  const Object<Each<Table>> schema = list_reply("", "tables", "", table_schema());
  std::string sent;
  Reply reply{Syntax::CompactJson, 45, {}, [this](std::string_view piece) -> Result<> {
                sent += piece;
                return {};
              }};
  const std::string_view ending = R"("errors":[{"description":"gone","error_number":2017,)"
                                  R"("error":"Invalid job id specified","source":""}],"warnings":[]})"
                                  "\n";
};

TEST_F(FailingReply, SendsNothingIfItFailsEarly) {
  const auto outcome = fail_after(2);
  ASSERT_FALSE(outcome);
  EXPECT_EQ(sent, "");
  reply.errors.push_back(problem_of(outcome.error()));
  ASSERT_TRUE(reply.write_blank(schema));
  EXPECT_TRUE(sent.starts_with(R"({"tables":[],"meta":{)")) << sent;
  EXPECT_TRUE(sent.ends_with(ending)) << sent;
}

TEST_F(FailingReply, IsClosedWithItsCauseIfItFailsLate) {
  EXPECT_FALSE(fail_after(2000));
  EXPECT_TRUE(reply.started());
  EXPECT_TRUE(sent.ends_with(ending));
}

}  // namespace
}  // namespace sluice::render
