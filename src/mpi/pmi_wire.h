// The text of PMI's two wire protocols. libpmi2 compiles this too, so it needs no other part of Sluice.
//
//   PMI-1: "cmd=get kvsname=a key=b\n"
//   PMI-2: "    18cmd=kvs-get;key=b;", where six characters give the length, and ";;" is a semicolon in a value
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::mpi {

constexpr std::size_t kMaxPmiKeyBytes = 64;
constexpr std::size_t kMaxPmiValueBytes = 1024;
constexpr std::size_t kMaxPmiCommandBytes = 65536;
constexpr std::size_t kPmi2LengthBytes = 6;

// A request or a response. The field "cmd" names it.
struct PmiCommand {
  struct Field {
    std::string key;
    std::string value;
    bool operator==(const Field&) const = default;
  };
  std::vector<Field> fields;

  PmiCommand() = default;
  explicit PmiCommand(std::string_view name) { add("cmd", name); }
  PmiCommand& add(std::string_view key, std::string_view value);
  PmiCommand& add(std::string_view key, long long number);

  // Null if there is no such field.
  const std::string* find(std::string_view key) const;
  std::string_view text(std::string_view key) const;
  std::optional<int> number(std::string_view key) const;
  bool is_true(std::string_view key) const;
};

// Takes a line without its newline. Unset if it is malformed.
std::optional<PmiCommand> parse_pmi1(std::string_view line);
std::string write_pmi1(const PmiCommand& command);

// Unset unless the header holds a length from 1 to kMaxPmiCommandBytes.
std::optional<std::size_t> parse_pmi2_length(std::string_view header);
std::optional<PmiCommand> parse_pmi2(std::string_view body);
// With its length.
std::string write_pmi2(const PmiCommand& command);

}  // namespace sluice::mpi
