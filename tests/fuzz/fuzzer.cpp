#include "fuzzer.h"

#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "base/text.h"

namespace sluice::fuzz {
namespace {

struct Folder {
  Folder() { require(::mkdtemp(path.data()) != nullptr); }
  ~Folder() { std::filesystem::remove_all(path); }
  std::string path = std::filesystem::temp_directory_path() / "sluice-fuzz-XXXXXX";
};

}  // namespace

const std::vector<Fuzzer>& fuzzers() {
  static const auto all = [] {
    std::vector<Fuzzer> found;
    for (const auto& some : {value_fuzzers(), option_fuzzers(), file_fuzzers(), wire_fuzzers()}) {
      found.insert(found.end(), some.begin(), some.end());
    }
    return found;
  }();
  return all;
}

void require(bool holds, std::source_location where) {
  if (holds) return;
  fmt::print(stderr, "{}:{}: this does not hold\n", where.file_name(), where.line());
  std::abort();
}

std::string scratch_file(std::string_view name, std::string_view content) {
  static const Folder folder;
  std::string path = resolve_path(folder.path, name);
  // Replacing a file makes ext4 write it out.
  std::filesystem::remove(path);
  require(replace_file(path, content, 0600, Durability::ProcessCrash).has_value());
  return path;
}

}  // namespace sluice::fuzz
