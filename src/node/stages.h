// The stages of this node, and one job's way through them.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "net/loop.h"
#include "node/notes.h"
#include "node/stage.h"

namespace sluice::node {

// In the order in which they prepare.
std::vector<std::unique_ptr<Stage>> make_stages(Services& services);

class Staging {
 public:
  // `on_progress` comes from the loop: when what had to be waited for has ended, and when preparing has failed.
  Staging(Services& services, const Job& job, net::Callback on_progress)
      : services_(services), job_(job), on_progress_(std::move(on_progress)) {}

  // After a restart. prepare() or clean_up() then go on from where they were.
  void recover();
  // Both may be repeated, and return whether all is done. Cleaning up waits for the stage that is preparing.
  bool prepare();
  bool clean_up();
  void equip(wire::StartWork& work) const;

  bool has_begun() const { return note_.is_wanted; }
  bool is_prepared() const { return note_.is_prepared; }
  const std::optional<StageFailure>& unprepared() const { return note_.unprepared; }
  const std::vector<StageFailure>& unclean() const { return note_.unclean; }

 private:
  Stage* next_to_prepare() const;
  Stage* next_to_clean() const;
  void advance();
  void conclude(const Stage& stage, bool was_cleaning, std::optional<StageFailure> failure);
  void save() const;

  Services& services_;
  const Job& job_;
  net::Callback on_progress_;
  StagesNote note_;
  bool is_cleaning_ = false;
  bool is_clean_ = false;
  bool is_busy_ = false;
  bool is_advancing_ = false;
  net::Handle notice_;
};

}  // namespace sluice::node
