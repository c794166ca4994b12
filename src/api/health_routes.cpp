#include "api/call.h"
#include "api/routes.h"
#include "documents/health.h"

namespace sluice::api {
namespace {

Result<> get_health(Call& call) {
  const auto listing = documents::read_health(call.controller(), {std::string(call.parameter("nodes").value_or(""))});
  SLUICE_TRY(listing);
  return call.reply().write(documents::health_reply(), *listing);
}

constexpr Parameter kHealthParameters[] = {{"nodes", "A host list. These nodes, with their histories"}};

constexpr Route kHealthRoutes[] = {
    {.method = "GET",
     .path = "/sluice/v1/health",
     .operation = "get_health",
     .summary = "The checks, and the nodes that need attention with their holds and cures",
     .handle = get_health,
     .reply = render::untyped<documents::health_reply>,
     .parameters = kHealthParameters},
};

}  // namespace

std::span<const Route> health_routes() { return kHealthRoutes; }

}  // namespace sluice::api
