#include "mpi/pmi_wire.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace sluice::mpi {
namespace {

TEST(Pmi1, TakesFieldsInAnyOrderAndSpacing) {
  const auto command = parse_pmi1("  value=v \t key=k cmd=put   kvsname=n ").value();
  EXPECT_EQ(write_pmi1(command), "value=v key=k cmd=put kvsname=n\n");
}

TEST(Pmi1, LetsALastValueHoldBlanks) {
  EXPECT_EQ(parse_pmi1("cmd=put kvsname=n key=k value=a b=c ").value().text("value"), "a b=c ");
}

TEST(Pmi1, RefusesWhatIsMalformed) {
  for (const auto* line : {"", "cmd", "key=k", "=x cmd=get", "cmd=get key", "cmd=get k y=1"}) {
    EXPECT_FALSE(parse_pmi1(line)) << line;
  }
}

TEST(Pmi2, TakesALengthPaddedOnEitherSide) {
  EXPECT_EQ(parse_pmi2_length("    12"), 12);
  EXPECT_EQ(parse_pmi2_length("12    "), 12);
  EXPECT_EQ(parse_pmi2_length(" 65536"), 65536);
  for (const auto* header : {"      ", "     0", "    -1", " 65537", " 1 2  ", "cmd=in"}) {
    EXPECT_FALSE(parse_pmi2_length(header)) << header;
  }
}

TEST(Pmi2, RefusesWhatIsMalformed) {
  for (const auto* body : {"cmd=a", "cmd=a;;", "key=k;", "cmd=a;key;", "cmd=a;=v;", "cmd=a;k y=v;"}) {
    EXPECT_FALSE(parse_pmi2(body)) << body;
  }
}

RC_GTEST_PROP(Pmi2, ReadsWhatItWrites, ()) {
  const auto text = rc::gen::container<std::string>(rc::gen::element(';', '=', ' ', '\n', '\0', 'a'));
  const auto command = PmiCommand("kvs-put").add("key", *text).add("value", *text);
  const auto bytes = write_pmi2(command);
  RC_ASSERT(parse_pmi2_length(bytes.substr(0, kPmi2LengthBytes)).value() == bytes.size() - kPmi2LengthBytes);
  RC_ASSERT(parse_pmi2(bytes.substr(kPmi2LengthBytes)).value().fields == command.fields);
}

}  // namespace
}  // namespace sluice::mpi
