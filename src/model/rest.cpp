#include "model/rest.h"

#include "base/address.h"
#include "base/text.h"

namespace sluice {

std::optional<RestAddress> parse_rest_address(std::string_view url) {
  RestAddress address{.encrypted = istarts_with(url, "https://")};
  if (!address.encrypted && !istarts_with(url, "http://")) return std::nullopt;
  url.remove_prefix(url.find("//") + 2);
  if (url.ends_with('/')) url.remove_suffix(1);
  const auto colon = url.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  auto host = url.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  address.host = iequals(host, "localhost") ? "127.0.0.1" : host;
  address.port = parse_number<std::uint16_t>(url.substr(colon + 1)).value_or(0);
  return address.port != 0 && is_numeric_address(address.host) ? std::optional(address) : std::nullopt;
}

std::optional<RestSettings> parse_token_rules(std::string_view text, RestSettings settings) {
  for (const auto word : split(text)) {
    const auto [name, given] = split_once(trim(word), '=');
    const auto value = given.value_or("");
    if (iequals(name, "disable_token_creation") && !given) {
      settings.only_admins_make_tokens = true;
    } else if (iequals(name, "jwt_key") && !value.empty()) {
      settings.token_key_path = value;
    } else if (iequals(name, "jwks") && !value.empty()) {
      settings.key_set_path = value;
    } else if (iequals(name, "userclaimfield") && !value.empty()) {
      settings.user_claim = value;
    } else if (const auto life = parse_number<std::uint32_t>(value); iequals(name, "max_token_lifespan") && life) {
      settings.max_token_life = *life;
    } else {
      return std::nullopt;
    }
  }
  return settings;
}

Result<> check_rest_settings(const RestSettings& settings) {
  if (settings.only_socket && !settings.listen.empty()) return fail("RestParameters=only_socket rules out RestListen");
  for (const auto& url : settings.listen) {
    const auto address = parse_rest_address(url).value_or(RestAddress{});
    if (address.encrypted && (settings.certificate_path.empty() || settings.private_key_path.empty())) {
      return fail(format("RestListen={} needs RestCertificate and RestPrivateKey", url));
    }
    if (!address.encrypted && !is_loopback(address.host) && !settings.plain_beyond_loopback) {
      return fail(
          format("RestListen={} would carry tokens unencrypted. Use https, or set RestParameters=plain_http", url));
    }
  }
  return {};
}

}  // namespace sluice
