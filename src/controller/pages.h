// Answers that come in pages. Each is made when the command has read the one before, so a slow reader costs one page
// of memory.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "controller/session.h"
#include "wire/codec.h"

namespace sluice::controller {

struct Page {
  std::string frame;
  bool more = false;
};

template <class Body>
Page page_of(Body body) {
  const bool more = body.more;
  return {wire::encode(wire::Reply{std::move(body)}), more};
}

template <class Body>
Page page_of(Result<Body> body) {
  return body ? page_of(std::move(*body)) : Page{wire::encode(wire::Reply{body.error()})};
}

// `make` is called on the controller's thread, and each page is sent once what it tells is durable.
void send_pages(const SessionPtr& session, const std::function<Page()>& make);
// `make` is called on the reader's thread, for this page and each that follows.
void send_next_page(const SessionPtr& session, const std::function<Page()>& make);
// The same, once all that the controller has seen is durable.
void send_pages_from_reader(const SessionPtr& session, std::function<Page()> make);

}  // namespace sluice::controller
