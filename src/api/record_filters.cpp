#include "api/record_filters.h"

#include "base/text.h"
#include "base/time.h"

namespace sluice::api {
namespace {

using documents::RecordQuery;
using Text = std::string_view;
using Where = AccountSelection;
constexpr auto kRequest = &RecordQuery::request;
constexpr auto kWhere = &ListAccounts::where;

// An empty value names what has no such name, and not all.
template <std::vector<std::string> Where::* kList>
RecordFilter list(Text name, Text about) {
  return {{name, about}, [](RecordQuery& query, Text value) -> Result<> {
            query.request.where.*kList = split(value).empty() ? std::vector<std::string>(1) : split_copy(value);
            return {};
          }};
}

RecordFilter in_path(Text name, Text about) {
  return {{name, about}, [](RecordQuery& query, Text value) -> Result<> {
            query.request.where.names = {std::string(value)};
            return {};
          }};
}

template <auto... kPath>
RecordFilter flag(Text name, Text about) {
  return {{name, about, Parameter::Type::Flag}, [](RecordQuery& query, Text) -> Result<> {
            (query.*....*kPath) = true;
            return {};
          }};
}

Result<> require(RecordQuery& query, const char* key, Text value) {
  query.request.where.conditions.push_back({.key = key, .value = std::string(value)});
  return {};
}

RecordFilter with_deleted(Text name = "with_deleted") {
  return flag<kRequest, kWhere, &Where::with_deleted>(name, "Also those that are deleted");
}
RecordFilter with_associations(Text name = "with_assocs") {
  return flag<kRequest, &ListAccounts::with_associations>(name, "With their associations");
}
RecordFilter with_coordinators(Text name = "with_coords") {
  return flag<kRequest, &ListAccounts::with_coordinators>(name, "With who coordinates what");
}
RecordFilter with_wckeys() { return flag<kRequest, &ListAccounts::with_wckeys>("with_wckeys", "With their wckeys"); }
RecordFilter only_defaults(Text name = "only_defaults") {
  return flag<kRequest, &ListAccounts::only_defaults>(name, "Only users' defaults");
}
RecordFilter of_clusters() { return list<&Where::clusters>("cluster", "Only of these clusters"); }
RecordFilter by_description() {
  return {{"description", "Only with one of these descriptions"},
          [](RecordQuery& query, Text value) { return require(query, "Description", value); }};
}
RecordFilter by_id(Text about) {
  return {{"id", about}, [](RecordQuery& query, Text value) { return require(query, "ID", value); }};
}

Period& usage_period(RecordQuery& query) {
  const auto now = wall_clock();
  if (!query.usage_period) query.usage_period = {*parse_instant("today", now - 24 * 3600, Tense::Past), now};
  return *query.usage_period;
}

RecordFilter with_usage(Text name = "with_usage") {
  return {{name, "With their usage, by default since yesterday began", Parameter::Type::Flag},
          [](RecordQuery& query, Text) -> Result<> {
            usage_period(query);
            return {};
          }};
}

template <Instant Period::* kEdge>
Result<> set_usage_edge(RecordQuery& query, Text value) {
  const auto text = as_time_text(value);
  if (!text) return {};
  const auto time = parse_instant(*text, wall_clock(), Tense::Past);
  if (!time) return fail(ErrorCode::InvalidRequest, format("{} is no time", printable(value)));
  usage_period(query).*kEdge = *time;
  return {};
}
constexpr RecordFilter kUsageStart{{"usage_start", "With their usage from then on"}, set_usage_edge<&Period::begin>};
constexpr RecordFilter kUsageEnd{{"usage_end", "With their usage until then"}, set_usage_edge<&Period::end>};

}  // namespace

std::optional<std::string> as_time_text(std::string_view value) {
  if (value.empty() || value == "0") return std::nullopt;
  return format("{}{}", parse_number<std::uint64_t>(value) ? "uts" : "", value);
}

RecordFilters::RecordFilters(Entity entity, std::initializer_list<RecordFilter> own, std::span<const RecordFilter> more)
    : entity(entity), all(own) {
  all.insert(all.end(), more.begin(), more.end());
  parameters.reserve(all.size());
  for (const auto& filter : all) parameters.push_back(filter.parameter);
}

Result<RecordQuery> RecordFilters::read(const Call& call) const {
  RecordQuery query{{entity}};
  for (const auto& [parameter, apply] : all) {
    const auto value = call.parameter(parameter.name);
    // It may be a variable that was not set, and "user=" would mean a whole account.
    if (value && call.route->method == "DELETE" && parameter.type != Parameter::Type::Flag &&
        split(*value, ", ").empty()) {
      return fail(ErrorCode::InvalidRequest,
                  format("{} is empty, which a DELETE does not take; an id names any association", parameter.name));
    }
    if (!value || apply == nullptr || (parameter.type == Parameter::Type::Flag && !call.flag(parameter.name))) continue;
    SLUICE_TRY(apply(query, *value));
  }
  return query;
}

// Slurm has renamed some flags, and clients use either name.
namespace filters {

const RecordFilters& accounts() {
  static const RecordFilters all{
      Entity::Account,
      {by_description(),
       with_deleted("DELETED"),
       with_associations("WithAssociations"),
       with_coordinators("WithCoordinators"),
       with_deleted(),
       with_associations(),
       with_coordinators(),
       {{"UsersAreCoords", "Only those whose users are their coordinators", Parameter::Type::Flag},
        [](RecordQuery& query, Text) { return require(query, "Flags", "UsersAreCoords"); }},
       {{"NoUsersAreCoords", "Only the others", Parameter::Type::Flag},
        [](RecordQuery& query, Text) { return require(query, "Flags", "NoUsersAreCoords"); }}}};
  return all;
}

const RecordFilters& account() {
  static const RecordFilters all{
      Entity::Account,
      {in_path("account_name", "The account"), with_deleted(), with_associations(), with_coordinators()}};
  return all;
}

const RecordFilters& users() {
  static const RecordFilters all{
      Entity::User,
      {{{"admin_level", "Only of these levels: None, Operator, Administrator"},
        [](RecordQuery& query, Text value) { return require(query, "AdminLevel", value); }},
       {{"default_account", "Only with one of these default accounts"},
        [](RecordQuery& query, Text value) { return require(query, "DefaultAccount", value); }},
       {{"default_wckey", "Only with one of these default wckeys"},
        [](RecordQuery& query, Text value) { return require(query, "DefaultWCKey", value); }},
       flag<&RecordQuery::without_defaults>("without_defaults", "Leave their defaults empty")},
      std::span(user().all).subspan(1)};
  return all;
}

const RecordFilters& user() {
  static const RecordFilters all{
      Entity::User,
      {in_path("name", "The user"), with_deleted(), with_associations(), with_coordinators(), with_wckeys()}};
  return all;
}

const RecordFilters& all_qos() {
  static const RecordFilters all{
      Entity::Qos,
      {by_description(),
       by_id("Only with these ids"),
       list<&Where::names>("name", "Only these"),
       with_deleted(),
       with_deleted("Include deleted QOS"),
       {kFormatParameter},
       {{"preempt_mode", "Only with one of these modes"}, [](RecordQuery& query, Text value) {
          return documents::to_preempt_mode({.key = "PreemptMode", .value = std::string(value)},
                                            query.request.where.conditions);
        }}}};
  return all;
}

const RecordFilters& one_qos() {
  static const RecordFilters all{Entity::Qos, {in_path("qos", "The QOS"), with_deleted()}};
  return all;
}

const RecordFilters& wckeys() {
  static const RecordFilters all{Entity::Wckey,
                                 {of_clusters(),
                                  by_id("Only with these ids"),
                                  list<&Where::names>("name", "Only these"),
                                  list<&Where::users>("user", "Only of these users"),
                                  only_defaults(),
                                  with_deleted(),
                                  with_usage(),
                                  kUsageStart,
                                  kUsageEnd,
                                  {kFormatParameter}}};
  return all;
}

const RecordFilters& wckey() {
  static const RecordFilters all{Entity::Wckey, {by_id("The wckey's id")}};
  return all;
}

const RecordFilters& clusters() {
  static const RecordFilters all{Entity::Cluster,
                                 {{{"update_time", "Accepted; all are listed", Parameter::Type::Integer}}},
                                 std::span(cluster().all).subspan(1)};
  return all;
}

const RecordFilters& cluster() {
  static const RecordFilters all{Entity::Cluster,
                                 {in_path("cluster_name", "The cluster"),
                                  with_deleted(),
                                  {kFormatParameter},
                                  {{"classification", "Only of this class"}, [](RecordQuery& query, Text value) {
                                     return require(query, "Classification", value);
                                   }}}};
  return all;
}

const RecordFilters& associations_to_delete() {
  constexpr Text kBelow = "Also of the accounts below those named";
  static const RecordFilters all{
      Entity::Association,
      {list<&Where::accounts>("account", "Only of these accounts"),
       of_clusters(),
       list<&Where::names>("id", "Only with these ids"),
       list<&Where::parents>("parent_account", "Only of the accounts that are directly in these"),
       list<&Where::partitions>("partition", "Only for these partitions; if empty in a GET, for none"),
       list<&Where::users>("user", "Only of these users; if empty in a GET, only accounts' own"),
       {{"default_qos", "Only with one of these default QOS"},
        [](RecordQuery& query, Text value) { return require(query, "DefaultQOS", value); }},
       {{"qos", "Only those that may use one of these QOS"},
        [](RecordQuery& query, Text value) { return require(query, "QOS", value); }},
       only_defaults(),
       only_defaults("Filter to only defaults"),
       flag<kRequest, kWhere, &Where::with_subaccounts>("with_sub_accts", kBelow),
       flag<kRequest, kWhere, &Where::with_subaccounts>("Include sub acct information", kBelow)}};
  return all;
}

const RecordFilters& associations() {
  constexpr Text kRaw = "List QOS as they were set, with + and -";
  constexpr Text kNoParent = "Leave parent_account empty";
  constexpr Text kOwn = "Show no inherited values";
  static const RecordFilters all{Entity::Association,
                                 {with_deleted(),
                                  with_deleted("Include deleted associations"),
                                  with_usage(),
                                  with_usage("Include usage"),
                                  kUsageStart,
                                  kUsageEnd,
                                  flag<&RecordQuery::raw_qos>("with_raw_qos", kRaw),
                                  flag<&RecordQuery::raw_qos>("Include the raw QOS or delta_qos", kRaw),
                                  flag<&RecordQuery::without_parents>("without_parent_info", kNoParent),
                                  flag<&RecordQuery::without_parents>("Exclude parent id/name", kNoParent),
                                  flag<&RecordQuery::own_values_only>("without_parent_limits", kOwn),
                                  flag<&RecordQuery::own_values_only>("Exclude limits from parents", kOwn),
                                  {kFormatParameter}},
                                 associations_to_delete().all};
  return all;
}

}  // namespace filters
}  // namespace sluice::api
