// On a job's batch node: puts the calls of X clients through to the command that owns the job.
#pragma once

#include <list>
#include <map>
#include <string>

#include "net/connection.h"
#include "wire/steps.h"

namespace sluice::node {

class DisplayExchange {
 public:
  explicit DisplayExchange(net::Loop& loop) : loop_(loop) {}

  // The caller has checked that the connection is the job's owner's.
  void take(AttemptId job, net::ConnectionPtr connection, wire::UseDisplay request);
  void forget(AttemptId job);

 private:
  struct Call {
    net::ConnectionPtr connection;
    std::string setup;
    net::Handle timeout;
  };
  struct Display {
    net::ConnectionPtr owner;
    std::list<Call> calls;  // That wait for an answer.
  };

  net::Loop& loop_;
  std::map<AttemptId, Display> displays_;
};

// The bytes of a socket as a connection: each frame is whatever came. It lasts until either end closes it.
net::ConnectionPtr adopt_stream(net::Loop& loop, UniqueFd socket);

}  // namespace sluice::node
