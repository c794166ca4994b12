#include "mpi/pmi_wire.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace sluice::mpi {
namespace {

constexpr std::string_view kBlanks = " \t";

void skip_blanks(std::string_view& text) { text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size())); }

// Takes "key=" off the front.
std::optional<std::string_view> take_key(std::string_view& text) {
  const auto key = text.substr(0, text.find('='));
  const auto allowed = [](unsigned char each) { return std::isalnum(each) != 0 || each == '-' || each == '_'; };
  if (key.empty() || key.size() == text.size() || !std::ranges::all_of(key, allowed)) return std::nullopt;
  text.remove_prefix(key.size() + 1);
  return key;
}

// Free text may hold blanks, so it takes the rest of the line, unless a field that it belongs to is still to come.
bool takes_rest_of_line(const PmiCommand& before, std::string_view key) {
  if (key == "value") return before.find("key") != nullptr && before.find("kvsname") != nullptr;
  return key == "message" || key == "error_msg";
}

}  // namespace

PmiCommand& PmiCommand::add(std::string_view key, std::string_view value) {
  fields.push_back({std::string(key), std::string(value)});
  return *this;
}

PmiCommand& PmiCommand::add(std::string_view key, long long number) { return add(key, std::to_string(number)); }

const std::string* PmiCommand::find(std::string_view key) const {
  const auto found = std::ranges::find(fields, key, &Field::key);
  return found == fields.end() ? nullptr : &found->value;
}

std::string_view PmiCommand::text(std::string_view key) const {
  const auto* value = find(key);
  return value == nullptr ? std::string_view() : *value;
}

std::optional<int> PmiCommand::number(std::string_view key) const { return parse_number<int>(text(key)); }

bool PmiCommand::is_true(std::string_view key) const {
  const auto value = text(key);
  return value == "TRUE" || value == "true";
}

std::optional<PmiCommand> parse_pmi1(std::string_view line) {
  constexpr std::size_t kMaxFields = 32;
  PmiCommand command;
  for (skip_blanks(line); !line.empty(); skip_blanks(line)) {
    const auto key = take_key(line);
    if (!key || command.fields.size() == kMaxFields) return std::nullopt;
    const auto value = takes_rest_of_line(command, *key) ? line : line.substr(0, line.find_first_of(kBlanks));
    command.add(*key, value);
    line.remove_prefix(value.size());
  }
  if (command.find("cmd") == nullptr) return std::nullopt;
  return command;
}

std::string write_pmi1(const PmiCommand& command) {
  std::string line;
  for (const auto& [key, value] : command.fields)
    line.append(line.empty() ? "" : " ").append(key).append("=").append(value);
  return line + "\n";
}

std::optional<std::size_t> parse_pmi2_length(std::string_view header) {
  // The specification pads on the left, and clients on the right.
  skip_blanks(header);
  const auto length = parse_number<std::size_t>(header.substr(0, header.find_last_not_of(' ') + 1));
  if (!length || *length == 0 || *length > kMaxPmiCommandBytes) return std::nullopt;
  return length;
}

std::optional<PmiCommand> parse_pmi2(std::string_view body) {
  PmiCommand command;
  while (!body.empty()) {
    const auto key = take_key(body);
    if (!key) return std::nullopt;
    std::string value;
    while (true) {
      const auto semicolon = body.find(';');
      if (semicolon == std::string_view::npos) return std::nullopt;
      value += body.substr(0, semicolon);
      body.remove_prefix(semicolon + 1);
      if (!body.starts_with(';')) break;
      value += ';';
      body.remove_prefix(1);
    }
    command.add(*key, value);
  }
  if (command.find("cmd") == nullptr) return std::nullopt;
  return command;
}

std::string write_pmi2(const PmiCommand& command) {
  std::string body;
  for (const auto& [key, value] : command.fields) {
    body += key + "=";
    for (const char each : value) body.append(each == ';' ? 2 : 1, each);
    body += ';';
  }
  auto length = std::to_string(body.size());
  length.insert(0, kPmi2LengthBytes - std::min(length.size(), kPmi2LengthBytes), ' ');
  return length + body;
}

}  // namespace sluice::mpi
