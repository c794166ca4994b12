#include "mpi/hub.h"

#include <algorithm>
#include <list>
#include <map>

#include "base/text.h"
#include "mpi/messages.h"

namespace sluice::mpi {
namespace {

constexpr std::size_t kMaxPublishedNames = 65536;

struct OpenFence {
  Fence fence;
  std::vector<NodeId> nodes;  // Those that take part.
  std::vector<bool> awaited;  // By node.
  std::size_t missing = 0;

  bool includes(Rank rank) const { return fence.ranks.empty() || std::ranges::binary_search(fence.ranks, rank); }
};

class StepHub final : public Hub {
 public:
  explicit StepHub(HubOptions options)
      : options_(std::move(options)),
        layout_(options_.layout),
        nodes_(layout_.node_names.size()),
        ended_(layout_.node_of_rank.size()) {}

  void receive(NodeId from, std::string_view piece) override {
    if (aborted_ || from >= nodes_.size()) return;
    auto message = nodes_[from].assembler.add(piece);
    if (!message) return refuse(from, describe(message.error()));
    if (*message) std::visit([&](auto& each) { on(from, std::move(each)); }, **message);
  }

  void task_ended(Rank rank) override {
    if (rank >= ended_.size() || ended_[rank]) return;
    ended_[rank] = true;
    ended_ranks_.push_back(rank);
    for (const auto& open : fences_) check_absence(open, rank);
    std::erase_if(questions_, [&](const auto& entry) {
      if (entry.second.rank == rank) decline(entry.second);
      return entry.second.rank == rank;
    });
  }

 private:
  struct Node {
    Assembler assembler;
    bool pmix_ready = false;
  };

  void send(std::span<const NodeId> nodes, const Message& message) const {
    send_in_pieces(message, [&](const std::string& piece) { options_.send(nodes, piece); });
  }
  void send(NodeId node, const Message& message) const { send({&node, 1}, message); }

  void abort(Abort cause) {
    if (!std::exchange(aborted_, true)) options_.abort(cause.status, std::move(cause.reason));
  }
  void refuse(NodeId from, std::string_view why) {
    abort({.reason = format("MPI start-up failed on {}: {}", layout_.node_names[from], why)});
  }

  void check_absence(const OpenFence& open, Rank ended) {
    if (open.awaited[layout_.node_of_rank[ended]] && open.includes(ended)) abort(abort_for_absence_of(ended));
  }

  OpenFence open_fence(const Fence& first) const {
    OpenFence open{.fence = {first.protocol, first.ranks}, .awaited = std::vector<bool>(nodes_.size())};
    for (const Rank rank : first.ranks) open.awaited[layout_.node_of_rank[rank]] = true;
    if (first.ranks.empty()) {
      for (const NodeId node : layout_.node_of_rank) open.awaited[node] = true;
    }
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (open.awaited[node]) open.nodes.push_back(node);
    }
    open.missing = open.nodes.size();
    return open;
  }

  void on(NodeId from, const Fence& entry) {
    if (!std::ranges::is_sorted(entry.ranks) || (!entry.ranks.empty() && entry.ranks.back() >= ended_.size())) {
      return refuse(from, "a fence names a task that the step does not have");
    }
    auto open = std::ranges::find_if(fences_, [&](const OpenFence& each) {
      return each.fence.protocol == entry.protocol && each.awaited[from] && each.fence.ranks == entry.ranks;
    });
    const bool first = open == fences_.end();
    if (first) open = fences_.insert(open, open_fence(entry));
    if (!open->awaited[from]) return refuse(from, "the node has no task in the fence that it entered");
    if (open->fence.data.size() + entry.data.size() > kMaxExchangeBytes) {
      return refuse(from, format("the data of a fence exceeds the limit of {} MiB", kMaxExchangeBytes >> 20));
    }
    open->awaited[from] = false;
    open->fence.data += entry.data;
    if (--open->missing == 0) {
      auto done = std::move(*open);
      fences_.erase(open);
      send(done.nodes, std::move(done.fence));
    } else if (first) {
      for (const Rank rank : ended_ranks_) check_absence(*open, rank);
    }
  }

  void on(NodeId /*from*/, Abort cause) {
    const bool deserter_runs = cause.deserter && *cause.deserter < ended_.size() && !ended_[*cause.deserter];
    const auto others = ended_.size() - ended_ranks_.size() - (deserter_runs ? 1 : 0);
    if (!cause.deserter || others > 0) abort(std::move(cause));
  }

  void on(NodeId from, PmixReady /*ready*/) {
    nodes_[from].pmix_ready = true;
    for (const auto& [key, question] : questions_) {
      if (layout_.node_of_rank[question.rank] == from) send(from, question);
    }
  }

  void decline(const Question& question) const { send(question.asker, Answer{question.asker, question.id}); }

  void on(NodeId from, Question question) {
    question.asker = from;
    if (question.rank >= ended_.size() || ended_[question.rank]) return decline(question);
    questions_[{from, question.id}] = question;
    if (const NodeId owner = layout_.node_of_rank[question.rank]; nodes_[owner].pmix_ready) send(owner, question);
  }

  void on(NodeId /*from*/, Answer answer) {
    const NodeId asker = answer.asker;
    if (questions_.erase({asker, answer.id}) != 0) send(asker, std::move(answer));
  }

  void on(NodeId from, const NameRequest& request) {
    NameReply reply{.id = request.id};
    if (request.verb == NameVerb::Publish) {
      reply.done = ports_.size() < kMaxPublishedNames && ports_.emplace(request.service, request.port).second;
    } else if (const auto found = ports_.find(request.service); found != ports_.end()) {
      reply.done = true;
      reply.port = found->second;
      if (request.verb == NameVerb::Unpublish) ports_.erase(found);
    }
    send(from, reply);
  }

  template <class Other>
  void on(NodeId from, const Other& /*message*/) {
    refuse(from, "a message is out of place");
  }

  HubOptions options_;
  const Layout& layout_;
  std::vector<Node> nodes_;
  std::vector<bool> ended_;
  std::vector<Rank> ended_ranks_;
  std::list<OpenFence> fences_;                                     // Oldest first.
  std::map<std::pair<NodeId, std::uint64_t>, Question> questions_;  // Unanswered, by asker and id.
  std::map<std::string, std::string> ports_;
  bool aborted_ = false;
};

}  // namespace

std::unique_ptr<Hub> Hub::create(HubOptions options) { return std::make_unique<StepHub>(std::move(options)); }

}  // namespace sluice::mpi
