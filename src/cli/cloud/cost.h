#pragma once

namespace sluice::cli {

// sluice cloud cost, which selects jobs as sacct does.
int run_cloud_cost(int argc, char** argv);

}  // namespace sluice::cli
