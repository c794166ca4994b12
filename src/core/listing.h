// Answers to questions about the queue and the nodes.
#pragma once

#include "core/privacy.h"
#include "core/queue_cursor.h"
#include "core/state.h"
#include "model/queries.h"

namespace sluice::core {

// A submit line can hold a script (--wrap) or variables (--export), which only the owner and administrators may read.
JobPtr as_seen_by(const Actor& actor, const JobPtr& job);
void hide_secrets(const Actor& actor, const JobRecord& job, StepRecord& step);
void cut_secrets(std::string& submit_line);
// False if no text in an encoded record can have any.
bool holds_secrets(std::string_view bytes);

JobView view_of(State& state, const JobPtr& record);
NodeView view_of(State& state, NodeIndex index);
bool is_completing(State& state, const Node& node);

// Keeps a page of an answer quick to make and far below the limit of a message.
class PageRoom {
 public:
  bool remains() const;
  void take(const JobRecord& job, std::size_t steps);

 private:
  std::size_t jobs_ = 0;
  std::size_t bulk_ = 0;
};

// squeue's question, answered a page at a time.
class Listing {
 public:
  Listing(State& state, const Actor& actor, JobFilter filter, bool with_hidden, bool with_steps);

  void start_after(JobKey key) { cursor_.start_after(key); }
  // Adds one slice. Returns whether there are more.
  bool next_page(State& state, std::vector<JobView>& jobs, std::vector<StepRecord>& steps);

  bool with_factors = false;
  bool with_factors_by_partition = false;  // Only of jobs that name several.

 private:
  bool is_hidden(const JobRecord& job) const;

  JobFilter filter_;
  Actor actor_;
  Sight sight_;
  bool with_steps_;
  std::set<std::string, std::less<>> hidden_partitions_;
  QueueCursor cursor_;
  std::vector<std::string> names_;  // The filter's, since squeue takes them in any letter case and scancel does not.
  bool more_ = true;
  std::vector<JobHandle> slice_;
  std::size_t next_ = 0;
};

// Of the job, array or tasks; those that have left the queue count as finished.
bool has_unfinished(State& state, const JobRef& ref);
std::uint64_t unfinished_tasks(State& state, const JobRef& ref);

}  // namespace sluice::core
