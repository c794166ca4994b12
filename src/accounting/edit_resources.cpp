#include <algorithm>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr Action kAdded{"Adding Resource(s)", "Add Resources"};
constexpr Action kModified{"Modified server resource ...", "Modify Resources"};
constexpr Action kDeleted{"Deleting resource(s)...", "Remove Resources"};

constexpr std::string_view kAllowed = "Al/lowed Per/centAllowed";

Result<std::string> checked_part(std::string_view kind, std::string_view name) {
  if (name.find_first_of(" :=;()@") == std::string_view::npos) return checked_name(kind, name);
  return fail(format("'{}' cannot be the name of {}", printable(name), kind));
}

Result<> share_out(const Edit& edit, LicenseResource& resource, const Term& allowed) {
  const auto& named = edit.change->where.clusters;
  const std::string_view text = allowed.value;
  const auto amount = parse_number<std::uint32_t>(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (!amount) return fail(format("Invalid value for Allowed ({})", printable(text)));
  if (named.empty() && resource.shares.empty()) return fail("Allowed needs Cluster= to say who is allowed that many.");
  if (named.empty()) {
    for (auto& share : resource.shares) share.allowed = *amount;
    return {};
  }
  const auto clusters = clusters_named(edit.directory, named);
  if (!clusters) return fail(clusters.error());
  for (const auto cluster : *clusters) {
    std::erase_if(resource.shares, [&](const auto& share) { return share.cluster == cluster; });
    resource.shares.push_back({cluster, *amount});
  }
  std::ranges::sort(resource.shares, {}, &ResourceShare::cluster);
  return {};
}

Result<> save(Edit& edit, const LicenseResource& resource, const Action& action) {
  if (allocated(resource) > (resource.absolute ? resource.count : 100)) {
    return fail("You can not allocate more than 100% of a resource");
  }
  edit.tell(action, {license_name(resource)}, edit.save(resource));
  return {};
}

}  // namespace

Result<> add_resources(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto& where = edit.change->where;
  Terms terms(*edit.change);
  const Term* allowed = terms.take(kAllowed);
  const Term* server_given = terms.take("S/erver");
  const Term* type = terms.take("T/ype");
  const auto values = terms.take<LicenseResource>();
  SLUICE_TRY(terms.refuse_rest());
  if (type != nullptr && !spells("L/icense", type->value)) return fail("The only type of resource is License.");
  if (allowed == nullptr && !where.clusters.empty()) return fail("Cluster needs Allowed= to say how many it may use.");
  const auto server = checked_part("a server", server_given != nullptr ? server_given->value : "slurmdb");
  if (!server) return fail(server.error());
  for (const auto& given : where.names) {
    const auto name = checked_part("a resource", given);
    if (!name) return fail(name.error());
    const auto& all = edit.directory.resources();
    const auto found =
        std::ranges::find_if(all, [&](const auto& one) { return one && one->name == *name && one->server == *server; });
    const bool is_new = found == all.end() || (*found)->deleted;
    auto resource =
        is_new ? LicenseResource{found == all.end() ? next_id(all) : (*found)->id, *name, *server, false, *name}
               : **found;
    if (is_new) SLUICE_TRY(values.apply(edit, resource));
    if (is_new && resource.count == 0)
      return fail(format("Need to designate a resource count to initially add '{}'.", *name));
    if (allowed != nullptr) SLUICE_TRY(share_out(edit, resource, *allowed));
    if (is_new || resource.shares.size() > (*found)->shares.size()) SLUICE_TRY(save(edit, resource, kAdded));
  }
  return {};
}

Result<> modify_resources(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  Terms terms(*edit.change);
  const Term* allowed = terms.take(kAllowed);
  const auto values = terms.take<LicenseResource>();
  SLUICE_TRY(terms.refuse_rest());
  const auto selected = select_resources(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& before : *selected) {
    auto resource = *before;
    SLUICE_TRY(values.apply(edit, resource));
    if (allowed != nullptr) SLUICE_TRY(share_out(edit, resource, *allowed));
    SLUICE_TRY(save(edit, resource, kModified));
  }
  return {};
}

Result<> delete_resources(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto& where = edit.change->where;
  const auto selected = select_resources(edit.directory, where);
  if (!selected) return fail(selected.error());
  const auto clusters = clusters_named(edit.directory, where.clusters);
  if (!clusters) return fail(clusters.error());
  for (const auto& before : *selected) {
    auto resource = *before;
    resource.deleted = where.clusters.empty();
    std::erase_if(resource.shares,
                  [&](const auto& share) { return std::ranges::count(*clusters, share.cluster) != 0; });
    if (resource != *before) SLUICE_TRY(save(edit, resource, kDeleted));
  }
  return {};
}

}  // namespace sluice::accounting
