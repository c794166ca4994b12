// The controller's links to other clusters. The one that joined dials, pins the other's authority and shows a secret.
// Members of one home reach each other through it.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "controller/session.h"
#include "core/clusters.h"

namespace sluice::controller {

class HistoryScan;

// In roster.cpp. As other hosts should dial this controller.
std::string own_address(const Options& options, const ClusterConfig& config);

// Makes them if there are none yet.
Peers& peers_of(Service& service);
// Once the state has been read.
void start_peers(Service& service);

class Peers {
 public:
  explicit Peers(Service& service);
  ~Peers();

  // In peers.cpp.
  void accept(const net::LinkPtr& link, std::string_view greeting_bytes);
  void join(const wire::JoinCluster& request, std::function<void(Result<>)> then);
  void remove(const std::string& name);
  // Null unless letters reach that cluster now.
  net::LinkPtr route_to(std::string_view name) const;
  // Fills in what only the links know.
  void describe_link(wire::ClusterView& view) const;

  // In peer_letters.cpp. Sends what the core has for other clusters, once it is durable.
  void flush();

 private:
  struct Delivery {
    std::uint64_t batch = 0;  // Not 0 while one is on its way.
    std::string entry;
    std::vector<wire::UnsentJob> jobs;
  };
  // It outlasts its links if this cluster dials.
  struct Line {
    net::LinkPtr link;
    std::uint64_t serial = 0;  // Not 0 while the link is up.
    int silent_ticks = 0;
    std::string address;
    std::uint16_t port = 0;
    std::string trouble;
    std::size_t tries = 0;
    net::Handle next_try;
    net::CredentialsPtr pinned;
    bool is_sending = false;
    Delivery delivery;
    AttemptId last_received;
  };
  struct Joining {
    wire::JoinCluster request;
    std::function<void(Result<>)> then;
    std::string name;  // Once it has been welcomed.
  };

  core::State& state() { return service_.engine.state(); }

  // In peers.cpp. The line of a join that has yet to be welcomed has the empty name.
  void tick();
  void dial_later(const std::string& name, std::int64_t delay_ms);
  void dial(const std::string& name, const wire::LinkedCluster& terms, const wire::ClusterGreeting& greeting);
  void listen(const std::string& name);
  void welcomed(const std::string& name, const wire::ClusterWelcome& welcome);
  void lose(const std::string& name, const std::string& why);
  void finish_join(Result<> outcome);
  void forget(const std::string& name);
  void tell_neighbours();
  void meet_neighbours(const std::string& name, const wire::Neighbours& neighbours);

  // In peer_letters.cpp.
  void send(const net::LinkPtr& link, const wire::Letter& letter);
  std::string frame_for(const std::string& name, const wire::Letter& letter);
  void send_to(const std::string& name, const wire::Letter& letter);
  void send_letters(const std::string& name);
  void on_frame(const std::string& name, std::string_view frame);
  void open_envelope(const wire::LinkedCluster& terms, wire::Envelope envelope);
  void take_letter(const std::string& from, wire::RootRights rights, wire::Letter letter);
  void take_offer(const std::string& from, wire::RootRights rights, wire::OriginWord word);
  void answer_fates(const std::string& from, wire::AskFates asked);
  void tend_federation();

  // In record_delivery.cpp.
  void deliver_records(const std::string& name);
  void deliver_page(const std::string& name, std::uint64_t batch, const std::shared_ptr<HistoryScan>& scan);
  void take_delivery(const std::string& name, const wire::Delivery& delivery);
  void note_delivered(const std::string& name, std::uint64_t batch);

  Service& service_;
  std::shared_ptr<core::Clusters> clusters_;
  std::map<std::string, Line, std::less<>> lines_;
  std::map<std::string, wire::Neighbour, std::less<>> neighbours_;  // As the home has told.
  std::optional<Joining> joining_;
  std::uint32_t serials_ = 0;
  bool flush_posted_ = false;
  net::Handle ticker_;
};

}  // namespace sluice::controller
