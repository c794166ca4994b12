// sacctmgr's words may be cut short. "Fa/irshare Sh/ares" lists a word's spellings; the slash marks the shortest.
#pragma once

#include <string>
#include <string_view>

namespace sluice::accounting {

bool spells(std::string_view spellings, std::string_view word);
// The first spelling, whole.
std::string full_name(std::string_view spellings);

}  // namespace sluice::accounting
