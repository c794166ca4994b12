#include "api/routes.h"

namespace sluice::api {

const std::vector<const Route*>& all_routes() {
  static const auto all = [] {
    const std::vector<std::span<const Route>> tables = {
        listing_routes(),         openapi_routes(),         sign_in_routes(),       submission_routes(),
        job_change_routes(),      cluster_change_routes(),  event_routes(),         metrics_routes(),
        dashboard_page_routes(),  dashboard_queue_routes(), dashboard_job_routes(), dashboard_node_routes(),
        dashboard_chart_routes(), history_routes(),         record_routes(),        addition_routes(),
        health_routes(),
    };
    std::vector<const Route*> routes;
    for (const auto table : tables) {
      for (const auto& route : table) routes.push_back(&route);
    }
    return routes;
  }();
  return all;
}

}  // namespace sluice::api
