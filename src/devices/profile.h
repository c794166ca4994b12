// A step's samples on this node, sent to InfluxDB in its line protocol.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/poller.h"
#include "net/http_client.h"
#include "wire/attendant.h"

namespace sluice::devices {

class Profile {
 public:
  struct Field {
    std::string_view name;
    double value = 0;
  };

  explicit Profile(const wire::Attend& work) : work_(work) {}

  void add(std::string_view dataset, std::uint32_t task, std::span<const Field> fields);
  // What is not accepted is dropped.
  Result<> send();
  bool is_due() const;

 private:
  std::string tags(std::uint32_t task) const;

  const wire::Attend& work_;
  net::HttpClient client_;
  std::string lines_;
  Milliseconds last_sent_ = now_ms();
};

}  // namespace sluice::devices
