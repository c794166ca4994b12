#include "net/http_conversation.h"

#include <algorithm>
#include <array>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/string_body.hpp>
#include <limits>

#include "base/text.h"

namespace sluice::net {
namespace {

namespace http = boost::beast::http;
using namespace std::chrono_literals;
using Parser = http::request_parser<http::string_body>;

// docs/limits.md states these to users.
constexpr std::uint32_t kMaxHeadBytes = 64 << 10;
constexpr std::chrono::seconds kIdlePatience = 75s;
constexpr std::chrono::seconds kHeadPatience = 10s;
constexpr std::chrono::seconds kBodyPatience = 60s;
constexpr std::chrono::seconds kWritePatience = 60s;
constexpr std::size_t kChunkBytes = 128 << 10;

class Response final : public HttpResponse {
 public:
  Response(BlockingSocket& socket, const OnWaiting& on_waiting) : socket_(socket), on_waiting_(on_waiting) {}

  void set_status(unsigned status) override { status_ = status; }
  unsigned status() const override { return status_; }
  void hold_place() override { on_waiting_(false); }
  int socket() const override { return socket_.fd(); }

  void set_header(std::string_view name, std::string_view value) override {
    std::erase_if(headers_, [&](const auto& header) { return iequals(header.first, name); });
    headers_.emplace_back(name, printable(value));
  }

  bool write(std::string_view bytes) override {
    body_ += bytes;
    return body_.size() < kChunkBytes ? !broken_ : flush();
  }

  bool flush() override {
    std::string lead;
    if (!std::exchange(started_, true)) {
      keep_alive = keep_alive && knows_chunks;
      lead = head(knows_chunks ? "Transfer-Encoding: chunked\r\n" : "");
    }
    if (head_only) {
      send(lead);
      broken_ = true;
    } else if (knows_chunks && !body_.empty()) {
      body_.insert(0, format("{}{:x}\r\n", lead, body_.size())).append("\r\n");
    } else {
      body_.insert(0, lead);
    }
    send(body_);
    body_.clear();
    return !broken_;
  }

  bool retract() override {
    body_.clear();
    broken_ = broken_ || started_;
    return !started_;
  }

  // Whether the connection can take another request.
  bool finish() {
    if (!started_) {
      const bool bodiless = status_ == 204 || status_ == 304;
      send(head(bodiless ? "" : format("Content-Length: {}\r\n", body_.size())) + (head_only || bodiless ? "" : body_));
    } else if (flush() && knows_chunks) {
      send("0\r\n\r\n");
    }
    return keep_alive && !broken_;
  }

  bool keep_alive = false;
  bool knows_chunks = false;
  bool head_only = false;

 private:
  std::string head(std::string_view framing) const {
    const auto reason = http::obsolete_reason(http::int_to_status(status_));
    auto text = format("HTTP/1.1 {} {}\r\n{}", status_, std::string_view(reason.data(), reason.size()), framing);
    for (const auto& [name, value] : headers_) text.append(name).append(": ").append(value).append("\r\n");
    return text.append(!keep_alive    ? "Connection: close\r\n\r\n"
                       : knows_chunks ? "\r\n"
                                      : "Connection: keep-alive\r\n\r\n");
  }

  void send(std::string_view bytes) { broken_ = broken_ || !socket_.write(bytes, kWritePatience); }

  BlockingSocket& socket_;
  const OnWaiting& on_waiting_;
  unsigned status_ = 200;
  std::vector<std::pair<std::string, std::string>> headers_;
  std::string body_;
  bool started_ = false;
  bool broken_ = false;
};

class Conversation {
 public:
  Conversation(BlockingSocket& socket, HttpHandler& handler) : socket_(socket), handler_(handler) {}

  bool await_request() { return !input_.empty() || read_more(deadline_in(kIdlePatience)); }

  // Whether another may follow.
  bool serve_request(const OnWaiting& on_waiting) {
    Parser parser;
    parser.header_limit(kMaxHeadBytes);
    parser.body_limit(std::numeric_limits<std::uint64_t>::max());
    Response response(socket_, on_waiting);
    if (const auto fault = parse_until(&Parser::is_header_done, parser, deadline_in(kHeadPatience), 0)) {
      response.set_status(fault == http::error::header_limit ? 431 : fault == http::error::partial_message ? 408 : 400);
      handler_.refuse(fault == http::error::partial_message ? "the request came too slowly" : fault.message(),
                      response);
      return response.finish();
    }
    auto request = head_of(parser.get());
    if (!parser.chunked() && request.header("Transfer-Encoding")) {
      response.set_status(400);
      handler_.refuse("the only Transfer-Encoding that is served is chunked", response);
      return response.finish();
    }
    response.knows_chunks = parser.get().version() >= 11;
    response.head_only = request.method == "HEAD";
    const auto allow_next = [&] { response.keep_alive = parser.is_done() && parser.keep_alive(); };
    allow_next();
    handler_.serve(
        request,
        [&](std::size_t limit) {
          auto outcome = read_body(parser, request, limit);
          allow_next();
          return outcome;
        },
        response);
    return response.finish();
  }

 private:
  static HttpRequest head_of(const Parser::value_type& message) {
    HttpRequest request{std::string(message.method_string()), std::string(message.target())};
    for (const auto& field : message) {
      request.headers.emplace_back(std::string(field.name_string()), std::string(field.value()));
    }
    return request;
  }

  Result<> read_body(Parser& parser, HttpRequest& request, std::size_t limit) {
    const auto too_large = [&] { return fail(ErrorCode::TooLarge, format("the body exceeds {} bytes", limit)); };
    if (parser.is_done()) return {};
    if (parser.content_length().value_or(0) > limit) return too_large();
    if (iequals(request.header("Expect").value_or(""), "100-continue")) {
      socket_.write("HTTP/1.1 100 Continue\r\n\r\n", kWritePatience);
    }
    parser.eager(true);
    parser.body_limit(limit);
    const auto fault = parse_until(&Parser::is_done, parser, deadline_in(kBodyPatience), limit);
    if (fault == http::error::body_limit) return too_large();
    if (fault == http::error::partial_message) return fail(ErrorCode::InvalidRequest, "the body did not all come");
    if (fault) return fail(ErrorCode::InvalidRequest, fault.message());
    request.body = std::move(parser.get().body());
    return {};
  }

  boost::system::error_code parse_until(bool (Parser::*reached)() const, Parser& parser, Deadline deadline,
                                        std::size_t body_limit) {
    while (!(parser.*reached)()) {
      boost::system::error_code fault = http::error::need_more;
      if (!input_.empty()) input_.erase(0, parser.put(boost::asio::buffer(input_), fault));
      if (!fault) continue;
      if (fault != http::error::need_more) return fault;
      // Beast sets no bound on a chunk's own header.
      if (body_limit != 0 && input_.size() > kMaxHeadBytes) return http::error::bad_chunk;
      if (!read_more(deadline)) return http::error::partial_message;
    }
    return {};
  }

  bool read_more(Deadline deadline) {
    std::array<char, 16 << 10> bytes;
    const auto count = socket_.read(bytes, deadline);
    input_.append(bytes.data(), count);
    return count != 0;
  }

  BlockingSocket& socket_;
  HttpHandler& handler_;
  std::string input_;
};

}  // namespace

std::optional<std::string_view> HttpRequest::header(std::string_view name) const {
  const auto found = std::ranges::find_if(headers, [&](const auto& header) { return iequals(header.first, name); });
  return found == headers.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

void converse(BlockingSocket& socket, HttpHandler& handler, const OnWaiting& on_waiting) {
  Conversation conversation(socket, handler);
  while (conversation.await_request()) {
    const bool goes_on = conversation.serve_request(on_waiting);
    on_waiting(true);
    if (!goes_on) return socket.finish();
  }
}

}  // namespace sluice::net
