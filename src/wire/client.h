// A blocking connection to the controller, for a command or a REST call. It waits out a restart of the controller, and
// retries without ever making a change twice.
#pragma once

#include <functional>
#include <iterator>
#include <string>
#include <vector>

#include "wire/requests.h"
#include "wire/socket.h"

namespace sluice::wire {

using RequestBody = decltype(Request::body);

template <class T>
void move_to_end(std::vector<T>& all, std::vector<T>& more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

// As a Client dials.
Result<UniqueFd> dial_socket(const std::string& socket);

class Client {
 public:
  // It is called again after a connection has broken. Unreachable means that it is worth another try.
  using Dial = std::function<Result<UniqueFd>()>;

  explicit Client(Dial dial) : dial_(std::move(dial)) {}
  explicit Client(std::string socket);

  // Sends a request and returns its first reply. An Error reply is a failure. Without a `token`, a change gets a
  // random one.
  Result<Reply> exchange(RequestBody body, std::string token = {});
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
  Result<JobPage> list_jobs(const RequestBody& body);
  Result<NodePage> list_nodes(const ListNodes& body);
  // Answers within two seconds, and never waits for a restart.
  Result<Pong> ping();

  // A caller who is over the rate limit waits for a turn. After this, the next exchange fails with RateLimited instead.
  void fail_next_if_limited() { waits_for_turn_ = false; }

  // For requests with several replies. They fail with Unreachable if the connection breaks, and do not retry.
  Result<Reply> receive();
  Result<Reply> receive_page();  // Does not wait for ever.
  Result<> send(RequestBody body);
  // For callers that poll, or that go on in another protocol. Frames may already wait in buffer().
  int fd() const { return fd_.get(); }
  FrameBuffer& buffer() { return buffer_; }
  UniqueFd take_fd() { return std::move(fd_); }

  template <class Answer>
  static Result<Answer> as(Result<Reply> reply) {
    if (!reply) return fail(std::move(reply.error()));
    if (auto* answer = std::get_if<Answer>(&*reply)) return std::move(*answer);
    return fail(ErrorCode::Malformed, "the daemon's answer is of the wrong kind");
  }

 private:
  Result<> connect();
  Result<Reply> receive_within(int timeout_ms);

  Dial dial_;
  UniqueFd fd_;
  FrameBuffer buffer_;
  bool answered_ = true;
  bool waits_for_turn_ = true;
};

}  // namespace sluice::wire
