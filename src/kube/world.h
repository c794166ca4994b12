// What the parts of the operator share. One thread uses it, in rounds.
#pragma once

#include <map>
#include <set>
#include <string>

#include "kube/attempts.h"
#include "kube/census.h"
#include "kube/manifests.h"

namespace sluice::kube {

struct World {
  World(Api& api, ControllerLink& link, const std::string& cluster);

  // Takes in what the watches have brought. Whether that, or the controller, has any news for a round.
  bool catch_up();
  void wake_at(Milliseconds time) { wake_time = std::min(wake_time, time); }
  // An attempt that may be put off to the next round. Rounds are short, so that a job's pod never waits long.
  bool write(const std::string& subject, const std::function<Result<>()>& work);

  Api& api;
  ControllerLink& link;
  wire::Client controller;
  Bell bell;
  Mirror<Resource> clusters;
  Mirror<Resource> sets;
  Mirror<Resource> checks;
  Mirror<Pod> pods;
  Mirror<Host> hosts;
  std::map<const Kind*, Mirror<Resource>> owned;
  Census census;
  Attempts attempt;

  // Of this round.
  bool is_filled = false;  // Every kind has been listed.
  Blueprint blueprint;
  bool knows_nodes = false;
  bool is_new = true;  // The operator has hardly had time to dial the controller.
  Milliseconds wake_time = 0;
  int writes_left = 0;
};

}  // namespace sluice::kube
