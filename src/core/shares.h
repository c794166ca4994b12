// sshare's question, answered a page at a time.
#pragma once

#include "core/privacy.h"
#include "core/state.h"
#include "model/shares.h"

namespace sluice::core {

// Whether a list of names in lower case is empty or has the name.
bool selects(const std::vector<std::string>& sorted_names, const std::string& name);
std::vector<std::string> sorted_names(std::vector<std::string> names);
// The standard ones, then the site's.
std::vector<Tres> all_tracked(const ClusterConfig& config);

class ShareListing {
 public:
  ShareListing(Sight sight, ListShares request);

  // While fair shares are being brought up to date, pages are empty.
  SharePage next_page(State& state);

 private:
  ShareRow row_of(State& state, const Association& association, const std::vector<Tres>& tracked) const;

  Sight sight_;
  ListShares request_;
  AssociationId next_ = 0;
};

}  // namespace sluice::core
