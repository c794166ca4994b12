#include "cli/query/common.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <ctime>

#include "base/file.h"
#include "base/hostlist.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/query/clusters.h"
#include "model/limits.h"

namespace sluice::cli {
namespace {

std::string time_stamp() {
  const std::time_t now = wall_clock();
  std::tm local{};
  char text[64];
  return {text, std::strftime(text, sizeof text, "%a %b %d %T %Y\n", ::localtime_r(&now, &local))};
}

}  // namespace

Result<std::string> confirm_cluster(Client& client, std::string_view wanted) {
  const auto list = list_clusters();
  auto named = list ? clusters_named(*list, wanted) : fail(list.error());
  if (!named) return fail(named.error());
  if (named->size() > 1) return fail("Only one cluster can be used at a time");
  client = client_for(named->front());
  working_cluster() = named->front().relation == wire::Relation::Self ? "" : named->front().name;
  return std::move(named->front().name);
}

Result<std::string> confirm_cluster(Client& client, const Arguments& arguments, bool needed) {
  if (!working_cluster().empty()) return working_cluster();
  return needed || arguments.has("clusters") ? confirm_cluster(client, arguments.value("clusters")) : std::string();
}

render::Context make_context() {
  return {.now = wall_clock(),
          .max_task_list = parse_number<std::size_t>(environment_value("SLURM_BITSTR_LEN").value_or("")).value_or(0)};
}

Result<render::Layout> read_layout(const Arguments& arguments, const render::Catalogue& fields,
                                   std::string_view fallback, bool from_environment) {
  if (arguments.typed("format") && arguments.typed("Format")) {
    return fail("-O (--Format) is incompatible with -o (--format)");
  }
  const auto counts = [&](auto flag) { return from_environment ? arguments.has(flag) : arguments.typed(flag); };
  const bool by_names = arguments.typed("Format") || (counts("Format") && !counts("format"));
  auto layout = by_names
                    ? render::Layout::from_names(arguments.value("Format"), fields)
                    : render::Layout::from_letters(counts("format") ? arguments.value("format") : fallback, fields);
  for (const auto& name : layout.unknown) print_error(format("Invalid job format specification: {}", printable(name)));
  return layout;
}

render::SortOrder read_sort(std::string_view text, const render::Catalogue& fields,
                            const render::FieldInfo* configured_order) {
  auto order = render::SortOrder::parse(text, fields, configured_order);
  for (const auto& key : order.unknown) print_error(format("Invalid sort specification: {}", printable(key)));
  return order;
}

void print_heading(const Arguments& arguments, const render::Layout& layout, std::string_view cluster) {
  if (arguments.has("noheader")) return;
  if (arguments.has("long") || arguments.has("iterate") || arguments.has("verbose")) print(time_stamp());
  if (arguments.has("clusters")) print(format("CLUSTER: {}\n", cluster));
  print(layout.header());
}

Result<int> repeat_listing(const Arguments& arguments, const std::function<int()>& list) {
  if (!arguments.has("iterate")) return list();
  const auto pause = parse_number<unsigned>(arguments.value("iterate")).value_or(0);
  if (pause == 0) return fail(format("--iterate={} is not a number of seconds", printable(arguments.value("iterate"))));
  while (true) {
    if (const int status = list(); status != 0) return status;
    flush_output();
    // Unlike print(), this tells when the reader has gone.
    SLUICE_TRY(write_all(STDOUT_FILENO, "\n"));
    ::sleep(pause);
  }
}

Result<std::vector<std::string>> read_hosts(std::string_view list_or_path) {
  if (!list_or_path.contains('/')) return expand_hostlist(list_or_path);
  const auto text = read_file(std::string(list_or_path));
  if (!text) return fail(text.error());
  std::vector<std::string> lists;
  for (const auto line : split(*text, "\n")) {
    for (const auto list : split(split_once(line, '#').before, " \t\r")) lists.emplace_back(list);
  }
  return expand_hostlist(join(lists));
}

Result<std::vector<std::string>> read_node_filter(std::string_view list_or_path) {
  auto names = read_hosts(list_or_path);
  if (names && names->empty()) return fail("the list of nodes is empty");
  if (names) std::ranges::sort(*names);
  return names;
}

std::optional<std::string> unknown_user(const std::vector<std::string>& users) {
  for (const auto& user : users) {
    if (!parse_number<UserId>(user) && ::getpwnam(user.c_str()) == nullptr) return printable(user);
  }
  return std::nullopt;
}

std::optional<std::string> read_input_line() {
  flush_output();
  std::string line;
  for (int byte = 0; (byte = std::getchar()) != EOF;) {
    if (byte == '\n') return line;
    // One byte too many is kept, so that the reader can tell.
    if (line.size() <= kMaxListBytes) line += static_cast<char>(byte);
  }
  return line.empty() ? std::nullopt : std::optional(line);
}

int report_call(std::string_view call, const Error& error) {
  print_stderr(format("{} error: {}", call, describe(error)));
  return 1;
}

}  // namespace sluice::cli
