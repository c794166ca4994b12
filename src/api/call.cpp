#include "api/call.h"

#include <algorithm>

#include "api/router.h"
#include "api/server.h"
#include "base/text.h"

namespace sluice::api {
namespace {

constexpr UserId kNobody = 65534;

}  // namespace

std::optional<std::string_view> Call::parameter(std::string_view name) const {
  const auto found = std::ranges::find_if(parameters, [&](const auto& one) { return one.first == name; });
  return found == parameters.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

std::optional<std::uint64_t> Call::integer(std::string_view name) const {
  return parse_number<std::uint64_t>(parameter(name).value_or(""));
}

bool Call::flag(std::string_view name) const { return parse_truth(parameter(name).value_or("no")).value_or(false); }

wire::Client Call::connect() const {
  if (caller) return server.connect_as({caller->uid, caller->gid});
  if (may_read_metrics_anonymously()) return server.connect_as({server.only_user.value_or(kNobody), kNobody});
  return wire::Client([]() -> Result<UniqueFd> { return fail(ErrorCode::NotAuthenticated, kNoToken); });
}

// Any user of this host could run sinfo. A proxy's callers are not such users.
bool Call::may_read_metrics_anonymously() const {
  const auto policy = server.policy();
  return policy->open_metrics || (peer.loopback && !is_relayed() && !policy->has_private_data && !server.only_user);
}

bool Call::is_relayed() const {
  constexpr std::string_view kSigns[] = {"Forwarded", "Via", "X-Forwarded-For", "X-Real-IP"};
  return std::ranges::any_of(kSigns, [&](std::string_view name) { return request.header(name).has_value(); });
}

std::vector<RequestCount> Call::request_counts() const { return server.counts(); }

render::Reply Call::reply() const {
  using enum render::Plugin;
  const bool is_of_accounting = route != nullptr && route->path.starts_with("/slurmdb/");
  std::vector<render::Warning> so_far;
  so_far.reserve(warnings.size());
  for (const auto& warning : warnings) so_far.push_back({warning});
  return render::Reply(
      wants_yaml ? render::Syntax::Yaml : render::Syntax::CompactJson, version,
      {.plugin = is_of_accounting ? Slurmdbd : Slurmctld,
       .source = peer.address,
       .user = caller ? caller->user : "",
       .group = caller ? caller->group : "",
       .cluster = caller ? cluster_name : ""},
      [this](std::string_view bytes) -> Result<> {
        if (response.write(bytes)) return {};
        return fail("the client has gone");
      },
      std::move(so_far));
}

}  // namespace sluice::api
