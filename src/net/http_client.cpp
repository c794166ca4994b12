#include "net/http_client.h"

// Its macros would stand in the way of the table of functions.
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/shared_library.h"
#include "base/text.h"

namespace sluice::net {
namespace {

constexpr std::size_t kMaxReplyBytes = 256 << 20;
constexpr long kConnectSeconds = 10;
constexpr int kHangUpCheckMs = 100;
// The RPM's libcurl would look where Debian has them.
constexpr const char* kEnterpriseAuthorities = "/etc/pki/tls/certs/ca-bundle.crt";

// clang-format off
#define SLUICE_CURL_FUNCTIONS(each) \
  each(curl_easy_cleanup) each(curl_easy_getinfo) each(curl_easy_init) each(curl_easy_reset) each(curl_easy_setopt) \
  each(curl_easy_strerror) each(curl_global_init) each(curl_multi_add_handle) each(curl_multi_cleanup) \
  each(curl_multi_info_read) each(curl_multi_init) each(curl_multi_perform) each(curl_multi_poll) \
  each(curl_multi_remove_handle) each(curl_slist_append) each(curl_slist_free_all)
// clang-format on

struct Curl {
  SLUICE_CURL_FUNCTIONS(SLUICE_FUNCTION_MEMBER)
};

SLUICE_LIBRARY_LOADER(find_functions, Curl, SLUICE_CURL_FUNCTIONS)

const Result<Curl>& loaded_curl() {
  static const auto loaded = []() -> Result<Curl> {
    Curl curl;
    if (!find_functions(curl, "libcurl.so.4")) return fail(format("outgoing HTTP needs libcurl: {}", ::dlerror()));
    if (curl.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return fail("libcurl cannot start");
    return curl;
  }();
  return loaded;
}

std::size_t collect(const char* bytes, std::size_t /*one*/, std::size_t count, void* sink) {
  auto& body = *static_cast<std::string*>(sink);
  if (body.size() + count > kMaxReplyBytes) return 0;
  body.append(bytes, count);
  return count;
}

std::size_t pass_on(const char* bytes, std::size_t /*one*/, std::size_t count, void* request) {
  return static_cast<const OutgoingRequest*>(request)->on_body({bytes, count}) ? count : 0;
}

}  // namespace

// One request at a time, on connections that outlast it.
class HttpClient::Line {
 public:
  explicit Line(const Curl& curl)
      : curl_(curl),
        multi_(curl.curl_multi_init(), curl.curl_multi_cleanup),
        easy_(curl.curl_easy_init(), curl.curl_easy_cleanup) {
    if (!multi_ || !easy_) throw std::bad_alloc();
  }

  Result<IncomingReply> send(const OutgoingRequest& request, const HttpClient& client) {
    IncomingReply reply;
    std::array<char, CURL_ERROR_SIZE> complaint{};
    // Without this, a big body waits a round trip for leave.
    const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_.curl_slist_append(nullptr, "Expect:"),
                                                                     curl_.curl_slist_free_all);
    for (const auto& header : request.headers) curl_.curl_slist_append(headers.get(), header.c_str());
    curl_.curl_easy_reset(easy_.get());
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_NOSIGNAL, 1L);
    if (::access(kEnterpriseAuthorities, R_OK) == 0) set(CURLOPT_CAINFO, kEnterpriseAuthorities);
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_TIMEOUT, static_cast<long>(request.timeout));
    set(CURLOPT_ERRORBUFFER, complaint.data());
    set(CURLOPT_WRITEFUNCTION, collect);
    set(CURLOPT_WRITEDATA, &reply.body);
    if (request.on_body) {
      set(CURLOPT_WRITEFUNCTION, pass_on);
      set(CURLOPT_WRITEDATA, &request);
    }
    if (!request.authorities.empty()) {
      set(CURLOPT_CAINFO, request.authorities.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (request.bypass_proxy) set(CURLOPT_PROXY, "");
    if (!request.body.empty() || (request.method != "GET" && request.method != "DELETE")) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
    }
    const auto outcome = transfer(client);
    if (outcome != CURLE_OK) {
      return fail(ErrorCode::Unreachable, complaint[0] != '\0' ? complaint.data() : curl_.curl_easy_strerror(outcome));
    }
    (curl_.curl_easy_getinfo)(easy_.get(), CURLINFO_RESPONSE_CODE, &reply.status);
    curl_off_t pause = 0;
    (curl_.curl_easy_getinfo)(easy_.get(), CURLINFO_RETRY_AFTER, &pause);
    reply.retry_after = pause;
    return reply;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    (curl_.curl_easy_setopt)(easy_.get(), option, value);
  }

  CURLcode transfer(const HttpClient& client) {
    curl_.curl_multi_add_handle(multi_.get(), easy_.get());
    int left = 0;
    while (!client.has_hung_up() && curl_.curl_multi_perform(multi_.get(), &left) == CURLM_OK && left != 0) {
      curl_.curl_multi_poll(multi_.get(), nullptr, 0, kHangUpCheckMs, nullptr);
    }
    const CURLMsg* done = curl_.curl_multi_info_read(multi_.get(), &left);
    const auto outcome = done != nullptr ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_.curl_multi_remove_handle(multi_.get(), easy_.get());
    return outcome;
  }

  const Curl& curl_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
};

HttpClient::HttpClient() = default;
HttpClient::~HttpClient() = default;

Result<IncomingReply> HttpClient::send(const OutgoingRequest& request) {
  if (!request.url.starts_with("https://") && !request.url.starts_with("http://")) {
    return fail(format("'{}' is no http or https address", printable(request.url)));
  }
  if (std::ranges::any_of(request.headers, [](const auto& line) { return line.find_first_of("\r\n") != line.npos; })) {
    return fail("a header holds a line break");
  }
  const auto& curl = loaded_curl();
  if (!curl) return fail(curl.error());
  std::unique_lock lock(mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<Line>(*curl));
  auto line = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  auto reply = line->send(request, *this);
  lock.lock();
  idle_.push_back(std::move(line));
  return reply;
}

std::string url_escaped(std::string_view text) { return boost::urls::encode(text, boost::urls::unreserved_chars); }

}  // namespace sluice::net
