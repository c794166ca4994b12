// Locks on single bytes of a file, which name a living process and so can never name another that has its id now. A
// process loses them when it closes any descriptor of the file.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/error.h"

namespace sluice {

Result<> lock_byte(int file, off_t byte);
// 0 if there is none.
pid_t byte_owner(const std::string& path, off_t byte);
// Says whether there was one.
bool signal_byte_owner(const std::string& path, off_t byte, int number);

}  // namespace sluice
