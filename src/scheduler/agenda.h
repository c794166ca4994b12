// Which waiting jobs are worth a try. A job that did not fit is not tried again until a node that it may use gains
// room.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "scheduler/placer.h"
#include "scheduler/queue.h"

namespace sluice::scheduler {

class Agenda {
 public:
  explicit Agenda(const Ledger& ledger);

  void add(Entry& entry);
  void remove(const Entry& entry);
  void retry(const Entry& entry);
  // After ranks have passed each other.
  void reorder() { due_ = {due_.begin(), due_.end()}; }
  void shares_changed();
  void room_gained(Position node);
  void licenses_gained(std::span<const LicenseIndex> licenses);
  // For a change that belongs to no node.
  void reconsider_all() { reconsider_all_ = true; }

  bool empty() const { return due_.empty() && !gained_lately_ && !reconsider_all_ && !unsorted_; }

  struct Trial {
    const Entry* entry = nullptr;
    std::span<const Position> changed;  // As Placer::find takes it.
    // Set if a failure of this, the floor of all entries of the shape, would save trying others.
    std::optional<Floor> floor;
  };
  // The best entry that is due. It stays so until it is removed or fails. There may be none though the agenda is not
  // empty, while it catches up with a change of shares.
  std::optional<Trial> next();
  // `size` is the entry's or the floor's.
  void failed(const Entry& entry, const Floor& size, const Shortfall& shortfall);
  // Passes over one entry, and concludes nothing about others.
  void skip(const Entry& entry);
  // Of each line that is due in the entry's tier, the shortest that is shorter than it; the shortest first.
  std::vector<const Entry*> shorter_than(const Entry& entry) const;

 private:
  // The entries of one shape and pace. All heterogeneous jobs form one more line, without a shape.
  struct Line {
    const Shape* shape = nullptr;
    EntryTree entries;
    std::optional<Rank> due_from;
    std::vector<Misfit> misfits;
    bool has_untried = false;        // Those may fit where nothing has changed.
    bool has_exceptions = false;     // Some entry has failed for a cause that need not stop a larger one.
    std::uint64_t asleep_until = 0;  // A value of gains_.
  };

  using LineKey = std::pair<const Shape*, std::size_t>;  // With the pace.
  static LineKey line_key(const Entry& entry);
  static std::vector<Position> watched_by(const Line& line);
  void set_due(Line& line, const std::optional<Rank>& from);
  void note_gain(Position node);
  void wake(Line& line);
  void reconsider(Line& line);
  bool is_behind_smaller(const Line& line, const Entry& entry) const;
  bool may_gain(const Line& line) const;
  void wake_for_gains();
  bool catch_up();

  const Ledger& ledger_;
  std::unordered_map<LineKey, Line, boost::hash<LineKey>> lines_;
  std::set<std::pair<Position, Line*>> watchers_;
  std::set<std::pair<Rank, Line*>> due_;
  // The nodes that gained room since nothing was last due.
  std::vector<Position> gained_;
  std::vector<bool> is_gained_;
  std::uint64_t gains_ = 0;
  std::size_t fencing_entries_ = 0;  // To them, a node's gain may open all of its leaf.
  bool gained_lately_ = false;
  bool reconsider_all_ = false;
  bool unsorted_ = false;
  std::optional<std::vector<LineKey>> to_sort_;
};

}  // namespace sluice::scheduler
