// Where daemons put their socket, and so where commands look for it.
#pragma once

#include <string>
#include <string_view>

namespace sluice::wire {

constexpr std::string_view kSocketName = "sluice.sock";
constexpr std::string_view kSystemSocketFolder = "/run/sluice";

// $XDG_STATE_HOME/sluice, else ~/.local/state/sluice. Empty if neither variable is set.
std::string own_cluster_folder();

}  // namespace sluice::wire
