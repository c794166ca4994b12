#include "net/multiplexer.h"

#include <endian.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "net/closing_pointer.h"

namespace sluice::net {
namespace {

// Smaller turns share a link more finely, and cost more packets.
constexpr std::size_t kTurnBytes = 64 << 10;
constexpr std::size_t kCreditStepBytes = kChannelWindowBytes / 4;
constexpr std::size_t kMaxChannels = 1 << 20;

enum class Kind : std::uint32_t { Open = 1, Data, Credit, Close };

using Words = std::array<std::uint32_t, 4>;

void append_packet(std::string& out, Kind kind, std::uint32_t channel, std::uint32_t first, std::uint32_t second = 0) {
  const Words words{htole32(static_cast<std::uint32_t>(kind)), htole32(channel), htole32(first), htole32(second)};
  out.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

}  // namespace

struct Multiplexer::Packet {
  static Packet parse(std::string_view bytes) {
    Words words;
    std::memcpy(words.data(), bytes.data(), sizeof words);
    return {static_cast<Kind>(le32toh(words[0])), le32toh(words[1]), le32toh(words[2]), le32toh(words[3])};
  }

  Kind kind;
  std::uint32_t channel;
  std::uint32_t first;
  std::uint32_t second;
};

class Multiplexer::Channel final : public Stream {
 public:
  Channel(Multiplexer& link, std::uint32_t id, Caller caller) : Stream(link.loop_, caller), link(&link), id(id) {}

  std::size_t backlog() const override { return unsent.size(); }
  bool can_send() const {
    return link != nullptr && announced && (unsent.empty() ? finishing.has_value() : window > 0);
  }

  void send_data(std::string& out) {
    const auto piece = unsent.view().substr(0, std::min(window, kTurnBytes));
    if (piece.empty()) return;
    append_packet(out, Kind::Data, id, piece.size());
    out += piece;
    window -= piece.size();
    bytes_sent += piece.size();
    unsent.drop(piece.size());
    if (unsent.empty()) drained();
  }

  Multiplexer* link;  // Null once removed.
  std::uint32_t id;
  ByteQueue unsent;
  std::size_t window = kChannelWindowBytes;
  std::size_t uncredited = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t announce_after = 0;  // Bytes of channel 0.
  bool announced = true;
  bool awaits_turn = false;
  std::optional<CloseCause> finishing;

 private:
  ChannelPtr self() { return std::static_pointer_cast<Channel>(shared_from_this()); }

  void transmit(std::string_view header, std::string_view frame) override {
    unsent.append(header);
    unsent.append(frame);
    link->want_turn(self());
  }

  void finish(CloseCause cause) override {
    finishing = cause;
    give_credit();
    link->want_turn(self());
  }

  void inbox_changed() override {
    if (link == nullptr || has_frame()) return;
    give_credit();
    if (id == 0) link->offer_arrivals();
  }

  void give_credit() {
    if (uncredited < kCreditStepBytes) return;
    append_packet(link->credits_, Kind::Credit, id, std::exchange(uncredited, 0));
    link->on_output_();
  }
};

Multiplexer::Multiplexer(Loop& loop, Side side, Callback on_output)
    : loop_(loop),
      on_output_(std::move(on_output)),
      own_(add_channel(0, {})),
      next_id_(side == Side::Dialler ? 1 : 2) {}

Multiplexer::~Multiplexer() { end(CloseCause::Lost); }

Stream& Multiplexer::own() const { return *own_; }

ConnectionPtr Multiplexer::open_channel(Caller caller) {
  while (next_id_ == 0 || channels_.contains(next_id_)) next_id_ += 2;
  const bool usable = !closing_ && channels_.size() < kMaxChannels / 2;
  const auto channel = add_channel(std::exchange(next_id_, next_id_ + 2), caller);
  if (usable) {
    channel->announced = false;
    channel->announce_after = own_->bytes_sent + own_->unsent.size();
    unannounced_.push_back(channel);
    on_output_();
  } else {
    remove_channel(channel, CloseCause::Lost);
  }
  return closing_pointer<Connection>(channel);
}

void Multiplexer::accept_channels(OnConnection on_channel) {
  if (closing_) return;
  on_channel_ = std::make_shared<OnConnection>(std::move(on_channel));
  if (!arrivals_.empty()) loop_.post([self = shared_from_this()] { self->offer_arrivals(); });
}

Result<> Multiplexer::arrived(std::string_view bytes) {
  while (!bytes.empty() && !is_over()) {
    const auto piece = bytes.substr(0, data_left_ > 0 ? data_left_ : sizeof(Words) - header_.size());
    bytes.remove_prefix(piece.size());
    if (data_left_ == 0) {
      header_ += piece;
      if (header_.size() < sizeof(Words)) break;
      const auto packet = Packet::parse(header_);
      header_.clear();
      SLUICE_TRY(handle(packet));
      continue;
    }
    data_left_ -= piece.size();
    if (const auto channel = find_channel(data_channel_)) {
      channel->uncredited += piece.size();
      channel->arrived(channel->finishing ? std::string_view() : piece);
    }
  }
  return {};
}

// Packets for an unknown channel crossed our Close on their way.
Result<> Multiplexer::handle(const Packet& packet) {
  const auto channel = find_channel(packet.channel);
  switch (packet.kind) {
    case Kind::Open:
      if (channel || packet.channel % 2 == next_id_ % 2) return fail("it opened a channel under a wrong number");
      if (channels_.size() >= kMaxChannels) return fail("it opened too many channels");
      if (closing_) return {};
      arrivals_.push_back(closing_pointer<Connection>(add_channel(packet.channel, {packet.first, packet.second})));
      offer_arrivals();
      return {};
    case Kind::Data:
      if ((channel ? channel->uncredited : 0) + packet.first > kChannelWindowBytes) return fail("it overran a window");
      data_channel_ = packet.channel;
      data_left_ = packet.first;
      return {};
    case Kind::Credit:
      if (!channel) return {};
      channel->window += packet.first;
      if (channel->window > kChannelWindowBytes) return fail("it gave credit for nothing");
      want_turn(channel);
      return {};
    case Kind::Close: {
      const auto cause = packet.first == 0 ? CloseCause::Closed : CloseCause::Lost;
      if (channel == own_) {
        end(cause);
      } else if (channel) {
        remove_channel(channel, cause);
        if (closing_) on_output_();
      }
      return {};
    }
  }
  return fail("it sent a packet of an unknown kind");
}

void Multiplexer::offer_arrivals() {
  const auto self = shared_from_this();
  while (on_channel_ && !arrivals_.empty() && !own_->has_frame()) {
    auto channel = std::move(arrivals_.front());
    arrivals_.pop_front();
    const auto on_channel = on_channel_;
    (*on_channel)(std::move(channel));
  }
}

std::string Multiplexer::collect(std::size_t room) {
  auto out = std::exchange(credits_, {});
  if (is_over()) return {};
  while (!own_->unsent.empty() && own_->window > 0) own_->send_data(out);
  for (; !unannounced_.empty() && unannounced_.front()->announce_after <= own_->bytes_sent; unannounced_.pop_front()) {
    const auto& channel = unannounced_.front();
    if (channel->link == nullptr) continue;
    append_packet(out, Kind::Open, channel->id, channel->caller().uid, channel->caller().gid);
    channel->announced = true;
    want_turn(channel);
  }
  while (!ready_.empty() && out.size() < room) {
    const auto channel = std::move(ready_.front());
    ready_.pop_front();
    channel->awaits_turn = false;
    take_turn(channel, out);
  }
  if (own_->finishing && channels_.size() == 1) take_turn(own_, out);
  return out;
}

void Multiplexer::take_turn(const ChannelPtr& channel, std::string& out) {
  if (!channel->can_send()) return;
  channel->send_data(out);
  if (!channel->unsent.empty() || !channel->finishing) return want_turn(channel);
  append_packet(out, Kind::Close, channel->id, *channel->finishing == CloseCause::Closed ? 0 : 1);
  if (channel == own_) closing_ = true;
  remove_channel(channel, *channel->finishing);
}

void Multiplexer::want_turn(const ChannelPtr& channel) {
  if (!channel->can_send()) return;
  if (channel != own_ && !std::exchange(channel->awaits_turn, true)) ready_.push_back(channel);
  on_output_();
}

void Multiplexer::close(CloseCause cause) {
  remove_channels(true);
  own_->close(cause);
}

void Multiplexer::end(CloseCause cause) {
  if (own_->link != nullptr) remove_channel(own_, cause);
  remove_channels(false);
  ready_.clear();
  unannounced_.clear();
}

Multiplexer::ChannelPtr Multiplexer::add_channel(std::uint32_t id, Caller caller) {
  return channels_[id] = std::make_shared<Channel>(*this, id, caller);
}

Multiplexer::ChannelPtr Multiplexer::find_channel(std::uint32_t id) const {
  const auto found = channels_.find(id);
  return found == channels_.end() ? nullptr : found->second;
}

void Multiplexer::remove_channel(const ChannelPtr& channel, CloseCause cause) {
  channel->link = nullptr;
  channel->unsent.clear();
  channel->ended(cause);
  channels_.erase(channel->id);
}

void Multiplexer::remove_channels(bool spare_finishing) {
  closing_ = true;
  for (const auto& [id, channel] : decltype(channels_)(channels_)) {
    if (id != 0 && !(spare_finishing && channel->finishing)) remove_channel(channel, CloseCause::Lost);
  }
  const auto unwanted = std::exchange(arrivals_, {});
  const auto released = std::move(on_channel_);
}

}  // namespace sluice::net
