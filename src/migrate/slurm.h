// Asks a Slurm cluster through its own commands. Nothing that is run here changes it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::migrate {

using Fields = std::map<std::string, std::string, std::less<>>;
// Empty where Slurm has no value, however it says so.
std::string_view value_of(const Fields& fields, std::string_view name);
// The NAME=value words of scontrol's output. The first of a name holds.
Fields read_words(std::string_view text);

class Slurm {
 public:
  // Without a `folder`, its commands are the first on PATH that are not Sluice's.
  static Result<Slurm> reach(std::string config_path, const std::string& folder, std::string scratch);

  // Times come as seconds since 1970.
  Result<std::string> ask(std::vector<std::string> command) const;
  Result<> ask_into(const std::string& path, std::vector<std::string> command) const;

  // As scontrol show config has it.
  std::string_view setting(std::string_view key) const { return value_of(settings_, key); }
  bool has_accounting() const { return setting("AccountingStorageType").ends_with("slurmdbd"); }
  std::string scratch_file(std::string_view name) const;
  // Goes between values. It is random, so that no user's text has it.
  const std::string& delimiter() const { return delimiter_; }

 private:
  std::string folder_;
  std::string scratch_;
  std::string delimiter_;
  std::vector<std::string> variables_;
  Fields settings_;
};

// Unlike split(), at a whole `delimiter`, and with empty pieces.
std::vector<std::string_view> cut_at(std::string_view text, std::string_view delimiter);

}  // namespace sluice::migrate
