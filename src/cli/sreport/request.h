// What one of sreport's reports was asked for, and the modes that hold for all of them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "cli/query/conversation.h"
#include "render/report.h"

namespace sluice::cli::sreport {

struct TimeFormat {
  std::string_view name;
  Seconds unit = 0;  // 0: only the percentage.
  bool with_percentage = false;
  std::string_view title;
};
const TimeFormat* find_time_format(std::string_view word);

struct Sheet;

struct Shell {
  std::vector<Client> clients;  // Those whose usage the present report adds up.
  std::string sum_name;         // In the place of a cluster's, if they are a federation.
  std::shared_ptr<Sheet> sheet;
  const Arguments* arguments = nullptr;
  render::ReportStyle style;
  const TimeFormat* time_format = find_time_format("Minutes");
  bool with_header = true;
  bool done = false;
  std::vector<std::string> clusters;
  bool names_tres = false;
  std::vector<Tres> tres{{TresType::Cpu}};  // Empty: all.
};

struct Request {
  UsageQuery query;
  std::vector<std::string> clusters;
  std::vector<std::string> accounts;
  std::vector<std::string> names;  // Of reservations.
  std::string format;
  std::uint32_t top_count = 10;
  bool tree = false;
  bool by_user_alone = false;
  bool flat = false;
  bool accounts_are_parents = false;
  bool each_size = false;
};

// `options` names those that the report takes beyond the common ones. Words without a key are values of the first.
Result<Request> read_request(const Shell& shell, Words words, std::string_view options);
// Without any usage, if the request names only clusters that are not known.
Result<UsagePage> fetch(Shell& shell, const Request& request, UsageQuery::Subject subject);

}  // namespace sluice::cli::sreport
