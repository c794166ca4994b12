// All that the controller serves from one reading of the store. After a failed commit it is thrown away whole, with
// its connections, and made anew.
#pragma once

#include <map>
#include <memory>

#include "controller/archivist.h"
#include "controller/engine.h"
#include "controller/job_export.h"
#include "controller/node_links.h"
#include "controller/rate_limits.h"
#include "controller/receipts.h"
#include "controller/watchers.h"

namespace sluice::controller {

class CloudDesk;
class BufferDesk;
class NoticeDesk;
class Peers;
class ProgramDesk;
class Session;
class SubmitFilters;
class VersionDesk;

class Service {
 public:
  Service(Host& host, std::vector<Receipt> stored_receipts, std::optional<Error> fault,
          std::function<void(const Error&)> on_store_failure);
  ~Service();

  void accept_command(net::ConnectionPtr connection, Via via);
  bool serves(Session& session) const { return sessions_.contains(&session); }
  void forget(Session& session);
  std::size_t connections() const { return sessions_.size(); }
  ProgramDesk& programs();
  // Made when it is first needed.
  CloudDesk& cloud();
  // Rereads the files, and calls back once the result is in force.
  void reconfigure(std::function<void(Result<>)> then);

  Host& host;
  Receipts receipts;
  Engine engine;
  NodeLinks nodes;
  Watchers watchers;
  Archivist archivist{host, engine};
  JobExport job_export{host, engine};
  std::unique_ptr<NoticeDesk> notices;
  RateLimits rate_limits;
  std::shared_ptr<Peers> peers;            // Null until the cluster has to do with another.
  std::shared_ptr<SubmitFilters> filters;  // These two are null until they are used.
  std::shared_ptr<BufferDesk> buffers;
  std::shared_ptr<VersionDesk> versions;

 private:
  void on_effects(core::Effects effects);

  std::shared_ptr<ProgramDesk> programs_;
  std::shared_ptr<CloudDesk> cloud_;
  std::map<Session*, std::shared_ptr<Session>> sessions_;
};

}  // namespace sluice::controller
