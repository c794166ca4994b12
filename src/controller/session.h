// One command's connection: who calls, and what they are answered.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "controller/meters.h"
#include "controller/service.h"
#include "net/connection.h"
#include "wire/requests.h"

namespace sluice::controller {

class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Service& service, net::ConnectionPtr connection, Via via)
      : service(service), connection_(std::move(connection)), via_(std::move(via)) {}

  void start();
  // Closes it so that the command tries again.
  void sever() { connection_->close(net::CloseCause::Lost); }

  // Sent once all that the controller has seen so far is durable.
  void reply(const wire::Reply& reply);
  void reply_frame(std::string frame);
  // Sent at once; `then` is called when the command has read it.
  void send_page(const std::string& frame, net::Callback then);
  // Takes the connection out of the controller's hands, with any frames that wait.
  net::ConnectionPtr surrender();
  void hold_frames() { connection_->pause(true); }

  // While it lives, the time counts as spent on the present request.
  Meters::Charge charge() const { return {service.engine.meters(), kind_, actor_.identity.uid}; }

  bool is_local() const { return via_.daemon.name.empty(); }
  // Where the command runs, without a domain. It is not the command's word.
  std::string host() const;
  const core::Actor& actor() const { return actor_; }
  const Via& via() const { return via_; }

  Service& service;
  std::string last_token;  // A further change on this connection shows that this one's answer arrived.

 private:
  void on_frame(std::string_view frame);
  Result<> identify(const wire::Request& request);
  Result<> identify_foreigner(const wire::Request& request);
  void check_group(wire::Request request);
  void complete_identity(wire::Request request);
  bool is_over_rate(const wire::Request& request);

  net::ConnectionPtr connection_;
  Via via_;
  core::Actor actor_;
  // Set if an untrusted node names a group that none of the caller's jobs on it has.
  std::optional<GroupId> other_group_of_job_;
  std::size_t kind_ = 0;  // Of the present request.
  bool reads_notices_ = false;
};

using SessionPtr = std::shared_ptr<Session>;

core::Actor actor_of(const Host& host, const net::UserInfo& user);

}  // namespace sluice::controller
