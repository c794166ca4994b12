// sluice-fuzz NAME CORPUS [libFuzzer's options] adds the fuzzer's seeds to that folder, and fuzzes. With a file for
// CORPUS it runs that input alone. Without arguments it lists the names.
#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "fuzzer.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*run)(const std::uint8_t*, std::size_t));

int main(int argc, char** argv) {
  using namespace sluice;
  const auto& all = fuzz::fuzzers();
  static const auto chosen = std::ranges::find(all, argc > 2 ? argv[1] : "", &fuzz::Fuzzer::name);
  if (chosen == all.end()) {
    for (const auto& fuzzer : all) fmt::print("{}\n", fuzzer.name);
    return argc > 1 ? 2 : 0;
  }
  if (std::filesystem::is_directory(argv[2])) {
    for (int number = 0; const auto& seed : chosen->seeds) {
      const auto path = format("{}/seed-{}", argv[2], ++number);
      fuzz::require(replace_file(path, seed, 0600, Durability::ProcessCrash).has_value());
    }
  }
  argv[1] = argv[0];
  --argc;
  ++argv;
  return LLVMFuzzerRunDriver(&argc, &argv, [](const std::uint8_t* bytes, std::size_t size) {
    chosen->run({reinterpret_cast<const char*>(bytes), size});
    return 0;
  });
}
