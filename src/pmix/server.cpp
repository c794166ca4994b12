#include "pmix/server.h"

#include <pmix_server.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "base/text.h"
#include "mpi/pmix_process.h"
#include "pmix/door.h"
#include "pmix/info_list.h"
#include "pmix/world.h"
#include "wire/socket.h"

namespace sluice::pmix {
namespace {

using mpi::Rank;

// How libpmix wants to hear of a fence's end, or of another node's data.
struct Completion {
  pmix_modex_cbfunc_t callback = nullptr;
  void* context = nullptr;

  void operator()(std::optional<std::string> data) const {
    if (!data) return callback(PMIX_ERR_NOT_FOUND, nullptr, 0, context, nullptr, nullptr);
    auto* kept = new std::string(std::move(*data));
    const auto release = [](void* text) { delete static_cast<std::string*>(text); };
    callback(PMIX_SUCCESS, kept->empty() ? nullptr : kept->data(), kept->size(), context, release, kept);
  }
};

// libpmix's callbacks carry no pointer of ours.
struct State {
  const mpi::PmixSetup* setup = nullptr;
  std::mutex sending;
  std::mutex waiting;  // Guards the rest.
  std::map<std::vector<Rank>, std::deque<Completion>> fences;
  std::map<std::uint64_t, Completion> questions;
  std::uint64_t last_question = 0;
};

State& state() {
  static State only;
  return only;
}

const mpi::Layout& layout() { return state().setup->layout; }

bool in_world(const pmix_proc_t& process) { return mpi::world_name(layout()) == process.nspace; }

// As Fence::ranks has them. Unset if one is not of this step.
std::optional<std::vector<Rank>> ranks_of(std::span<const pmix_proc_t> processes) {
  std::vector<Rank> ranks;
  bool everyone = false;
  for (const auto& process : processes) {
    const bool wildcard = process.rank == PMIX_RANK_WILDCARD;
    if (!in_world(process) || (!wildcard && process.rank >= layout().node_of_rank.size())) return std::nullopt;
    everyone = everyone || wildcard;
    ranks.push_back(process.rank);
  }
  std::ranges::sort(ranks);
  ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
  if (everyone || ranks.size() == layout().node_of_rank.size()) ranks.clear();
  return ranks;
}

template <bool Connected>
pmix_status_t on_client(const pmix_proc_t* client, void* /*object*/, pmix_op_cbfunc_t /*done*/, void* /*context*/) {
  tell_supervisor(mpi::ClientChanged{client->rank, Connected});
  return PMIX_OPERATION_SUCCEEDED;
}

pmix_status_t on_abort(const pmix_proc_t* client, void* /*object*/, int status, const char* text,
                       pmix_proc_t* /*targets*/, std::size_t /*count*/, pmix_op_cbfunc_t done, void* context) {
  tell_supervisor(mpi::abort_called_by(client->rank, status, text == nullptr ? "" : text));
  if (done != nullptr) done(PMIX_SUCCESS, context);
  return PMIX_SUCCESS;
}

pmix_status_t on_fence(const pmix_proc_t* processes, std::size_t count, const pmix_info_t* /*info*/,
                       std::size_t /*info_count*/, char* data, std::size_t bytes, pmix_modex_cbfunc_t done,
                       void* context) {
  auto ranks = ranks_of({processes, count});
  if (!ranks) return PMIX_ERR_BAD_PARAM;
  {
    const std::scoped_lock lock(state().waiting);
    state().fences[*ranks].push_back({done, context});
  }
  tell_supervisor(mpi::Fence{mpi::Protocol::Pmix, std::move(*ranks), std::string(data, data + bytes)});
  return PMIX_SUCCESS;
}

pmix_status_t on_direct_modex(const pmix_proc_t* process, const pmix_info_t* /*info*/, std::size_t /*info_count*/,
                              pmix_modex_cbfunc_t done, void* context) {
  if (!in_world(*process) || process->rank >= layout().node_of_rank.size()) return PMIX_ERR_NOT_FOUND;
  mpi::Question question{.rank = process->rank};
  {
    const std::scoped_lock lock(state().waiting);
    question.id = ++state().last_question;
    state().questions[question.id] = {done, context};
  }
  tell_supervisor(question);
  return PMIX_SUCCESS;
}

// libpmix serves requests to clean up files by itself, but only if this hook exists.
pmix_status_t on_job_control(const pmix_proc_t* /*client*/, const pmix_proc_t* /*targets*/, std::size_t /*count*/,
                             const pmix_info_t* /*directives*/, std::size_t /*directive_count*/,
                             pmix_info_cbfunc_t /*done*/, void* /*context*/) {
  return PMIX_ERR_NOT_SUPPORTED;
}

void answer(const mpi::Question& question) {
  const auto send_answer = [](pmix_status_t status, char* data, std::size_t bytes, void* context) {
    const std::unique_ptr<mpi::Answer> answer(static_cast<mpi::Answer*>(context));
    if (status == PMIX_SUCCESS) answer->data.emplace(data, data + bytes);
    tell_supervisor(std::move(*answer));
  };
  const auto process = process_of(layout(), question.rank);
  auto* answer = new mpi::Answer{question.asker, question.id};
  const auto status = PMIx_server_dmodex_request(&process, send_answer, answer);
  if (status != PMIX_SUCCESS) send_answer(status, nullptr, 0, answer);
}

std::optional<Completion> take_completion(const mpi::Fence& fence) {
  const std::scoped_lock lock(state().waiting);
  const auto found = state().fences.find(fence.ranks);
  if (found == state().fences.end()) return std::nullopt;
  const auto oldest = found->second.front();
  found->second.pop_front();
  if (found->second.empty()) state().fences.erase(found);
  return oldest;
}

std::optional<Completion> take_completion(const mpi::Answer& answer) {
  const std::scoped_lock lock(state().waiting);
  const auto found = state().questions.extract(answer.id);
  return found ? std::optional(found.mapped()) : std::nullopt;
}

}  // namespace

void tell_supervisor(const mpi::Message& message) {
  const std::scoped_lock lock(state().sending);
  // If the supervisor has gone, the main thread finds out.
  mpi::send_in_pieces(message,
                      [](const std::string& piece) { std::ignore = wire::send_frame(mpi::kPmixControlFd, piece); });
}

Result<> start_server(const mpi::PmixSetup& setup) {
  state().setup = &setup;
  // Tasks have already been told of these two.
  ::setenv("PMIX_MCA_gds", "hash", 1);
  ::setenv("PMIX_MCA_psec", "native", 1);
  // hwloc's plug-ins are slow to load, and probe GPUs and X displays.
  ::setenv("HWLOC_PLUGINS_PATH", "", 1);

  static pmix_server_module_t hooks{.client_connected = on_client<true>,
                                    .client_finalized = on_client<false>,
                                    .abort = on_abort,
                                    .fence_nb = on_fence,
                                    .direct_modex = on_direct_modex,
                                    .job_control = on_job_control};
  InfoList info;
  info.add_text(PMIX_SERVER_NSPACE, std::string(mpi::kPmixServerName));
  info.add_rank(PMIX_SERVER_RANK, setup.node);
  info.add_text(PMIX_HOSTNAME, mpi::distinct_host_names(setup.layout)[setup.node]);
  info.add_number(PMIX_NODEID, setup.node);
  info.add_text(PMIX_SERVER_TMPDIR, setup.folder);
  info.add_text(PMIX_SYSTEM_TMPDIR, setup.folder);
  // Saves each task from discovering the hardware for itself.
  info.add_flag(PMIX_SERVER_SHARE_TOPOLOGY, true);
  SLUICE_TRY(check(PMIx_server_init(&hooks, info.data(), info.size()), "PMIx_server_init"));
  if (!door_is_in_place()) return fail("this libpmix does not let Sluice check who connects");
  return register_world(setup);
}

void on_hub_message(mpi::Message message) {
  if (const auto* question = std::get_if<mpi::Question>(&message)) {
    answer(*question);
  } else if (auto* fence = std::get_if<mpi::Fence>(&message)) {
    if (const auto done = take_completion(*fence)) (*done)(std::move(fence->data));
  } else if (auto* reply = std::get_if<mpi::Answer>(&message)) {
    if (const auto done = take_completion(*reply)) (*done)(std::move(reply->data));
  }
}

// When tasks are killed in a fence, libpmix 4.2 can lock up as it lets go of them, in PMIx_server_finalize too. So this
// asks only for what cleans up, and gives up on an answer that takes a thousand times too long.
void stop_server() {
  constexpr std::chrono::milliseconds kPatience(500);
  static std::promise<void> finished;
  const auto outcome = finished.get_future();
  for (const Rank rank : mpi::ranks_on(layout(), state().setup->node)) {
    const auto client = process_of(layout(), rank);
    PMIx_server_deregister_client(&client, [](pmix_status_t /*status*/, void* /*context*/) {}, nullptr);
  }
  const auto on_finished = [](pmix_status_t /*status*/, void* /*context*/) { finished.set_value(); };
  PMIx_server_deregister_nspace(process_of(layout(), PMIX_RANK_WILDCARD).nspace, on_finished, nullptr);
  outcome.wait_for(kPatience);
}

}  // namespace sluice::pmix
