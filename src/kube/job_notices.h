// Tells a webhook of each job that ends. The lease keeps its place, so the next operator goes on from there.
#pragma once

#include <mutex>
#include <thread>

#include "kube/controller_link.h"
#include "kube/lease.h"
#include "wire/notices.h"

namespace sluice::kube {

class JobNotices {
 public:
  JobNotices(Api& api, Lease& lease, ControllerLink& link, std::string cluster);

  // The cluster's `notices`, or null for none.
  void configure(const Json& settings);

 private:
  Json settings();
  void follow(wire::Client client);
  Result<> post(const Json& settings, const Json& body);

  Api& api_;
  Lease& lease_;
  std::string cluster_;
  net::HttpClient http_;
  std::string url_;
  Milliseconds url_expiry_ = 0;
  std::mutex mutex_;
  Json settings_;
  std::jthread thread_;
};

}  // namespace sluice::kube
