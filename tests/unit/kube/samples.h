#pragma once

#include "kube/blueprint.h"

namespace sluice::kube {

inline Resource resource(std::string_view name, const Json& spec) {
  return Resource(shape(R"({"metadata": {"name": $1, "uid": "u"}, "spec": $2})", {name, spec}));
}

inline Blueprint cluster_with(std::string_view spec) {
  return {.cluster = resource("demo", shape(R"({"image": "i"})").with(*Json::parse(spec))), .addresses = {"10.0.0.1"}};
}

}  // namespace sluice::kube
