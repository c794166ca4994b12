#include "node/stages.h"

#include <algorithm>
#include <ranges>

#include "node/confinement.h"
#include "node/displays.h"
#include "node/energy.h"
#include "node/job.h"
#include "node/plugin_stage.h"
#include "node/site_scripts.h"

namespace sluice::node {
namespace {

bool lists(const std::vector<std::string>& names, const Stage& stage) {
  return std::ranges::find(names, stage.name()) != names.end();
}

}  // namespace

std::vector<std::unique_ptr<Stage>> make_stages(Services& services) {
  std::vector<std::unique_ptr<Stage>> stages;
  services.confinement = std::make_shared<Confinement>(services);
  services.confinement->add_first_stages(stages);
  stages.push_back(make_plugin_stage(services));
  add_site_scripts(stages, services);
  stages.push_back(energy_stage(services));
  stages.push_back(display_stage(services));
  services.confinement->add_last_stage(stages);
  return stages;
}

void Staging::recover() {
  note_ = services_.journal.get<StagesNote>({job_.attempt(), NoteKind::Stages}).value_or(StagesNote{});
  for (const auto& stage : services_.stages) {
    if (lists(note_.prepared, *stage) && !lists(note_.cleaned, *stage)) stage->recover(job_);
  }
}

bool Staging::prepare() {
  if (is_cleaning_ || note_.is_prepared) return !is_cleaning_;
  note_.is_wanted = true;
  advance();
  return note_.is_prepared;
}

bool Staging::clean_up() {
  is_cleaning_ = true;
  advance();
  return is_clean_;
}

void Staging::equip(wire::StartWork& work) const {
  for (const auto& stage : services_.stages) {
    if (lists(note_.prepared, *stage)) stage->equip(job_, work);
  }
}

Stage* Staging::next_to_prepare() const {
  for (const auto& stage : services_.stages) {
    if (!lists(note_.prepared, *stage) && stage->applies_to(job_)) return stage.get();
  }
  return nullptr;
}

Stage* Staging::next_to_clean() const {
  for (const auto& stage : services_.stages | std::views::reverse) {
    if (lists(note_.cleaned, *stage)) continue;
    const bool has_failed = note_.unprepared && note_.unprepared->stage == stage->name();
    if (has_failed || lists(note_.prepared, *stage) || stage->applies_to(job_)) return stage.get();
  }
  return nullptr;
}

void Staging::advance() {
  if (is_busy_ || is_advancing_) return;
  is_advancing_ = true;
  while (!is_busy_ && !is_clean_) {
    // What an earlier daemon left running must end first.
    const auto left = std::ranges::find(services_.stages, note_.preparing, &Stage::name);
    const bool cleans = is_cleaning_ && left == services_.stages.end();
    if (!cleans && (note_.is_prepared || note_.unprepared)) break;
    Stage* stage = cleans ? next_to_clean() : left != services_.stages.end() ? left->get() : next_to_prepare();
    if (stage == nullptr) {
      (cleans ? is_clean_ : note_.is_prepared) = true;
      break;
    }
    is_busy_ = true;
    if (!cleans) note_.preparing = stage->name();
    const auto done = std::bind_front(&Staging::conclude, this, std::cref(*stage), cleans);
    cleans ? stage->clean_up(job_, done) : stage->prepare(job_, done);
  }
  is_advancing_ = false;
  save();
}

void Staging::conclude(const Stage& stage, bool was_cleaning, std::optional<StageFailure> failure) {
  is_busy_ = false;
  note_.preparing.clear();
  if (failure) {
    failure->stage = stage.name();
    if (!failure->drain_reason.empty()) services_.care.hold(failure->stage, failure->stage, failure->drain_reason);
  }
  if (was_cleaning) {
    note_.cleaned.emplace_back(stage.name());
    if (failure) note_.unclean.push_back(std::move(*failure));
  } else if (failure) {
    note_.unprepared = std::move(failure);
    if (is_advancing_) notice_ = services_.loop.after(0, on_progress_);
  } else {
    note_.prepared.emplace_back(stage.name());
  }
  if (is_advancing_) return;
  advance();
  on_progress_();
}

// A site without stages writes nothing, and neither does a clean-up that is over: the final report says so.
void Staging::save() const {
  if (is_clean_ || (!is_busy_ && note_.prepared.empty() && !note_.unprepared)) return;
  services_.journal.put({job_.attempt(), NoteKind::Stages}, note_);
}

}  // namespace sluice::node
