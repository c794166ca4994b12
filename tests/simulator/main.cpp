// sluice-proof FIRST LAST runs those seeds, and counts what happened in them. sluice-proof SEED traces one.
// docs/proof.md says what is simulated.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "cluster.h"

namespace sluice::proof {
namespace {

constexpr std::uint64_t kMostFailures = 20;
// So often a seed is run twice, with another heap and other statics.
constexpr std::uint64_t kRepeatInterval = 50;

std::string last_words;

struct Outcome {
  std::optional<Failure> failure;
  std::uint64_t fingerprint;
};

Outcome run_seed(std::uint64_t seed, bool traces, Tally& tally) {
  last_words = format("seed {} crashes\n", seed);
  World world(seed, traces, tally);
  Cluster().run();
  return {world.failure, world.fingerprint};
}

int run_seeds(std::uint64_t first, std::uint64_t last, bool traces) {
  Tally tally;
  std::uint64_t failures = 0;
  std::uint64_t seed = first;
  for (; seed <= last && failures < kMostFailures; ++seed) {
    auto [failure, fingerprint] = run_seed(seed, traces, tally);
    if (Tally unused;
        !failure && seed % kRepeatInterval == 0 && run_seed(seed, false, unused).fingerprint != fingerprint) {
      failure = {"repeats", "it went another way the second time"};
    }
    if (!failure) continue;
    ++failures;
    fmt::print("seed {} fails {}: {}\n", seed, failure->checker, failure->what);
  }
  for (const auto& [what, count] : tally) fmt::print("{:10} {}\n", count, what);
  fmt::print("{} seeds, {} failed\n", seed - first, failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace sluice::proof

int main(int argc, char** argv) {
  using namespace sluice;
  const auto first = argc == 2 || argc == 3 ? parse_number<std::uint64_t>(argv[1]) : std::nullopt;
  const auto last = first ? parse_number<std::uint64_t>(argv[argc - 1]) : std::nullopt;
  if (!last || *last < *first) {
    fmt::print(stderr, "usage: sluice-proof FIRST_SEED LAST_SEED, or sluice-proof SEED for a trace\n");
    return 2;
  }
  ::setenv("TZ", "UTC0", 1);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const int signal : {SIGSEGV, SIGABRT}) {
    std::signal(signal, [](int) {
      const auto written = ::write(STDOUT_FILENO, proof::last_words.data(), proof::last_words.size());
      ::_exit(written < 0 ? 4 : 3);
    });
  }
  return proof::run_seeds(*first, *last, argc == 2);
}
