#include "documents/listing.h"

#include <algorithm>
#include <charconv>

#include "base/hex.h"
#include "base/text.h"

namespace sluice::documents {

std::string seal_cursor(std::string_view position) { return to_hex(position); }

Result<std::string> open_cursor(std::string_view cursor) {
  auto position = from_hex(cursor);
  if (!position) return bad_cursor();
  return std::move(*position);
}

std::unexpected<Error> bad_cursor() {
  return fail(ErrorCode::InvalidRequest, "cursor is not a next_cursor that this listing gave");
}

std::vector<std::string_view> in_order(render::Names names, const std::vector<std::string_view>& words) {
  auto all = split(names.all);
  std::erase_if(all, [&](std::string_view name) { return std::ranges::find(words, name) == words.end(); });
  return all;
}

std::vector<std::string> select_types(std::string_view parameters, render::ApiVersion version) {
  auto words = split_copy(to_upper(parameters));
  for (auto& word : words) {
    if (version > 44 || !word.starts_with("CR_")) continue;
    word.erase(0, 3);
    if (word.ends_with("_MEMORY")) word.erase(word.rfind('_'));
  }
  return words;
}

}  // namespace sluice::documents
