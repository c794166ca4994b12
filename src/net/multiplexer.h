// Many streams of frames inside one stream of bytes.
//
// A packet is four little-endian 32-bit words: its kind, its channel and two arguments.
//   Open    uid, gid    The side that dialled numbers its channels with odd numbers, the other with even ones.
//   Data    length      That many bytes of the channel's stream follow. They must fit its window.
//   Credit  bytes       Widens the window again.
//   Close   cause       The channel's last packet in this direction.
// Channel 0 holds the link's own frames. It is open from the start, goes first, and its Close ends everything.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <unordered_map>

#include "net/stream.h"

namespace sluice::net {

enum class Side : std::uint8_t { Dialler, Listener };

constexpr std::size_t kChannelWindowBytes = 512 << 10;

class Multiplexer : public std::enable_shared_from_this<Multiplexer> {
 public:
  // `on_output` says that collect() has something. It must not call back.
  Multiplexer(Loop& loop, Side side, Callback on_output);
  ~Multiplexer();

  Stream& own() const;
  ConnectionPtr open_channel(Caller caller);
  void accept_channels(OnConnection on_channel);

  // Calls handlers, so only the loop may call it. Fails if the other side broke the rules.
  Result<> arrived(std::string_view bytes);
  // Packets to send: all that is urgent, and the channels' data in turn until there are `room` bytes.
  std::string collect(std::size_t room);
  bool has_channel_data() const { return !ready_.empty(); }

  // Ends the open channels as Lost. What the closed ones and channel 0 have queued still goes out.
  void close(CloseCause cause);
  // Ends everything at once; `cause` is for channel 0.
  void end(CloseCause cause);
  // Channel 0 has ended, or its Close has been collected.
  bool is_over() const { return channels_.empty(); }

 private:
  class Channel;
  using ChannelPtr = std::shared_ptr<Channel>;
  struct Packet;

  ChannelPtr add_channel(std::uint32_t id, Caller caller);
  ChannelPtr find_channel(std::uint32_t id) const;
  void remove_channel(const ChannelPtr& channel, CloseCause cause);
  void remove_channels(bool spare_finishing);
  void want_turn(const ChannelPtr& channel);
  void take_turn(const ChannelPtr& channel, std::string& out);
  Result<> handle(const Packet& packet);
  void offer_arrivals();

  Loop& loop_;
  Callback on_output_;
  std::unordered_map<std::uint32_t, ChannelPtr> channels_;
  ChannelPtr own_;
  std::uint32_t next_id_;
  bool closing_ = false;

  std::string credits_;
  std::deque<ChannelPtr> unannounced_;  // Their Open waits for earlier frames of channel 0.
  std::deque<ChannelPtr> ready_;

  std::string header_;  // Of the packet that is arriving.
  std::uint32_t data_channel_ = 0;
  std::size_t data_left_ = 0;
  std::deque<ConnectionPtr> arrivals_;  // Opened by the other side, and not yet accepted.
  std::shared_ptr<OnConnection> on_channel_;
};

}  // namespace sluice::net
