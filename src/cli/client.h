// A command's connection to its cluster. It waits out a restart of the controller, and retries without ever making a
// change twice.
#pragma once

#include <functional>
#include <iterator>
#include <string>
#include <vector>

#include "wire/requests.h"
#include "wire/socket.h"

namespace sluice::cli {

// By SLUICE_SOCKET, else beside SLURM_CONF, else in /run/sluice, else in the folder of the caller's own cluster.
std::string find_socket();

using RequestBody = decltype(wire::Request::body);

template <class T>
void move_to_end(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

class Client {
 public:
  explicit Client(std::string socket = find_socket()) : socket_(std::move(socket)) {}

  // Sends a request and returns its first reply. An Error reply is a failure.
  Result<wire::Reply> exchange(RequestBody body);
  template <class Answer>
  Result<Answer> ask(RequestBody body) {
    return as<Answer>(exchange(std::move(body)));
  }
  // All pages as one. If the connection breaks on the way, it starts again.
  template <class Page>
  Result<Page> gather(const RequestBody& body, void (*merge)(Page& all, Page& next)) {
    while (true) {
      auto all = ask<Page>(body);
      while (all && all->more) {
        auto page = as<Page>(receive_page());
        if (!page && page.error().code == ErrorCode::Unreachable) break;
        if (!page) return page;
        merge(*all, *page);
        all->more = page->more;
      }
      if (!all || !all->more) return all;
    }
  }
  Result<wire::JobPage> list_jobs(const RequestBody& body);
  Result<wire::NodePage> list_nodes(const wire::ListNodes& body);
  // Answers within two seconds, and never waits for a restart.
  Result<wire::Pong> ping();

  // For requests with several replies. They fail with Unreachable if the connection breaks, and do not retry.
  Result<wire::Reply> receive();
  Result<wire::Reply> receive_page();  // Does not wait for ever.
  Result<> send(RequestBody body);
  // For callers that poll, or that go on in another protocol. Frames may already wait in buffer().
  int fd() const { return fd_.get(); }
  wire::FrameBuffer& buffer() { return buffer_; }
  UniqueFd take_fd() { return std::move(fd_); }

  template <class Answer>
  static Result<Answer> as(Result<wire::Reply> reply) {
    if (!reply) return fail(std::move(reply.error()));
    if (auto* answer = std::get_if<Answer>(&*reply)) return std::move(*answer);
    return fail(ErrorCode::Malformed, "the daemon's answer is of the wrong kind");
  }

 private:
  Result<> connect();
  Result<wire::Reply> receive_within(int timeout_ms);

  std::string socket_;
  UniqueFd fd_;
  wire::FrameBuffer buffer_;
};

}  // namespace sluice::cli
