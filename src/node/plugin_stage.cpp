#include "node/plugin_stage.h"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/own_program.h"
#include "log/log.h"
#include "model/hook_environment.h"
#include "node/job.h"
#include "node/site_scripts.h"
#include "wire/published_plugins.h"

namespace sluice::node {
namespace {

class PluginStage final : public Stage {
 public:
  explicit PluginStage(Services& services) : services_(services) {
    services.places.set_on_plugin_fault(
        [&services](const std::string& why) { services.care.hold("spank", "spank", why); });
  }

  std::string_view name() const override { return "spank"; }
  bool applies_to(const Job& /*job*/) const override { return has_stack_; }

  void configure(const wire::Welcome& welcome) override {
    const auto plugins = plugins_of_host(services_.options, welcome);
    if (const auto done = wire::publish_plugins(services_.options.socket_path, plugins ? &*plugins : nullptr); !done) {
      log::error("commands will miss the site's plugins: {}", describe(done.error()));
    }
    has_stack_ = plugins && plugins->plugstack && !services_.options.is_login;
    timeout_ = plugins ? plugins->hook_timeout : timeout_;
    if (has_stack_ && resident_ == 0) start_resident();
  }

  void prepare(const Job& job, const Done& done) override {
    if (!starting_) return run(job, "prolog", done);
    waiting_.emplace_back([this, &job, done] { run(job, "prolog", done); });
  }
  void clean_up(const Job& job, const Done& done) override { run(job, "epilog", done); }

 private:
  std::vector<std::string> command(std::string_view context) const {
    return {services_.options.supervisor_path, std::string(wire::kPluginTool), std::string(context),
            services_.options.socket_path};
  }

  void start_resident() {
    auto ends = open_socket_pair();
    const auto pid = ends ? start_helper(command("slurmd"), {}, std::array{(*ends)[1].get(), -1, STDERR_FILENO})
                          : fail(ends.error());
    if (!pid) return log::error("cannot load SPANK plugins: {}", describe(pid.error()));
    resident_ = *pid;
    socket_ = std::move((*ends)[0]);
    starting_ = true;
    watch_ = services_.loop.when_readable(socket_.get(), [this] { hear_resident(); });
  }

  void hear_resident() {
    if (char ready = 0; ::read(socket_.get(), &ready, 1) != 1) {
      watch_.reset();
      socket_.reset();
      ::kill(resident_, SIGKILL);
      ::waitpid(std::exchange(resident_, 0), nullptr, 0);
      log::error("the process of SPANK's slurmd context has ended");
      if (starting_) services_.care.hold("spank", "spank", "a SPANK plugin failed to start; see the node's log");
    }
    starting_ = false;
    for (const auto& waiting : std::exchange(waiting_, {})) waiting();
  }

  void run(const Job& job, std::string_view context, const Done& done) {
    SiteProgram program{
        .command = command(context), .variables = script_variables(services_, job), .timeout = timeout_};
    services_.programs.run(run_name(format("spank-{}", context), job.record()), std::move(program),
                           [this, context, id = job.record().id, done](const ProgramResult& result) {
                             conclude(context, id, result, done);
                           });
  }

  // A crash costs only the job.
  void conclude(std::string_view context, JobId job, const ProgramResult& result, const Done& done) const {
    const auto lines = split(result.output, "\n");
    for (const auto line : lines) log::info("SPANK {} of job {}: {}", context, job, line);
    if (result.succeeded()) return done({});
    const auto start = lines.empty() ? std::string_view::npos : lines.back().find("spank: ");
    const auto cause = start == std::string_view::npos ? result.failure : printable(lines.back().substr(start));
    StageFailure failure{.why = format("SPANK {} on {}: {}", context, services_.options.name, cause)};
    if (result.code == wire::kPluginNodeFault || result.timed_out) {
      failure.drain_reason = format("{} error: {}", context == "prolog" ? "Prolog" : "Epilog", cause);
      failure.then = StageFailure::Then::RequeueHeld;
    }
    done(std::move(failure));
  }

  Services& services_;
  bool has_stack_ = false;
  Seconds timeout_ = 60;
  pid_t resident_ = 0;
  bool starting_ = false;
  UniqueFd socket_;
  net::Handle watch_;
  std::vector<net::Callback> waiting_;
};

}  // namespace

std::unique_ptr<Stage> make_plugin_stage(Services& services) { return std::make_unique<PluginStage>(services); }

std::optional<HostPlugins> plugins_of_host(const Options& options, const wire::Welcome& welcome) {
  if (!welcome.plugins) return std::nullopt;
  HostPlugins plugins = **welcome.plugins;
  if (!options.definition) return plugins;
  // On a joined host, the controller's paths may be anyone's to make.
  plugins.cli_filter.path.clear();
  if (plugins.plugstack) plugins.plugstack->path.clear();
  return plugins;
}

}  // namespace sluice::node
