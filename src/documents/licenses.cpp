#include "documents/licenses.h"

#include <algorithm>

#include "base/time.h"

namespace sluice::documents {
namespace {

using namespace render;
using Licenses = std::vector<LicenseView>;

const Object<Licenses>& licenses_reply_schema() {
  using L = const LicenseView&;
  static const Object<LicenseView> license{
      "license",
      {
          {"LicenseName", "The license's name", [](L l) -> auto& { return l.name; }},
          {"Total", "How many there are", [](L l) { return l.total; }},
          {"Used", "How many jobs hold", [](L l) { return l.used; }},
          {"Free", "How many no job holds", [](L l) { return l.total - std::min<std::uint64_t>(l.total, l.used); }},
          {"Remote", "Whether a license server counts it", [](L l) { return l.remote; }},
          {"Reserved", "How many are in reservations", [](L l) { return l.reserved; }},
          {"LastConsumed", "Of a remote license, how many were last in use", types::integer()},
          {"LastDeficit", "Of a remote license, how many were last missing", types::integer()},
          {"LastUpdate", "When a remote license was last counted", types::integer()},
          {"Nodes", "The nodes that it is tied to", [](L l) -> auto& { return l.nodes; }},
      }};
  static const Object<Licenses> schema{
      "openapi_licenses_resp",
      {
          {"licenses", "The licenses", license, [](const Licenses& all) -> auto& { return all; }, kRequired},
          {"last_update", "When this was true", [](const Licenses&) { return Number64(wall_clock()); }, kRequired},
      }};
  return schema;
}

}  // namespace

const Schema& licenses_reply() { return licenses_reply_schema(); }

Result<> write_licenses(wire::Client& client, std::string_view name, Reply& reply) {
  auto list = client.ask<wire::LicenseList>(wire::ListLicenses{});
  SLUICE_TRY(list);
  if (!name.empty()) std::erase_if(list->all, [&](const LicenseView& license) { return license.name != name; });
  return reply.write(licenses_reply_schema(), list->all);
}

}  // namespace sluice::documents
