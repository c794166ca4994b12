// The columns of sshare.
#pragma once

#include <string_view>
#include <vector>

#include "model/shares.h"
#include "render/field.h"

namespace sluice::render {

struct ShareLine {
  const ShareRow* row = nullptr;
  const SharePage* page = nullptr;
  std::string_view cluster;
  std::size_t depth = 0;
};

Catalogue share_fields();
// Each account is followed by its users, and then by the accounts below it. A row whose parent is not listed has no
// depth.
std::vector<ShareLine> as_tree(const SharePage& page, std::string_view cluster);

}  // namespace sluice::render
