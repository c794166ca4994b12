// What sacctmgr's commands share. To add one, declare it here and give it a row in sacctmgr.cpp.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/client.h"
#include "cli/query/conversation.h"
#include "cli/query/data_output.h"
#include "documents/account_listing.h"
#include "render/report.h"

namespace sluice::cli::sacctmgr {

struct Shell {
  Client client;
  render::ReportStyle style;
  bool with_header = true;
  bool with_associations = false;
  bool immediate = false;
  bool quiet = false;
  bool read_only = false;
  bool done = false;
  std::optional<DataOutput> data;  // With --json or --yaml.

  // A line of standard output, unless it is quiet.
  void say(std::string_view line) const;
  // Asks "Would you like to commit changes?", unless it is immediate. It fails if there is nobody to answer.
  Result<bool> confirm() const;
};

// Gets the words after its own. Returns the exit status; a failure is printed, and is status 1.
using Handler = Result<int>(Shell& shell, Words words);

// In show.cpp.
Handler show_accounts, show_associations, show_clusters, show_qos, show_resources, show_users, show_wckeys;
// In show_others.cpp.
Handler show_configuration, show_federations, show_problems, show_runaway_jobs, show_statistics, show_transactions,
    show_tres;
// In events.cpp.
Handler show_events, show_instances, show_reservations;
// In changes.cpp.
Result<int> change(Shell& shell, AccountChange::Verb verb, Entity entity, Words words);
Handler dump, load;
// In history.cpp.
Handler modify_jobs, archive;

// A command's words, sorted by what they are.
struct Specification {
  std::vector<Term> where;
  std::vector<Term> set;
  std::vector<std::string> bare;  // Names and flags.
  std::string format;

  // `sets` says what terms are before any "where" or "set".
  static Specification read(Words words, bool sets = false);
  // These take out what they find. Spellings are as in accounting/spelling.h.
  bool take_flag(std::string_view spellings);
  std::vector<std::string> take_list(std::string_view spellings);
  std::vector<std::string> take_names();
  Result<Instant> take_time(std::string_view spellings);  // 0 if it is absent.
  AccountSelection take_selection(Entity entity);
  // Fails if a word is left.
  Result<> finish() const;
};

using documents::Fetched;
inline Result<Fetched> fetch(Shell& shell, const ListAccounts& request) {
  return documents::fetch_accounts(shell.client, request);
}

}  // namespace sluice::cli::sacctmgr
