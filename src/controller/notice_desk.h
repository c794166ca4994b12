// Readers of the event stream who wait for their next page.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "core/notice_listing.h"
#include "net/loop.h"

namespace sluice::controller {

class Service;
class Session;

class NoticeDesk {
 public:
  explicit NoticeDesk(Service& service) : service_(service) {}

  void read(Session& session, std::shared_ptr<const wire::NoticeQuery> query);
  // The journal is durable up to `serial`.
  void on_durable(std::uint64_t serial);
  void forget(Session& session);
  std::size_t readers() const { return readers_.size(); }

 private:
  struct Reader {
    core::NoticeListing listing;
    std::weak_ptr<const ClusterConfig> config;  // By which its sight was made.
    net::Handle deadline;
    net::Handle wake;
  };

  void wake_soon(Session& session);
  void look(Session& session, bool must_answer);

  Service& service_;
  std::uint64_t durable_ = 0;
  std::map<Session*, Reader> readers_;
  std::set<Session*> asleep_;
};

}  // namespace sluice::controller
