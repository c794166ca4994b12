#include "cli/sreport/proper_names.h"

#include <pwd.h>

#include "base/text.h"

namespace sluice::cli::sreport {
namespace {

constexpr std::size_t kLookUpsBeforeListing = 256;
// Some directories list nobody. If this many more users are unknown too, the listing is taken to be whole.
constexpr std::size_t kLookUpsAfterListing = 256;

std::string_view name_in(const passwd& entry) {
  return entry.pw_gecos == nullptr ? "" : split_once(entry.pw_gecos, ',').before;
}

}  // namespace

void ProperNames::list_directory() {
  ::setpwent();
  while (const passwd* entry = ::getpwent()) known_.try_emplace(entry->pw_name, name_in(*entry));
  ::endpwent();
}

std::string ProperNames::of(std::string_view login) {
  if (login.empty()) return {};
  const std::string name(login);
  if (const auto found = known_.find(name); found != known_.end()) return found->second;
  if (look_ups_ >= kLookUpsBeforeListing + kLookUpsAfterListing && !listing_is_partial_) return {};
  const passwd* entry = ::getpwnam(name.c_str());
  auto proper = known_[name] = entry == nullptr ? "" : name_in(*entry);
  if (++look_ups_ == kLookUpsBeforeListing) list_directory();
  if (look_ups_ > kLookUpsBeforeListing && entry != nullptr) listing_is_partial_ = true;
  return proper;
}

}  // namespace sluice::cli::sreport
