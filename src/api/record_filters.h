// The query parameters of the accounts' listings, each with what it does to the question.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "api/call.h"
#include "documents/account_forms.h"

namespace sluice::api {

struct RecordFilter {
  Parameter parameter;
  Result<> (*apply)(documents::RecordQuery& query, std::string_view value) = nullptr;  // For a flag, if it is true.
};

// Of one route.
struct RecordFilters {
  RecordFilters(Entity entity, std::initializer_list<RecordFilter> own, std::span<const RecordFilter> more = {});
  Result<documents::RecordQuery> read(const Call& call) const;

  Entity entity;
  std::vector<RecordFilter> all;
  std::vector<Parameter> parameters;
};

namespace filters {
using Of = const RecordFilters&();
// Those in the singular begin with the path's parameter.
Of accounts, account, users, user, all_qos, one_qos, wckeys, wckey, clusters, cluster;
Of associations, associations_to_delete;
}  // namespace filters

// Seconds since 1970, or a time as commands take it, as parse_instant() reads it. 0 is no time.
std::optional<std::string> as_time_text(std::string_view value);
// Slurm has it, and it does nothing there either.
constexpr Parameter kFormatParameter{"format", "Accepted; a reply always has all its fields"};

}  // namespace sluice::api
