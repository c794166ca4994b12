// Runs a site's programs for a daemon. A small process, the keeper, starts them and holds them to their time-outs. It
// outlives the daemon, so the next one can wait for a program that has begun, and need not run it again.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/site_program.h"
#include "net/connection.h"

namespace sluice::net {

class ProgramRunner {
 public:
  using OnEnd = std::function<void(const ProgramResult&)>;

  // `folder` is made when it is first needed.
  ProgramRunner(Loop& loop, std::string keeper_program, std::string folder)
      : loop_(loop), keeper_program_(std::move(keeper_program)), folder_(std::move(folder)) {}

  // Calls back from the loop. `name` is empty, or stands for this run for all time: if it has begun, under this daemon
  // or the last, only its result is waited for.
  void run(std::string name, SiteProgram program, OnEnd on_end);

 private:
  struct Run {
    OnEnd on_end;
    std::optional<SiteProgram> unstarted;  // While an earlier keeper may have it.
  };

  void start(const std::string& name, SiteProgram program);
  Result<> start_keeper();
  void end(const std::string& name, const ProgramResult& result);
  void dismiss_keeper();
  void reap_keepers();
  // Returns whether an earlier keeper has yet to say what it runs.
  bool read_earlier_keepers();
  void settle_inherited();

  Loop& loop_;
  std::string keeper_program_;
  std::string folder_;
  std::map<std::string, Run> runs_;
  std::uint64_t unnamed_ = 0;

  ConnectionPtr keeper_;
  pid_t keeper_pid_ = 0;
  std::string keeper_file_;
  Handle idle_timer_;
  std::vector<pid_t> dismissed_;
  Handle reap_timer_;

  std::optional<std::vector<std::string>> earlier_files_;
  Milliseconds first_sought_ = 0;
  std::map<std::string, std::optional<ProgramResult>> inherited_;  // Unset: it still runs.
  Handle settle_timer_;
};

}  // namespace sluice::net
