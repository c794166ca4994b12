#include "render/json_reply.h"

#include "base/text.h"
#include "base/version.h"
#include "render/json_text.h"

namespace sluice::render {

Result<JsonVersion> parse_json_version(std::string_view text) {
  if (text.empty() || text == "latest") return kNewestJson;
  std::vector<std::string> known;
  for (auto version = kOldestJson; version <= kNewestJson; ++version) {
    if (text == known.emplace_back(format("v0.0.{}", version))) return version;
  }
  return fail(format("data_parser '{}' is not supported; there are {}", printable(text), join(known, ", ")));
}

std::string json_number(std::optional<std::uint64_t> number) {
  return format(R"({{"set":{},"infinite":false,"number":{}}})", number.has_value(), number.value_or(0));
}

std::string json_infinite() { return R"({"set":false,"infinite":true,"number":0})"; }

std::string json_list(std::span<const std::string> values) { return format("[{}]", join(values)); }

std::string json_strings(std::vector<std::string> texts) {
  for (auto& text : texts) text = json_string(text);
  return json_list(texts);
}

std::string json_closing_members(const JsonOrigin& origin) {
  const auto release = split(kSlurmLevel, ".");
  return format(
      R"("meta":{{"plugin":{{"type":"","name":"","data_parser":"data_parser/v0.0.{}","accounting_storage":""}},)"
      R"("client":{{"source":"","user":{},"group":{}}},"command":{},)"
      R"("slurm":{{"version":{{"major":"{}","micro":"{}","minor":"{}"}},"release":"{}","cluster":{}}}}},)"
      R"("errors":[],"warnings":[])",
      origin.version, json_string(origin.user), json_string(origin.group), json_strings(origin.command), release[0],
      release[2], release[1], kSlurmLevel, json_string(origin.cluster));
}

}  // namespace sluice::render
