#include "mpi/node_server.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "mpi/pmi_session.h"
#include "mpi/pmix_host.h"

namespace sluice::mpi {
namespace {

class Servers final : public NodeServer {
 public:
  Servers(NodeOptions options, Poller poller)
      : options_(std::move(options)),
        poller_(std::move(poller)),
        world_(options_.layout, options_.node, [this](const Message& message) { send_to_hub(message); }),
        pmix_(poller_, options_, [this](const Message& message) { send_to_hub(message); }) {}

  Result<> listen() { return pmix_.listen(); }

  Result<TaskSetup> prepare_task(Rank rank) override {
    auto descriptor = sessions_.try_emplace(rank, poller_, world_, rank).first->second.open();
    if (!descriptor) return fail(descriptor.error());
    TaskSetup setup{.environment = {format("PMI_FD={}", descriptor->get()), format("PMI_RANK={}", rank),
                                    format("PMI_SIZE={}", world_.size()), "PMI_JOBID=" + world_.name()},
                    .descriptor = std::move(*descriptor)};
    pmix_.add_variables(rank, setup.environment);
    return setup;
  }

  int descriptor() const override { return poller_.descriptor(); }
  void serve() override { poller_.run_ready(); }
  pid_t server_process() const override { return pmix_.server_process(); }

  void receive_from_hub(std::string_view piece) override {
    const auto message = assembler_.add(piece);
    if (!message) return send_to_hub(Abort{.reason = "MPI start-up failed: " + describe(message.error())});
    if (!*message) return;
    if (const auto* fence = std::get_if<Fence>(&**message); fence != nullptr && fence->protocol == Protocol::Pmi) {
      world_.on_fence(*fence);
    } else if (const auto* reply = std::get_if<NameReply>(&**message)) {
      world_.on_name_reply(*reply);
    } else {
      pmix_.send_to_server(**message);
    }
  }

  void task_ended(Rank rank) override {
    if (const auto session = sessions_.find(rank); session != sessions_.end()) session->second.drain();
    pmix_.task_ended(rank);
    world_.task_ended(rank);
  }

 private:
  void send_to_hub(const Message& message) const { send_in_pieces(message, options_.send_to_hub); }

  NodeOptions options_;
  Poller poller_;
  Assembler assembler_;
  PmiWorld world_;
  std::map<Rank, PmiSession> sessions_;
  PmixHost pmix_;
};

}  // namespace

Result<std::unique_ptr<NodeServer>> NodeServer::create(NodeOptions options) {
  const auto& layout = options.layout;
  const auto is_node = [&](NodeId node) { return node < layout.node_names.size(); };
  if (!is_node(options.node) || !std::ranges::all_of(layout.node_of_rank, is_node)) {
    return fail(ErrorCode::Malformed, "the step's layout places a task on a node that it does not list");
  }
  auto poller = Poller::create();
  if (!poller) return fail(poller.error());
  auto servers = std::make_unique<Servers>(std::move(options), std::move(*poller));
  // A node without a loopback interface can still run every step that does not need PMIx.
  std::ignore = servers->listen();
  return servers;
}

bool is_launcher_variable(std::string_view name) {
  constexpr std::array<std::string_view, 14> kNames = {"PMI_FD",
                                                       "PMI_RANK",
                                                       "PMI_SIZE",
                                                       "PMI_JOBID",
                                                       "PMI_PORT",
                                                       "PMI_ID",
                                                       "PMIX_NAMESPACE",
                                                       "PMIX_RANK",
                                                       "PMIX_HOSTNAME",
                                                       "PMIX_VERSION",
                                                       "PMIX_GDS_MODULE",
                                                       "PMIX_BFROP_BUFFER_TYPE",
                                                       "PMIX_SECURITY_MODE",
                                                       "PMIX_ID"};
  if (!name.starts_with("PMI")) return false;
  return name.starts_with("PMIX_SERVER_URI") || name.starts_with("PMIX_DSTORE_") ||
         std::ranges::find(kNames, name) != kNames.end();
}

}  // namespace sluice::mpi
