// A link to whichever controller leads. Without one it dials them all at once, again and again, and keeps the first
// that answers. So a controller that is dead, cut off or paused delays nobody.
#pragma once

#include <list>
#include <random>
#include <string>
#include <vector>

#include "base/random.h"
#include "net/link.h"

namespace sluice::net {

class Uplink {
 public:
  struct Handlers {
    std::function<std::string()> greeting;   // The first frame on each link.
    std::function<std::string()> heartbeat;  // A frame that the leader answers at once.
    Connection::OnFrame on_frame;
    // The link has ended, or a try has failed.
    std::function<void(const std::string& why)> on_loss;
  };

  Uplink(Loop& loop, CredentialsPtr credentials, std::uint16_t port, Handlers handlers)
      : loop_(loop), credentials_(std::move(credentials)), port_(port), handlers_(std::move(handlers)) {}

  // Names or numbers. The first call starts it.
  void set_addresses(std::vector<std::string> addresses);
  // It sends three heartbeats in this time, and hangs up after three without an answer. 0 is the longest.
  void set_patience(Seconds patience);
  void hang_up(const std::string& why, std::int64_t pause_ms);

  // Null while it has none.
  Link* link() const { return link_.get(); }
  // These need a link. With several controllers, a leader that is slow to answer makes it try the others too.
  void send_for_answer(std::string_view frame);
  ConnectionPtr open_channel(Caller caller);

 private:
  struct Candidate {
    std::string name;
    std::vector<std::string> addresses;
    std::size_t tries = 0;
    std::int64_t pause_ms = 0;
    Handle next_step;
    LinkPtr link;
  };

  void end_search();
  void search(std::int64_t pause_ms);
  void try_later(Candidate& candidate, std::int64_t pause_ms);
  void try_now(Candidate& candidate);
  void dial(Candidate& candidate);
  void give_up(Candidate& candidate);
  void adopt(Candidate& candidate);
  void take(std::string_view frame);
  void beat_later();

  Loop& loop_;
  CredentialsPtr credentials_;
  std::uint16_t port_;
  Handlers handlers_;
  std::vector<std::string> names_;
  std::list<Candidate> candidates_;
  LinkPtr link_;
  std::string leader_;
  Seconds patience_ = 0;
  int silent_beats_ = 0;
  Handle next_beat_;
  Handle overdue_;
  std::minstd_rand jitter_{std::hash<std::string>{}(random_bytes(8))};
};

}  // namespace sluice::net
