#pragma once

#include <sys/resource.h>

#include <string_view>

namespace sluice {

struct NamedLimit {
  std::string_view name;
  int resource;
};

// Those that a job may inherit, as --propagate names them.
constexpr NamedLimit kPropagatedLimits[] = {
    {"AS", RLIMIT_AS},       {"CORE", RLIMIT_CORE},       {"CPU", RLIMIT_CPU},       {"DATA", RLIMIT_DATA},
    {"FSIZE", RLIMIT_FSIZE}, {"MEMLOCK", RLIMIT_MEMLOCK}, {"NOFILE", RLIMIT_NOFILE}, {"NPROC", RLIMIT_NPROC},
    {"RSS", RLIMIT_RSS},     {"STACK", RLIMIT_STACK},
};

}  // namespace sluice
