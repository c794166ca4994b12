#include "cli/query/data_output.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "base/process.h"
#include "cli/command.h"

namespace sluice::cli {
namespace {

Result<render::Syntax> read_syntax(bool yaml) {
  const char* variable = yaml ? "SLURM_YAML" : "SLURM_JSON";
  const auto style = trim(environment_value(variable).value_or(""));
  if (iequals(style, "compact")) return render::Syntax::CompactJson;
  if (style.empty() || iequals(style, "pretty")) return yaml ? render::Syntax::Yaml : render::Syntax::PrettyJson;
  return fail(format("{}={} is neither compact nor pretty", variable, printable(style)));
}

}  // namespace

render::Reply DataOutput::reply() const {
  return {syntax, version, meta, [](std::string_view piece) -> Result<> {
            print(piece);
            if (output_has_failed()) return fail("the output cannot be written");
            return {};
          }};
}

Result<std::optional<DataOutput>> read_data_output(const Arguments& arguments) {
  const bool yaml = arguments.prefers("yaml", "json");
  if (!yaml && !arguments.has("json")) return std::nullopt;
  auto syntax = read_syntax(yaml);
  SLUICE_TRY(syntax);
  auto version = render::parse_api_version(arguments.value(yaml ? "yaml" : "json"));
  SLUICE_TRY(version);
  const auto* user = ::getpwuid(::geteuid());
  const auto* group = ::getgrgid(::getegid());
  return DataOutput{*syntax,
                    *version,
                    {.user = user == nullptr ? "" : user->pw_name,
                     .group = group == nullptr ? "" : group->gr_name,
                     .command = arguments.command_line}};
}

Result<std::optional<DataOutput>> read_data_output(wire::Client& client, const Arguments& arguments) {
  auto output = read_data_output(arguments);
  if (!output || !*output) return output;
  auto pong = client.ask<wire::Pong>(wire::Ping{});
  SLUICE_TRY(pong);
  (*output)->meta.cluster = std::move(pong->cluster_name);
  return output;
}

}  // namespace sluice::cli
