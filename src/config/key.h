// A row of a table of keys. The tables drive the parser, scontrol, `sluice check` and docs/configuration-keys.md.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/text.h"
#include "config/reader.h"
#include "config/value.h"

namespace sluice::config {

struct Use {
  Support support;
  // What an implemented key does, why one is not needed, or the missing feature.
  std::string_view about;
  bool listed = true;  // By scontrol show config.
};

constexpr Use does(std::string_view what) { return {Support::Implemented, what}; }
constexpr Use unneeded(std::string_view why) { return {Support::Unneeded, why}; }
constexpr Use inert(std::string_view feature) { return {Support::Inert, feature}; }
constexpr Use unenforced(std::string_view feature) { return {Support::Unenforced, feature}; }
constexpr Use unlisted(Use use) { return {use.support, use.about, false}; }

constexpr Use kTuning = unneeded("it tunes Slurm's internals");
constexpr Use kRemoved = unlisted(unneeded("Slurm has removed it"));

struct KeyInfo {
  std::string_view names;  // "CPUs|Procs": the name, then old ones.
  Syntax syntax;
  std::string_view fallback;  // The default, as a file would give it. It never counts as a policy.
  Use use;

  std::string_view name() const { return first_name(names); }
};

template <class Target>
struct Key : KeyInfo {
  using Store = void (*)(Target&, const Value&);
  constexpr Key(std::string_view key_names, Syntax key_syntax, std::string_view key_fallback, Use key_use,
                Store key_store = nullptr)
      : KeyInfo{key_names, key_syntax, key_fallback, key_use}, store(key_store) {}
  Store store;
};

template <class Target>
using Keys = std::span<const Key<Target>>;

// A Store for the field that the member pointers lead to.
template <auto... Path, class Target>
void set(Target& target, const Value& value) {
  auto& field = (target.*....*Path);
  using Field = std::remove_reference_t<decltype(field)>;
  if constexpr (std::is_same_v<Field, std::string>) {
    field = value.text;
  } else if constexpr (std::is_same_v<Field, std::vector<std::string>>) {
    field = split_copy(value.text, ", ");
  } else if constexpr (std::is_same_v<Field, std::optional<bool>>) {
    field = value.number != 0;
  } else if constexpr (std::is_same_v<Field, std::uint32_t>) {
    field = static_cast<Field>(std::min<std::uint64_t>(value.number, kUnlimited));
  } else {
    field = static_cast<Field>(value.number);
  }
}

template <auto Field, class Target>
void set_minutes(Target& target, const Value& value) {
  const auto minutes = static_cast<Seconds>(value.number);
  target.*Field = minutes == kForever ? kForever : minutes * 60;
}

// Of the sizes per CPU and per node only one holds. 0 unsets.
template <auto Field, auto Rival, class Target>
void set_memory(Target& target, const Value& value) {
  target.memory.*Field = value.number == 0 ? std::nullopt : std::optional(value.number);
  if (value.number != 0) target.memory.*Rival = std::nullopt;
}

// Says what becomes of `subject`, unless it is implemented.
void report_use(const Use& use, std::string_view subject, Place place, Report& report);
// The entry's value, or nothing after an error. Reports what Sluice does not do with it.
std::optional<Value> read_entry(const KeyInfo& key, const Entry& entry, Report& report);
// `line` names the kind of line, as in "a node". It may be empty.
void report_unknown_key(const Entry& entry, std::string_view line, std::span<const std::string_view> known,
                        Report& report);

template <class Target>
const Key<Target>* find_key(Keys<Target> keys, std::string_view name) {
  const auto found = std::ranges::find_if(keys, [&](const KeyInfo& key) { return has_name(key.names, name); });
  return found == keys.end() ? nullptr : &*found;
}

template <class Target>
std::vector<std::string_view> names_of(Keys<Target> keys) {
  std::vector<std::string_view> names;
  for (const auto& key : keys) names.push_back(key.name());
  return names;
}

// Judges the entries and stores the sound ones, in order.
template <class Target>
void apply_entries(Keys<Target> keys, std::string_view line, Statement entries, Target& target, Report& report) {
  for (const auto& entry : entries) {
    const auto* key = find_key(keys, entry.key);
    if (key == nullptr) {
      report_unknown_key(entry, line, names_of(keys), report);
    } else if (const auto value = read_entry(*key, entry, report); value && key->store != nullptr) {
      key->store(target, *value);
    }
  }
}

// A target with the table's defaults.
template <class Target>
Target with_defaults(Keys<Target> keys) {
  Target target;
  for (const auto& key : keys) {
    if (key.store != nullptr && !key.fallback.empty()) key.store(target, parse_value(key.syntax, key.fallback).value());
  }
  return target;
}

// The key that holds instead of `key` where both are set, or nothing.
std::string_view rival_of(std::string_view key);
void report_rivals(const Entry& loser, Report& report);

// The last entry with that key.
const Entry* find_entry(Statement entries, std::string_view key);

}  // namespace sluice::config
