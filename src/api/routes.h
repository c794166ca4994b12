// The tables of routes, each in a file of its own.
#pragma once

#include "api/route.h"

namespace sluice::api {}  // namespace sluice::api
