// What a step's Hub, its NodeServers and their PMIx servers tell each other.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/error.h"
#include "mpi/layout.h"

namespace sluice::mpi {

// The most that all the tasks together may bring to one fence, and that PMI's key space may hold.
constexpr std::size_t kMaxExchangeBytes = 256 << 20;

enum class Protocol : std::uint8_t { Pmi, Pmix };

// To the hub: all the node's participants have entered, with this data. From it: all have, and this is their data, end
// to end. Fences among the same ranks complete in order.
struct Fence {
  Protocol protocol = Protocol::Pmi;
  std::vector<Rank> ranks;  // Ascending. Empty: the whole world.
  std::string data;
};

struct Abort {
  int status = 0;
  std::string reason;
  // If set, the abort is only for the sake of the other tasks, and is dropped if none is left.
  std::optional<Rank> deserter;
};

// The node's PMIx server has started, and takes connections and questions.
struct PmixReady {};

// One PMIx server asks another for what a rank has committed.
struct Question {
  NodeId asker = 0;
  std::uint64_t id = 0;
  Rank rank = 0;
};

struct Answer {
  NodeId asker = 0;
  std::uint64_t id = 0;
  std::optional<std::string> data;
};

enum class NameVerb : std::uint8_t { Publish, Lookup, Unpublish };

struct NameRequest {
  std::uint64_t id = 0;
  NameVerb verb = NameVerb::Lookup;
  std::string service;
  std::string port;
};

struct NameReply {
  std::uint64_t id = 0;
  bool done = false;
  std::string port;
};

// The first thing that a PMIx server hears.
struct PmixSetup {
  Layout layout;
  NodeId node = 0;
  std::string folder;
};

// From a PMIx server: the rank has called PMIx_Init, or PMIx_Finalize.
struct ClientChanged {
  Rank rank = 0;
  bool connected = false;
};

using Message =
    std::variant<Fence, Abort, PmixReady, Question, Answer, NameRequest, NameReply, PmixSetup, ClientChanged>;

// The data of a PMI fence. Encoded ones can be joined end to end.
struct KeyValue {
  std::string key;
  std::string value;
};
struct Puts {
  std::vector<KeyValue> entries;
};

Abort abort_called_by(Rank rank, int status, std::string_view text);
Abort abort_for_absence_of(Rank rank);
Abort abort_for_pmix_failure(std::string_view node, std::string_view why);

// Messages travel as pieces of at most kMaxMessageBytes. A piece's first byte says whether it is the last.
void send_in_pieces(const Message& message, const std::function<void(std::string)>& send);

class Assembler {
 public:
  // The message that this piece completes, if any.
  Result<std::optional<Message>> add(std::string_view piece);

 private:
  std::string bytes_;
};

}  // namespace sluice::mpi
