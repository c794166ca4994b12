#include "config/health_file.h"

namespace sluice::config {
namespace {

constexpr ShippedCheck kShipped[] = {
// CMakeLists.txt makes it from checks/.
#include <shipped_checks.inc>
};

}  // namespace

std::span<const ShippedCheck> shipped_checks() { return kShipped; }

}  // namespace sluice::config
