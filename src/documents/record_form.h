// A record's JSON fields, each with the key of sacctmgr's that sets it. So one row serves a GET and a POST.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "model/account_requests.h"
#include "render/schema.h"

namespace sluice::documents {

// Keys that say which record is meant, and set nothing in it.
namespace record_key {
constexpr std::string_view kName = "name";
constexpr std::string_view kId = "id";
constexpr std::string_view kCluster = "cluster";
constexpr std::string_view kAccount = "account";
constexpr std::string_view kUser = "user";
constexpr std::string_view kPartition = "partition";
constexpr std::string_view kDeleted = "deleted";
}  // namespace record_key

// For a value that sacctmgr spells otherwise. `given` has it as text, a list with commas, and no limit as -1.
using Translate = Result<> (*)(Term given, std::vector<Term>& terms);

struct Writable {
  render::UntypedProperty property;
  std::string_view key;
  Translate translate = nullptr;
};
using Writables = std::vector<Writable>;

template <class Row>
struct RecordField {
  render::Property<Row> property;
  std::string_view key;  // Empty for one that follows from others: a POST passes over it.
  Translate translate = nullptr;
};

template <class Row = render::NoRow>
struct RecordForm : render::Object<Row> {
  RecordForm(std::string_view slurm_name, std::initializer_list<RecordField<Row>> fields)
      : render::Object<Row>(slurm_name, {}) {
    for (const auto& field : fields) add(field);
  }
  void add(const RecordField<Row>& field) {
    render::Object<Row>::add(field.property);
    if (!field.key.empty()) writables.push_back({field.property, field.key, field.translate});
  }

  Writables writables;
};

// An empty value changes nothing, since a listing may have left the field empty.
Result<> unless_empty(Term given, std::vector<Term>& terms);
// Of a record's flags, DELETED marks it, and those that tell how it was listed mean nothing. Others are refused.
Result<> plain_flags(Term given, std::vector<Term>& terms);

// Slurm's number for a limit, which is infinite unless it is set.
template <class Value>
auto limit_of(const std::optional<Value>& limit) {
  using Limit = std::conditional_t<std::is_floating_point_v<Value>, render::RealNumber, render::Number>;
  return limit ? Limit(*limit) : Limit::endless();
}

}  // namespace sluice::documents
