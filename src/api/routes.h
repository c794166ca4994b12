// The tables of routes, each in a file of its own.
#pragma once

#include "api/route.h"

namespace sluice::api {

std::span<const Route> listing_routes();
std::span<const Route> openapi_routes();
std::span<const Route> dashboard_page_routes();
std::span<const Route> dashboard_queue_routes();
std::span<const Route> dashboard_job_routes();
std::span<const Route> dashboard_node_routes();
std::span<const Route> dashboard_chart_routes();
std::span<const Route> sign_in_routes();
std::span<const Route> event_routes();
std::span<const Route> health_routes();
std::span<const Route> metrics_routes();
std::span<const Route> submission_routes();
std::span<const Route> job_change_routes();
std::span<const Route> cluster_change_routes();
std::span<const Route> history_routes();
std::span<const Route> record_routes();
std::span<const Route> addition_routes();

}  // namespace sluice::api
