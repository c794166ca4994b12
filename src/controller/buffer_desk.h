// Runs burst_buffer.lua: for submissions, for the steps that the core orders, and for scontrol.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>

#include "controller/script_pool.h"
#include "controller/service.h"
#include "core/buffers.h"
#include "model/plugin_settings.h"

namespace sluice::controller {

class BufferDesk {
 public:
  using Then = std::function<void(Result<>)>;

  explicit BufferDesk(Service& service) : service_(service) {}

  // Moves the script's directives into the specs, and has them checked.
  void screen(const core::Actor& user, const std::shared_ptr<Submit>& request, const Then& then);
  // Each starts once the change that it came with is durable.
  void take(const std::vector<std::shared_ptr<const core::BufferOrder>>& orders);
  // Calls back once the core has the pools as they were at most a moment ago, or the script has failed.
  void learn_pools(Then then);
  void ask_status(const Owner& caller, std::vector<std::string> words, ScriptPool::OnAnswer then);

 private:
  // One step's functions, in turn.
  struct Run {
    std::shared_ptr<const core::BufferOrder> order;
    std::string script;
    std::size_t next = 0;
    Milliseconds deadline = 0;  // Of staging, with its tests.
    core::BufferOutcome outcome;
    ScriptPool::Ticket ticket = 0;
    net::Handle timer;
  };

  // Null if the site no longer has burst buffers.
  const BufferSettings* settings();
  ScriptPool& pool(core::BufferStep step);
  void process(const Owner& owner, const std::shared_ptr<Submit>& request, std::size_t first, Then then);
  void offer_pools(std::vector<BufferPool> pools);
  void insist_on_pools();
  void start(const std::shared_ptr<const core::BufferOrder>& order);
  void call_next(JobKey job);
  void on_answer(JobKey job, wire::ScriptAnswer answer);
  void finish(JobKey job, std::string_view failure);

  Service& service_;
  std::shared_ptr<const PluginSettings> settings_;
  // By step, so that long copies never delay a teardown. That of ListPools takes all quick calls.
  std::map<core::BufferStep, ScriptPool> pools_;
  std::map<JobKey, Run> runs_;
  std::vector<Then> awaiting_pools_;
  std::optional<Milliseconds> pools_time_;
  net::Handle offer_timer_;
  net::Handle retry_timer_;
};

BufferDesk& buffer_desk(Service& service);

}  // namespace sluice::controller
