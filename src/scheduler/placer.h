// Finds room for one request: in a given period, or as early as can be. It changes nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "scheduler/ledger.h"
#include "scheduler/node_choice.h"
#include "scheduler/shape.h"

namespace sluice::scheduler {

struct Piece {
  Position node = 0;
  std::uint32_t tasks = 0;  // That the portion was sized for.
  Portion portion;
  Pooled pooled{};
};

struct Fit {
  Instant begin = 0;
  std::vector<Piece> pieces;  // In the order of their nodes.
  std::vector<Charge> licenses;
  bool promises_nodes = true;    // Not while it waits for licenses that may never come back.
  std::vector<Position> fenced;  // Other nodes, which it keeps empty.
};

// What a failed search learnt.
struct Shortfall {
  std::uint32_t nodes = kUnlimited;  // So many nodes at least must gain room first.
  UserBits reserved_for = 0;         // These users might have fared better.
};

class Placer {
 public:
  explicit Placer(const Ledger& ledger) : ledger_(ledger), inventory_(ledger.inventory()) {}

  // If `changed` is not empty, the caller knows that any fit includes one of those nodes.
  std::optional<Fit> find(const Demand& demand, const View& view, std::span<const Position> changed = {});
  // The earliest fit from the view's begin on. The view's basis is Future.
  std::optional<Fit> find_earliest(const Demand& demand, const View& view);

  // Carves the piece anew from what its node now offers, if that is enough.
  bool refit(const Demand& demand, const View& view, Piece& piece);

  // Of all searches since it was last taken.
  Shortfall take_shortfall();
  // Counts the nodes ever looked at: the measure by which work is sliced.
  std::uint64_t work() const { return work_; }

 private:
  struct Search {
    const Demand& demand;
    const Shape& shape;
    const Alternative& alternative;
    View view;
    Manners manners;
  };
  class Sweep;

  Room room_for(const Search& search, Position node, const Manners& manners);
  std::optional<Offer> offer(const Search& search, Position node);
  Need need(const Search& search, const NodeType& type) const;
  bool heeds_sleep(const Search& search) const;
  std::uint64_t weight_of(const Search& search, Position node) const;
  std::optional<Fit> find_among(const Search& search, std::span<const Position> changed);
  std::optional<Fit> scan(const Search& search);
  std::optional<Fit> settle(const Search& search, bool ideal_only = false);
  Instant next_change(const Search& search, Position node) const;
  void fell_short_by(std::uint32_t nodes);

  const Ledger& ledger_;
  const Inventory& inventory_;
  std::vector<Offer> offers_;  // Of the search in hand.
  Shortfall shortfall_;
  std::uint64_t work_ = 0;
};

}  // namespace sluice::scheduler
