// A supervisor's side of PMIx. It holds the port that tasks are told of, starts the server at the first connection from
// the job's user, hands it those connections, and carries its messages to the hub and back.
#pragma once

#include <deque>
#include <map>

#include "mpi/loopback.h"
#include "mpi/messages.h"
#include "mpi/node_server.h"
#include "mpi/poller.h"
#include "wire/socket.h"

namespace sluice::mpi {

class PmixHost {
 public:
  PmixHost(Poller& poller, const NodeOptions& options, std::function<void(const Message&)> send_to_hub);
  ~PmixHost();

  Result<> listen();
  void add_variables(Rank rank, std::vector<std::string>& environment) const;
  void send_to_server(const Message& message);
  void task_ended(Rank rank);
  pid_t server_process() const { return state_ == State::Failed ? 0 : process_; }

 private:
  enum class State : std::uint8_t { Unused, Starting, Ready, Failed };

  void accept_connection();
  Result<> start_server();
  void hand_over_connections();
  void on_server_input(std::string_view bytes);
  void on_server_message(const Message& message);
  void check_desertion();
  void give_up(std::string_view why);
  void stop_server();

  Poller& poller_;
  const NodeOptions& options_;
  std::function<void(const Message&)> send_to_hub_;
  LoopbackListener listener_;
  std::vector<std::string> common_variables_;

  State state_ = State::Unused;
  pid_t process_ = 0;
  std::string folder_;
  Stream control_;
  wire::FrameBuffer frames_;
  Assembler assembler_;
  UniqueFd door_;
  std::deque<UniqueFd> at_door_;

  std::map<Rank, bool> connected_;  // Has each rank that ever called PMIx_Init.
  std::optional<Rank> never_came_;  // One that ended without doing so.
};

}  // namespace sluice::mpi
