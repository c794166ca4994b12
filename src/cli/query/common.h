// The steps that the commands which list and select jobs have in common.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client.h"
#include "cli/command.h"
#include "cli/query/arguments.h"
#include "model/job_states.h"
#include "render/job_row.h"
#include "render/layout.h"
#include "render/sort.h"

namespace sluice::cli {

// Makes the one cluster that `wanted` (the value of -M) names the working cluster and the client's. Returns its name.
Result<std::string> confirm_cluster(Client& client, std::string_view wanted);
// The same for a command's -M, unless there is a working cluster already. Without either it asks nothing, and returns
// "", unless the name is `needed` anyway.
Result<std::string> confirm_cluster(Client& client, const Arguments& arguments, bool needed = false);

// With the present time and SLURM_BITSTR_LEN.
render::Context make_context();

// From --format or --Format, or else `fallback`. As in Slurm, an unknown field is reported and passed over.
Result<render::Layout> read_layout(const Arguments& arguments, const render::Catalogue& fields,
                                   std::string_view fallback, bool from_environment);
render::SortOrder read_sort(std::string_view text, const render::Catalogue& fields,
                            const render::FieldInfo* configured_order = nullptr);
// What precedes the rows of squeue and sinfo: the time, the cluster's name and the header, as the options ask.
void print_heading(const Arguments& arguments, const render::Layout& layout, std::string_view cluster);
template <class Row>
void print_sorted(const std::vector<Row>& rows, const render::SortOrder& order, const render::Layout& layout) {
  std::string line;
  for (const auto position : render::SortTable(order, rows).sorted()) {
    layout.write(rows[position], line);
    print(line);
  }
}
// Once, or with --iterate until it fails.
Result<int> repeat_listing(const Arguments& arguments, const std::function<int()>& list);

// A host list, or the path of a file that has one.
Result<std::vector<std::string>> read_hosts(std::string_view list_or_path);
// The same as JobFilter::nodes wants it.
Result<std::vector<std::string>> read_node_filter(std::string_view list_or_path);

// The first of `users` that this host does not know. It asks the user directory, so it is for empty answers only.
std::optional<std::string> unknown_user(const std::vector<std::string>& users);

// Flushes the output, which may end in a prompt, and reads a line of standard input. Nothing at its end.
std::optional<std::string> read_input_line();

// "slurm_load_jobs error: ...", as Slurm's library words it. Returns 1.
int report_call(std::string_view call, const Error& error);

}  // namespace sluice::cli
