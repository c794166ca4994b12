// Features that this release lacks and that keys of several tables belong to.
#pragma once

#include "config/key.h"

namespace sluice::config {

constexpr Use kDefaultBinding = unenforced("default binding for single nodes or partitions");

// For a key that only adjusts a feature which another key turns on.
constexpr Use adjusts(Use feature) { return inert(feature.about); }

constexpr Syntax kCpuBind = flags("none socket|sockets ldom|ldoms core|cores thread|threads verbose neutral: off");

}  // namespace sluice::config
