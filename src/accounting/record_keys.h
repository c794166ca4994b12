// The fields of each record that sacctmgr can set. One row serves setting, selecting, showing and dumping.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/directory.h"
#include "accounting/spelling.h"
#include "base/error.h"
#include "model/account_requests.h"

namespace sluice::accounting {

struct KeyContext {
  const Directory& directory;
  const std::vector<Tres>* tracked = nullptr;  // Beyond the standard ones. Null: a limit may name any.
};

template <class Record>
struct RecordKey {
  std::string_view spellings;
  std::string_view header;
  int width = 0;
  std::string (*show)(const Record&, const Directory&) = nullptr;
  std::string (*dump)(const Record&, const Directory&) = nullptr;  // Empty if a dump leaves it out.
  Result<> (*set)(Record&, const Term&, const KeyContext&) = nullptr;
};

// In the order of a dump.
template <class Record>
std::span<const RecordKey<Record>> keys_of();
template <>
std::span<const RecordKey<ClusterRecord>> keys_of();
template <>
std::span<const RecordKey<Account>> keys_of();
template <>
std::span<const RecordKey<User>> keys_of();
template <>
std::span<const RecordKey<Association>> keys_of();
template <>
std::span<const RecordKey<Qos>> keys_of();
template <>
std::span<const RecordKey<LicenseResource>> keys_of();

template <class Record>
const RecordKey<Record>* find_key(std::string_view word) {
  for (const auto& key : keys_of<Record>()) {
    if (spells(key.spellings, word)) return &key;
  }
  return nullptr;
}

// From "QOS+" and "long".
Term make_term(std::string_view key, std::string_view value);
// "QOS+=long", as it was typed.
std::string to_string(const Term& term);
// "long,normal", by name.
std::string qos_names(const Directory& directory, std::span<const QosId> ids);
// "normal", "+long", "-short": what it and those above it have set, added and removed, from the top down.
std::vector<std::string> raw_qos(const Directory& directory, const Association& shown, bool own_only);
// In single quotes, or double ones if it has a single one.
std::string quoted(std::string_view text);

}  // namespace sluice::accounting
