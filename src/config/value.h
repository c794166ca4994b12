// The forms that values take, and their parser.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace sluice::config {

enum class Support : std::uint8_t {
  Implemented,
  Unneeded,    // Tunes Slurm's internals.
  Inert,       // Of a feature that this release lacks, but by itself no policy on jobs.
  Unenforced,  // A policy that this release would not enforce.
};

enum class Form : std::uint8_t {
  Text,
  Name,
  Program,
  Hosts,
  Controller,  // host or host(address)
  Number,
  Limit,  // A number or UNLIMITED.
  Decimal,
  Ports,
  Memory,
  Duration,
  TimeLimit,  // A duration, rounded up to minutes.
  PurgeAge,
  Intervals,   // JobAcctGatherFrequency
  Counts,      // name[:type][:count],...
  Licenses,    // name[:count],...
  LabelRules,  // MCSParameters
  TableName,   // PROJECT.DATASET.TABLE
  Choice,
  CountedChoice,  // FORCE:4
  Flags,
  RestUrls,
  TokenRules,  // AuthAltParameters
  OpenFlags,   // Flags of which Slurm ignores the unknown.
};

struct Syntax {
  Form form = Form::Text;
  bool repeats = false;  // Each line adds a value.
  std::uint32_t least = 0;
  std::uint32_t most = 0;
  // Of a number, its unit. Of a choice or flags, the words, with spaces between:
  //   DRAIN|DRAINED  the second means the first
  //   depth=#        takes a number; after depth=#1 one from 1, and after depth=#-1 also -1, which is kUnlimited
  //   neutral:       labels the words after it, as do unneeded:, inert: and unenforced:; others are as their key
  // A plugin's name matches without its "type/" too.
  std::string_view text;
};

constexpr Syntax plain(Form form, std::string_view text = {}) { return {form, false, 0, 0, text}; }
constexpr Syntax choice(std::string_view words) { return plain(Form::Choice, words); }
constexpr Syntax flags(std::string_view words) { return plain(Form::Flags, words); }
constexpr Syntax open_flags(std::string_view words) { return plain(Form::OpenFlags, words); }
constexpr Syntax repeated(Form form) { return {form, true, 0, 0, {}}; }
constexpr Syntax number(std::uint32_t least, std::uint32_t most, std::string_view unit = {}) {
  return {Form::Number, false, least, most, unit};
}
constexpr Syntax limit(std::string_view unit = {}) { return {Form::Limit, false, 0, kUnlimited - 1, unit}; }

constexpr Syntax kText = plain(Form::Text);
constexpr Syntax kName = plain(Form::Name);
constexpr Syntax kProgram = plain(Form::Program);
constexpr Syntax kHosts = plain(Form::Hosts);
constexpr Syntax kPorts = plain(Form::Ports);
constexpr Syntax kMemory = plain(Form::Memory);
constexpr Syntax kDuration = plain(Form::Duration);
constexpr Syntax kCounts = plain(Form::Counts);
constexpr Syntax kNumber = number(0, kUnlimited);
constexpr Syntax kSeconds = number(0, kUnlimited, "sec");
constexpr Syntax kYesNo = choice("no|0|false|down yes|1|true|up");
constexpr Syntax kZeroOne = choice("0|no|false 1|yes|true");

struct Word {
  std::string_view names;  // "DRAIN|DRAINED"
  bool takes_number = false;
  std::optional<Support> support;  // Unset: the key's.
  int least = 0;
};

std::vector<Word> words_of(const Syntax& syntax);
std::string_view first_name(std::string_view names);
bool has_name(std::string_view names, std::string_view name);

struct Flag {
  std::string name;  // In its first spelling, if it is known.
  std::uint32_t number = 0;
  std::optional<Word> word;  // Unset: unknown.
};

struct Value {
  std::string text;  // As scontrol shows it.
  // A choice's position, a first port, megabytes or seconds. UNLIMITED is kForever, but 0 for memory.
  std::uint64_t number = 0;
  std::vector<Flag> flags;  // A choice has one.

  const Flag* find(std::string_view flag) const;
  bool has(std::string_view flag) const { return find(flag) != nullptr; }
};

// The error says what was expected.
Result<Value> parse_value(const Syntax& syntax, std::string_view text);
// The form, in words.
std::string describe(const Syntax& syntax);
std::string suggest_word(const Syntax& syntax, std::string_view typed);
// Of a node, partition or cluster. Such names become parts of paths and lists.
bool is_valid_name(std::string_view name);

}  // namespace sluice::config
