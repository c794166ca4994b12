// The event stream, as it travels. A reader asks again and again, so the controller keeps nothing for a slow one.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sluice::wire {

struct NoticeQuery {};
struct Notices {};

}  // namespace sluice::wire
