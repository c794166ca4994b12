// What sdiag and the metrics call each kind of request.
#pragma once

#include <cstdint>
#include <string>

namespace sluice::controller {

struct RequestName {
  std::uint32_t id = 0;
  std::string name;
};

std::size_t request_kinds();
// Slurm's name and number where it has such a request. `kind` is the position in wire::Request::body.
RequestName name_of_request(std::size_t kind);

}  // namespace sluice::controller
