#pragma once

#include <memory>

namespace sluice::net {

// A pointer for the user of `object`. Dropping its last copy calls close(), and the object may then live on for as
// long as it has work to finish.
template <class Face, class Object>
std::shared_ptr<Face> closing_pointer(std::shared_ptr<Object> object) {
  Face* face = object.get();
  return std::shared_ptr<Face>(face, [object = std::move(object)](Face* /*face*/) mutable {
    object->close();
    object.reset();
  });
}

}  // namespace sluice::net
