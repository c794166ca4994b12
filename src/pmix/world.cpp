#include "pmix/world.h"

#include <pmix_server.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text.h"
#include "pmix/info_list.h"

namespace sluice::pmix {
namespace {

using mpi::Rank;
using RanksByNode = std::vector<std::vector<Rank>>;

// Adds a list in libpmix's compressed form.
Result<> add_map(InfoList& info, const char* key, pmix_status_t (*compress)(const char*, char**),
                 const std::string& list) {
  char* compressed = nullptr;
  SLUICE_TRY(check(compress(list.c_str(), &compressed), key));
  info.add(key, compressed, PMIX_REGEX);
  std::free(compressed);
  return {};
}

void add_job(InfoList& info, const mpi::PmixSetup& setup) {
  const auto& layout = setup.layout;
  info.add_text(PMIX_JOBID, format("{}.{}", layout.job, layout.step));
  for (const auto* key : {PMIX_UNIV_SIZE, PMIX_JOB_SIZE, PMIX_MAX_PROCS, PMIX_APP_SIZE}) {
    info.add_number(key, layout.node_of_rank.size());
  }
  info.add_number(PMIX_NUM_NODES, layout.node_names.size());
  info.add_number(PMIX_JOB_NUM_APPS, 1);
  info.add_number(PMIX_APPNUM, 0);
  info.add_rank(PMIX_APPLDR, 0);
  info.add_rank(PMIX_NPROC_OFFSET, 0);
  info.add_flag(PMIX_SPAWNED, false);
  info.add_text(PMIX_TMPDIR, setup.folder);
  info.add_text(PMIX_NSDIR, setup.folder + "/tasks");
  info.add_flag(PMIX_TDIR_RMCLEAN, true);
}

void add_this_node(InfoList& info, const std::string& host, mpi::NodeId node, const std::vector<Rank>& ranks) {
  InfoList about;
  about.add_text(PMIX_HOSTNAME, host);
  about.add_number(PMIX_NODEID, node);
  about.add_number(PMIX_LOCAL_SIZE, ranks.size());
  about.add_number(PMIX_NODE_SIZE, ranks.size());
  about.add_text(PMIX_LOCAL_PEERS, mpi::rank_list(ranks));
  about.add_rank(PMIX_LOCALLDR, ranks.front());
  info.add_list(PMIX_NODE_INFO_ARRAY, about);
}

void add_tasks(InfoList& info, const std::vector<std::string>& hosts, const RanksByNode& ranks) {
  for (mpi::NodeId node = 0; node < ranks.size(); ++node) {
    for (std::size_t place = 0; place < ranks[node].size(); ++place) {
      InfoList task;
      // PMIX_RANK has to come first.
      for (const auto* key : {PMIX_RANK, PMIX_GLOBAL_RANK, PMIX_APP_RANK}) task.add_rank(key, ranks[node][place]);
      task.add_number(PMIX_APPNUM, 0);
      task.add_short(PMIX_LOCAL_RANK, place);
      task.add_short(PMIX_NODE_RANK, place);
      task.add_number(PMIX_NODEID, node);
      task.add_text(PMIX_HOSTNAME, hosts[node]);
      info.add_list(PMIX_PROC_DATA, task);
    }
  }
}

}  // namespace

pmix_proc_t process_of(const mpi::Layout& layout, Rank rank) {
  pmix_proc_t process{.rank = rank};
  mpi::world_name(layout).copy(process.nspace, PMIX_MAX_NSLEN);
  return process;
}

Result<> register_world(const mpi::PmixSetup& setup) {
  const auto& layout = setup.layout;
  const auto hosts = mpi::distinct_host_names(layout);
  RanksByNode ranks(hosts.size());
  for (Rank rank = 0; rank < layout.node_of_rank.size(); ++rank) ranks[layout.node_of_rank[rank]].push_back(rank);
  std::vector<std::string> rank_lists;
  rank_lists.reserve(ranks.size());
  for (const auto& each : ranks) rank_lists.push_back(mpi::rank_list(each));
  const auto& local_ranks = ranks[setup.node];

  InfoList info;
  add_job(info, setup);
  SLUICE_TRY(add_map(info, PMIX_NODE_MAP, PMIx_generate_regex, join(hosts)));
  SLUICE_TRY(add_map(info, PMIX_PROC_MAP, PMIx_generate_ppn, join(rank_lists, ";")));
  add_this_node(info, hosts[setup.node], setup.node, local_ranks);
  add_tasks(info, hosts, ranks);

  // Without a callback, these calls block.
  const auto world = process_of(layout, PMIX_RANK_WILDCARD);
  SLUICE_TRY(check(PMIx_server_register_nspace(world.nspace, local_ranks.size(), info.data(), info.size(), {}, {}),
                   "PMIx_server_register_nspace"));
  for (const Rank rank : local_ranks) {
    const auto client = process_of(layout, rank);
    SLUICE_TRY(check(PMIx_server_register_client(&client, ::geteuid(), ::getegid(), {}, {}, {}),
                     "PMIx_server_register_client"));
  }
  return {};
}

}  // namespace sluice::pmix
