#include "base/signals.h"

#include <gtest/gtest.h>

#include <csignal>

namespace sluice {
namespace {

TEST(Signals, GoByNameOrNumber) {
  for (const auto* text : {"USR1", "sigusr1", "10"}) EXPECT_EQ(parse_signal(text), SIGUSR1) << text;
  for (const auto* text : {"", "SIG", "BOGUS", "0", "-9", "65", "USR1x"}) EXPECT_FALSE(parse_signal(text)) << text;
  EXPECT_EQ(signal_name(SIGABRT), "ABRT");
}

TEST(Signals, ReadWhatTheyPrint) {
  for (int number = 1; number < NSIG; ++number) EXPECT_EQ(parse_signal(signal_name(number)), number);
}

}  // namespace
}  // namespace sluice
