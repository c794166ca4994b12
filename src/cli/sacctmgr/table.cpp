#include "cli/sacctmgr/table.h"

#include <algorithm>
#include <cstdlib>

#include "render/layout.h"

namespace sluice::cli::sacctmgr {

Result<> Table::choose(const Shell& shell, std::string_view format, const std::vector<const Heading*>& headings) {
  std::vector<render::Report::Column> columns;
  for (const auto item : split(format)) {
    const auto [name, width_text] = split_once(trim(item), '%');
    const auto found = std::ranges::find_if(headings, [&](const Heading* heading) {
      return accounting::spells(heading->spellings, name) || iequals(heading->header, name);
    });
    if (found == headings.end()) return fail(sluice::format("Unknown field '{}'", printable(name)));
    const auto width = width_text ? parse_number<int>(*width_text) : (*found)->width;
    if (!width) return fail(sluice::format("Invalid width in '{}'", printable(item)));
    constexpr int kWidest = render::kMaxColumnWidth;
    chosen_.push_back(found - headings.begin());
    columns.push_back(
        {&fields_.emplace_back(render::FieldInfo{.header = (*found)->header}), std::clamp(*width, -kWidest, kWidest)});
  }
  if (columns.empty()) return fail("The format names no field");
  report_ = render::Report(std::move(columns), shell.style);
  with_header_ = shell.with_header;
  return {};
}

void Table::print_header() const {
  if (with_header_) print(report_.header());
}

void Table::print_row(const std::vector<std::string>& texts) {
  report_.write_texts(texts, line_);
  print(line_);
}

}  // namespace sluice::cli::sacctmgr
