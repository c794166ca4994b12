#include "model/license.h"

#include <algorithm>
#include <map>
#include <optional>

#include "base/text.h"
#include "model/job.h"

namespace sluice {
namespace {

// The end of the first item. A layer's name may be a host list, with commas of its own.
std::size_t item_end(std::string_view text) {
  const auto end = text.find_first_of(",;|(");
  if (end == std::string_view::npos || text[end] != '(') return end;
  return text.find_first_of(",;|", text.find(')', end));
}

std::optional<std::uint32_t> read_count(std::string_view text, const LicenseConfig* license) {
  if (license != nullptr) {
    const auto variable = std::ranges::find(license->variables, text, &NamedCount::name);
    if (variable != license->variables.end()) return variable->count;
  }
  return parse_number<std::uint32_t>(text);
}

std::optional<LicenseCount> read_item(std::string_view text, std::span<const LicenseConfig> known) {
  const auto mark = text.find_first_of(":=");
  const auto [name, layer] = split_once(text.substr(0, mark), '(');
  if (name.empty() || name.find_first_of(" \t)") != std::string_view::npos) return std::nullopt;
  if (layer && (layer->size() < 2 || !layer->ends_with(')'))) return std::nullopt;
  const auto count = mark == std::string_view::npos ? 1 : read_count(text.substr(mark + 1), find_license(known, name));
  if (!count) return std::nullopt;
  return LicenseCount{std::string(name), layer ? std::string(layer->substr(0, layer->size() - 1)) : "", *count};
}

Result<> add(LicenseRequest& request, const LicenseCount& item, std::uint64_t times) {
  auto same = std::ranges::find_if(
      request.items, [&](const auto& other) { return other.name == item.name && other.layer == item.layer; });
  if (same == request.items.end() || request.any) {
    same = request.items.insert(request.items.end(), {item.name, item.layer});
  }
  const auto total = same->count + item.count * times;
  if (total >= kUnlimited) return fail(ErrorCode::InvalidLicense);
  same->count = total;
  if (request.items.size() <= kMaxLicensesAsked) return {};
  return fail(ErrorCode::InvalidLicense, format("a list may name at most {} licenses", kMaxLicensesAsked));
}

}  // namespace

Result<LicenseRequest> parse_licenses(std::string_view text, std::span<const LicenseConfig> known) {
  LicenseRequest request{.any = text.contains('|')};
  while (!text.empty()) {
    const auto end = std::min(item_end(text), text.size());
    if (end < text.size() && request.any != (text[end] == '|')) {
      return fail(ErrorCode::InvalidLicense, "a list of licenses has either commas or |, not both");
    }
    const auto item = read_item(text.substr(0, end), known);
    if (!item) return fail(ErrorCode::InvalidLicense);
    SLUICE_TRY(add(request, *item, 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return request;
}

Result<std::vector<LicenseConfig>> define_licenses(std::string_view text) {
  std::vector<LicenseConfig> licenses;
  std::map<std::string, std::size_t> places;
  for (const auto word : split(text, ",;")) {
    const auto item = read_item(word, {});
    if (!item || !item->layer.empty() || word.contains('|')) return fail(ErrorCode::InvalidLicense);
    const auto [place, is_new] = places.try_emplace(item->name, licenses.size());
    if (is_new) licenses.push_back({.name = item->name, .layers = {{}}});
    auto& count = licenses[place->second].layers.front().count;
    if (item->count >= kUnlimited - count) return fail(ErrorCode::InvalidLicense);
    count += item->count;
  }
  return licenses;
}

Result<LicenseRequest> licenses_asked(const Resources& resources, std::span<const LicenseConfig> known) {
  constexpr std::string_view kPrefix = "license/";
  auto request = parse_licenses(resources.licenses, known);
  for (const auto entry : split(resources.tres_per_task)) {
    if (!request || !entry.starts_with(kPrefix)) continue;
    const auto item = read_item(entry.substr(kPrefix.size()), known);
    if (!item || request->any) return fail(ErrorCode::InvalidLicense);
    SLUICE_TRY(add(*request, *item, requested_tasks(resources)));
  }
  return request;
}

std::string to_string(std::span<const LicenseCount> licenses) {
  std::vector<std::string> items;
  for (const auto& [name, layer, count] : licenses) {
    items.push_back(layer.empty() ? format("{}:{}", name, count) : format("{}({}):{}", name, layer, count));
  }
  return join(items);
}

const LicenseConfig* find_license(std::span<const LicenseConfig> licenses, std::string_view name) {
  const auto found = std::ranges::find(licenses, name, &LicenseConfig::name);
  return found == licenses.end() ? nullptr : &*found;
}

const LicenseLayer* find_layer(const LicenseConfig& license, std::string_view name) {
  const auto found = std::ranges::find_if(license.layers, [&](const auto& layer) { return iequals(layer.name, name); });
  return found == license.layers.end() ? nullptr : &*found;
}

}  // namespace sluice
