#pragma once

#include <string>
#include <utility>

#include "base/error.h"

namespace sluice::api {

inline std::unexpected<Error> refuse_request(std::string why) {
  return fail(ErrorCode::InvalidRequest, std::move(why));
}

}  // namespace sluice::api
