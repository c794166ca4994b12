#pragma once

#include <cstdio>
#include <string>
#include <tuple>

#include "base/file.h"
#include "base/text.h"
#include "scratch_folder.h"

namespace sluice::store {

// A PostgreSQL server that lasts as long as this object.
class TestServer {
 public:
  TestServer() { start(""); }
  ~TestServer() { std::ignore = tool("stop"); }

  void crash() { tool("stop").value(); }
  void restart(const std::string& settings = "") {
    tool("stop", "fast").value();
    start(settings);
  }
  // As the superuser. It may have no double quotes.
  std::string sql(std::string_view statement) { return tool("sql", format("\"{}\"", statement)).value(); }
  const std::string& url() const { return url_; }

 private:
  void start(const std::string& settings) { url_ = tool("start", settings).value(); }

  Result<std::string> tool(std::string_view verb, std::string_view arguments = "") {
    const auto command = format("tools/test-postgres {} '{}' {}", verb, folder_.path(), arguments);
    std::FILE* pipe = ::popen(command.c_str(), "re");  // NOLINT(cert-env33-c)
    const auto output = pipe != nullptr ? read_all(::fileno(pipe)) : fail_errno(command);
    if (pipe == nullptr || ::pclose(pipe) != 0 || !output) return fail(command);
    return std::string(trim(*output));
  }

  ScratchFolder folder_;
  std::string url_;
};

}  // namespace sluice::store
