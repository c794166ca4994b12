#include "base/random.h"

#include <unistd.h>

#include <cstdlib>

namespace sluice {

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (::getentropy(bytes.data(), count) != 0) std::abort();
  return bytes;
}

}  // namespace sluice
