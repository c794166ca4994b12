// A command's connection to the daemon of a job's batch node. It never blocks, and connects again when it breaks.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "cli/srun/waiting.h"
#include "wire/codec.h"
#include "wire/requests.h"
#include "wire/socket.h"
#include "wire/steps.h"

namespace sluice::cli {

struct JobAddress {
  wire::OpenJob open;
  std::string socket;                 // To try before the caller's own daemon.
  std::int64_t patience_ms = 70'000;  // With a daemon that has not answered yet.
};

class JobLink {
 public:
  struct Handlers {
    // The first message of each connection.
    std::function<wire::ToJob()> greeting;
    std::function<void(std::string_view frame)> frame;
    // The job cannot be reached, or may not be. Nothing follows.
    std::function<void(Error)> failed;
  };

  JobLink(JobAddress address, Handlers handlers);

  void watch(Poller& poller);
  // Dropped while there is no connection.
  void send(const wire::ToJob& message) { send_frame(wire::encode(message)); }
  void send_frame(std::string_view body);
  // Whether a daemon of the job has accepted the present connection.
  bool open() const { return open_; }
  // Whether no earlier connection has broken.
  bool is_first() const { return !ever_broken_; }
  // Connects again, as after a break.
  void retry(const Error& cause);

 private:
  void connect();
  void read();
  void write();
  void take_reply(std::string_view frame);
  void disconnect();
  void give_up(Error error);

  JobAddress address_;
  Handlers handlers_;
  UniqueFd fd_;
  wire::FrameBuffer incoming_;
  std::deque<std::string> outgoing_;
  std::size_t written_ = 0;  // Of the first.
  Backoff backoff_;
  bool open_ = false;
  bool ever_open_ = false;
  bool ever_broken_ = false;
  bool over_ = false;
};

// Blocks for the first answer to `question`. An Error is a failure.
Result<wire::FromJob> ask_job(JobAddress address, const wire::ToJob& question);

// Of a running step, which `step` must name.
Result<wire::StepLayout> layout_of(const JobRef& step);

// A job, or one task or component of it, with or without a step.
Result<JobRef> parse_one_job(std::string_view text);
// The job that SLURM_JOB_ID names, or nothing.
const char* enclosing_job();

}  // namespace sluice::cli
