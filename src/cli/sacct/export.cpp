#include <algorithm>

#include "cli/query/common.h"
#include "cli/sacct/listing.h"
#include "cli/sacct/options.h"
#include "cli/sacct/sources.h"
#include "render/csv_text.h"
#include "render/json_text.h"
#include "render/report.h"

namespace sluice::cli::sacct {
namespace {

constexpr OptionSyntax kOwnOptions[] = {
    {"csv", 0, "", "", "comma-separated values under a header (the default)"},
    {"format fields", 'o', "FIELDS", "", "the columns, as for sacct"},
    {"jsonl json", 0, "", "", "one JSON object to a line"},
};

constexpr std::string_view kDefaultFields =
    "JobID,JobIDRaw,JobName,User,Account,Partition,QOS,State,ExitCode,Submit,Start,End,ElapsedRaw,AllocCPUS,NNodes,"
    "NodeList,AllocTRES,TotalCPU,MaxRSS";

using Fields = std::vector<const render::FieldInfo*>;

void write_csv_header(const Fields& fields, std::string& line) {
  for (const auto* field : fields) line.append(field->first_name()) += ',';
  line.back() = '\n';
}

void write_csv(const Fields& fields, const render::AccountingRow& row, std::string& line) {
  for (const auto* field : fields) {
    render::append_csv(line, cell_of(*field, row).text());
    line += ',';
  }
  line.back() = '\n';
}

void write_json(const Fields& fields, const render::AccountingRow& row, std::string& line) {
  line += '{';
  for (const auto* field : fields) {
    auto cell = cell_of(*field, row);
    const bool is_number = cell.is_number();
    const auto text = std::move(cell).text();
    line.append("\"").append(field->first_name()).append("\":");
    line.append(text.empty() ? "null" : is_number ? text : render::json_string(text)) += ',';
  }
  line.back() = '}';
  line += '\n';
}

// Each once, since they become keys.
Result<Fields> read_fields(const Arguments& arguments) {
  const auto list = arguments.has("format") ? arguments.all_values("format") : std::string(kDefaultFields);
  const auto report = render::Report::parse(list, render::accounting_fields(), {});
  if (!report) return fail(report.error());
  Fields fields;
  for (const auto* field : report->fields()) {
    if (std::ranges::count(fields, field) == 0) fields.push_back(field);
  }
  return fields;
}

Result<int> run(const Arguments& arguments) {
  if (arguments.has("helpformat")) return print(render::list_fields(render::accounting_fields())), 0;
  const auto fields = read_fields(arguments);
  if (!fields) return fail(fields.error());
  auto selection = read_selection(arguments, documents::HistoryRequest::Reach::AllHistory);
  if (!selection) return fail(selection.error());
  selection->shows_reasons = render::find_field(*fields, "Reason") != nullptr;
  const bool as_json = arguments.prefers("jsonl", "csv");
  std::string line;
  if (!as_json && !arguments.has("noheader")) write_csv_header(*fields, line);
  return from_each_cluster(arguments, *selection, [&](Client& client, const auto& own) -> Result<int> {
    auto context = read_context(client, arguments, true);
    if (!context) return fail(context.error());
    context->max_task_list = 0;
    SLUICE_TRY(list_rows(client, own, *context, [&](const render::AccountingRow& row) {
      (as_json ? write_json : write_csv)(*fields, row, line);
      print(line);
      line.clear();
    }));
    print(std::exchange(line, {}));
    return 0;
  });
}

int run_export(int argc, char** argv) {
  return run_query_command({"sluice export [--csv | --jsonl] [OPTIONS]", options_with(kOwnOptions), nullptr, run}, argc,
                           argv);
}

const Command kCommand{"export", run_export, "write jobs' history as CSV or JSON lines"};

}  // namespace
}  // namespace sluice::cli::sacct
