// Simulated Unix sockets, links and channels. Like TCP they delay frames or end, and never reorder or skip any.
#pragma once

#include <deque>
#include <memory>

#include "world.h"

namespace sluice::proof {

class End;
using EndPtr = std::shared_ptr<End>;

class End final : public net::Link, public std::enable_shared_from_this<End> {
 public:
  enum class Kind { Unix, Link, Channel };

  // The first is the running process's. The second waits to be adopted on `far`.
  static std::pair<EndPtr, EndPtr> make_pair(Kind kind, Machine& far, net::Caller caller);
  End(Kind kind, Machine& near, Machine& far, net::Caller caller);
  ~End() override { close(net::CloseCause::Closed); }

  void adopt(Process& owner);
  Nanos next_arrival();
  bool is_open_link() const { return kind_ == Kind::Link && !closed_; }
  // Both ends lose what is on its way.
  void cut();

  void receive(OnFrame on_frame, OnClose on_close) override;
  void send(std::string_view frame) override;
  void close(net::CloseCause cause) override;
  void pause(bool paused) override;
  std::size_t backlog() const override { return 0; }
  void when_drained(net::Callback callback) override;
  net::Caller caller() const override { return caller_; }

  const net::PeerIdentity& peer() const override { return peer_; }
  const net::Proof& proof() const override { return proof_; }
  std::string peer_address() const override { return far_machine_.name; }
  std::string own_address() const override { return machine_.name; }
  const std::optional<Error>& failure() const override { return failure_; }
  void admit() override {}
  net::ConnectionPtr open_channel(net::Caller caller) override;
  void accept_channels(net::OnConnection on_channel) override;

 private:
  struct Item {
    Nanos arrival = 0;
    std::string frame;
    EndPtr channel;
    std::optional<net::CloseCause> close;
  };
  struct Handlers {
    OnFrame on_frame;
    OnClose on_close;
  };

  Nanos earliest_arrival() const;
  void transmit(Item item);
  void arrive(Item item);
  void lose_the_rest(Nanos when);
  void dispatch_at(Nanos time);
  void dispatch();
  void shut();

  Kind kind_;
  Machine& machine_;
  Machine& far_machine_;
  net::Caller caller_;
  net::PeerIdentity peer_;
  net::Proof proof_;
  std::optional<Error> failure_;
  // Drawn once. Closing draws no dice, since daemons close in the order of addresses in memory.
  Nanos latency_;
  bool loses_tail_;

  Process* owner_ = nullptr;
  std::weak_ptr<End> far_;
  std::weak_ptr<End> link_;  // Of a channel.
  std::vector<std::weak_ptr<End>> channels_;
  std::deque<Item> inbox_;
  std::shared_ptr<Handlers> handlers_;
  net::OnConnection on_channel_;
  std::vector<EndPtr> unaccepted_;
  Nanos last_arrival_ = 0;
  bool paused_ = false;
  bool closed_ = false;
  bool far_has_vanished_ = false;
};

// Dropping it closes the connections that wait.
struct Listener : std::enable_shared_from_this<Listener> {
  Process* owner = nullptr;
  net::Callback on_arrival;
  std::deque<EndPtr> backlog;

  void offer(EndPtr end);
  // Null if none waits.
  EndPtr accept();
};

}  // namespace sluice::proof
