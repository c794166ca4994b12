// One run of a site's program, in a session of its own. It is over when the program has exited, whatever that leaves
// behind. Daemons use net/program_runner.h, which neither blocks nor forks them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/ids.h"
#include "base/poller.h"

namespace sluice {

// A program that writes more than this is killed.
constexpr std::uint64_t kProgramFloodBytes = 16 << 20;

// Encoded by position: add at the end.
struct SiteProgram {
  std::vector<std::string> command;    // A path, then its arguments.
  std::vector<std::string> variables;  // NAME=value: its whole environment.
  Seconds timeout = 60;                // Then its process group is killed.
  std::optional<UserId> user;          // With that user's groups. Unset: the caller.
  // In the place of `command`. The matches of each run in turn, in reverse order of name, until one fails.
  std::vector<std::string> patterns;
  std::string input;  // Its standard input; or if `input_variable` is set, a file whose path that has.
  std::string input_variable;
  std::uint32_t kept_bytes = 4096;   // Of the start of its output and errors.
  bool shares_context = false;       // It keeps the caller's working folder, umask and standard error.
  bool only_appends = false;         // Nothing is run: `input` is appended to the file that `command` names.
  std::vector<std::string> cgroups;  // Files to which it writes its process id first.
};

struct ProgramResult {
  // Empty if all went well. Else "PATH exited with status 3", "PATH timed out after 60 s" and the like.
  std::string failure;
  std::uint32_t code = 0;  // Not 0 only if it exited by itself.
  bool timed_out = false;
  std::string output;

  bool succeeded() const { return failure.empty(); }
  // The failure, and the last line of output that was kept.
  std::string explanation() const;
};

class SiteProcess {
 public:
  explicit SiteProcess(SiteProgram program);
  SiteProcess(const SiteProcess&) = delete;
  SiteProcess& operator=(const SiteProcess&) = delete;
  ~SiteProcess();

  // Before each wait, until it gives the result.
  std::optional<ProgramResult> tend(Poller& poller);

 private:
  void start_next();
  void read_output();
  void check();
  void conclude(int status);
  void kill_for(std::string_view cause);

  SiteProgram program_;
  std::vector<std::string> paths_;  // The next is last.
  std::string path_;
  pid_t pid_ = 0;
  UniqueFd handle_;
  UniqueFd output_;
  UniqueFd setup_errors_;
  std::uint64_t output_bytes_ = 0;
  Milliseconds deadline_ = 0;
  ProgramResult result_;
};

// Blocks.
ProgramResult run_site_program(SiteProgram program);

}  // namespace sluice
