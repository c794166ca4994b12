// Each association's fair share: by Fair Tree, or by the classic formula and its depth-oblivious form. An update
// runs in slices, and its results appear all at once.
#pragma once

#include <cstdint>
#include <vector>

#include "accounting/directory.h"
#include "accounting/meter.h"

namespace sluice::accounting {

struct Standing {
  std::uint64_t level_shares = 0;  // Its own and its siblings'.
  double normal_shares = 0;
  double normal_usage = 0;
  double effective_usage = 0;
  double level_factor = 0;
  double factor = 0;
};

class FairShare {
 public:
  // Both must outlive it.
  FairShare(const Directory& directory, const Meter& meter) : directory_(directory), meter_(meter) {}

  // All 0 for one that the last update did not know.
  Standing of(AssociationId id) const { return id < published_.size() ? published_[id] : Standing(); }
  std::size_t size() const { return published_.size(); }

  void begin_update(const UsageSettings& settings);
  bool is_updating() const { return updating_; }
  void continue_update();

 private:
  // Accounts with Fairshare=parent are left out of this tree, as far as their children are concerned.
  struct Node {
    AssociationId first_child = 0;
    AssociationId next_sibling = 0;
    std::uint32_t shares = 0;
    bool is_user = false;
    std::uint64_t children_shares = 0;
    double usage = 0;
  };
  struct Contender {
    double level_factor = 0;
    AssociationId id = 0;
    bool is_account = false;
  };
  // The children of one account, or of several that tie.
  struct Level {
    std::vector<Contender> contenders;
    std::size_t next = 0;
    bool ties_with_last_user = false;
  };

  void read(AssociationId id);
  Standing standing_below(AssociationId parent, const Node& node) const;
  void add_children(AssociationId parent, Level& level);
  void descend(Level level);
  std::size_t visit_next();

  const Directory& directory_;
  const Meter& meter_;
  std::vector<Standing> published_;

  bool updating_ = false;
  UsageSettings settings_;
  std::vector<Node> nodes_;
  std::vector<Standing> standings_;
  AssociationId next_to_read_ = 0;
  std::vector<Level> levels_;
  std::uint32_t users_ = 0;
  std::uint32_t users_left_ = 0;
  std::uint32_t rank_ = 0;
};

}  // namespace sluice::accounting
