// Bytes from other processes: frames, channels, messages, PMI, and the store's blocks.
#include <sys/socket.h>

#include <array>
#include <memory>
#include <tuple>

#include "base/text.h"
#include "fuzzer.h"
#include "mpi/hub.h"
#include "mpi/node_server.h"
#include "mpi/pmi_wire.h"
#include "net/multiplexer.h"
#include "store/stretch_block.h"
#include "wire/cloud.h"
#include "wire/clusters.h"
#include "wire/codec.h"
#include "wire/enrolment.h"
#include "wire/node_link.h"
#include "wire/programs.h"
#include "wire/requests.h"
#include "wire/script_calls.h"
#include "wire/socket.h"
#include "wire/supervisor.h"

namespace sluice::fuzz {
namespace {

std::vector<std::string> frames_of(std::string_view bytes, std::size_t piece) {
  std::vector<std::string> frames;
  wire::FrameBuffer buffer;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    buffer.append(bytes.substr(at, piece));
    for (auto frame = buffer.next(); !frame || *frame; frame = buffer.next()) {
      if (!frame) return frames;
      frames.emplace_back(**frame);
    }
  }
  return frames;
}

void framing(std::string_view bytes) { require(frames_of(bytes, 3) == frames_of(bytes, bytes.size())); }

std::string two_frames() {
  std::string bytes;
  for (const auto* body : {"first", ""}) wire::append_frame(bytes, body);
  return bytes;
}

void channels(std::string_view bytes) {
  static net::Loop loop;
  const auto link = std::make_shared<net::Multiplexer>(loop, net::Side::Listener, [] {});
  std::vector<net::ConnectionPtr> opened;
  const auto echo = [](net::Connection& channel) {
    channel.receive([&channel](std::string_view frame) { channel.send(frame); }, [](net::CloseCause) {});
  };
  const auto take_turn = [] {
    loop.post([] { loop.stop(); });
    loop.run();
  };
  echo(link->own());
  link->accept_channels([&](net::ConnectionPtr channel) { echo(*opened.emplace_back(std::move(channel))); });
  for (std::size_t at = 0; at < bytes.size() && !link->is_over() && link->arrived(bytes.substr(at, 29)); at += 29) {
    take_turn();
    link->collect(64);
  }
  link->end(net::CloseCause::Lost);
  take_turn();
}

std::string some_packets() {
  net::Loop loop;
  const auto link = std::make_shared<net::Multiplexer>(loop, net::Side::Dialler, [] {});
  link->own().send("hello");
  const auto channel = link->open_channel({1000, 100});
  channel->send("request");
  std::string bytes = link->collect(1000);
  channel->close();
  return bytes + link->collect(1000);
}

template <class Message>
void round_trip(std::string_view bytes) {
  const auto message = wire::decode<Message>(bytes);
  if (!message) return;
  const std::string clean = wire::encode(*message);
  require(wire::encode(wire::decode<Message>(clean).value()) == clean);
}

template <class... Messages>
void round_trips(std::string_view bytes) {
  (round_trip<Messages>(bytes), ...);
}

// An empty message of each kind.
template <class Variant, class Wrap>
void add_each_kind(std::vector<std::string>& seeds, Wrap wrap) {
  for (std::size_t kind = 1; kind <= std::variant_size_v<Variant>; ++kind) {
    const std::size_t tag = kind << 3 | 2;
    std::string field = tag < 128 ? std::string{static_cast<char>(tag)}
                                  : std::string{static_cast<char>(tag | 128), static_cast<char>(tag >> 7)};
    seeds.push_back(wrap(field + '\0'));
  }
}

std::vector<std::string> message_seeds() {
  const JobSpec spec{.resources = {.min_nodes = 2, .memory_per_cpu = 5}, .name = "a", .arguments = {"x", ""}};
  const auto job = std::make_shared<JobRecord>(JobRecord{.spec = std::make_shared<JobSpec>(spec),
                                                         .array = ArrayPart{.tasks = IndexSet::range(1, 4)},
                                                         .allocation = {.shares = {{.node = "n1", .cpus = 2}}}});
  std::vector seeds{wire::encode(wire::Request{.token = "t", .body = Submit{{spec}, "#!/bin/sh", {{"A=b"}}}}),
                    wire::encode(wire::Request{.body = Cancel{{.jobs = {{7, IndexSet::of(3)}}}, 9}}),
                    wire::encode(wire::ToNode{wire::Launch{job, true, {{"n1"}}}}),
                    wire::encode(wire::FromNode{AttemptEnded{.failure = "why", .steps = {{}}}})};
  add_each_kind<wire::Reply>(seeds, std::identity{});
  add_each_kind<decltype(wire::Request::body)>(
      seeds, [](const std::string& body) { return format("\x1a{}{}", static_cast<char>(body.size()), body); });
  return seeds;
}

std::vector<std::string> letter_seeds() {
  std::vector seeds{wire::encode(wire::Letter{wire::OriginWord{.id = 7, .viable = {{"east"}}, .spec = "spec"}}),
                    wire::encode(wire::Letter{wire::SiblingWord{.id = 7, .refusal = "why"}})};
  add_each_kind<wire::Letter>(seeds, std::identity{});
  return seeds;
}

void pmi(std::string_view bytes) {
  if (const auto command = mpi::parse_pmi2(bytes)) std::ignore = mpi::write_pmi2(*command);
  const mpi::Layout layout{.job = 7, .step = 1, .node_names = {"a"}, .node_of_rank = {0}};
  std::vector<std::string> to_hub;
  std::vector<std::string> to_node;
  const auto hub =
      mpi::Hub::create({layout, [&](auto /*nodes*/, std::string_view piece) { to_node.emplace_back(piece); },
                        [](int, const std::string&) {}});
  const auto server =
      mpi::NodeServer::create(
          {.layout = layout, .send_to_hub = [&](std::string message) { to_hub.push_back(std::move(message)); }})
          .value();
  const auto task = server->prepare_task(0).value();
  for (std::size_t at = 0; at < bytes.size(); at += 61) {
    const auto piece = bytes.substr(at, 61);
    ::send(task.descriptor.get(), piece.data(), piece.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    server->serve();
    for (const auto& message : std::exchange(to_hub, {})) hub->receive(0, message);
    for (const auto& message : std::exchange(to_node, {})) server->receive_from_hub(message);
  }
  server->task_ended(0);
}

std::string pmi2_conversation() {
  std::string bytes = "cmd=init pmi_version=2 pmi_subversion=0\n";
  for (const std::string_view body :
       {"cmd=fullinit;pmirank=0;", "cmd=kvs-put;key=a;value=b;;c;", "cmd=kvs-fence;", "cmd=kvs-get;key=a;",
        "cmd=info-getnodeattr;key=x;wait=TRUE;", "cmd=info-putnodeattr;key=x;value=y;",
        "cmd=info-getjobattr;key=PMI_process_mapping;", "cmd=name-publish;name=s;port=p;", "cmd=abort;msg=m;"}) {
    bytes += format("{:<6}{}", body.size(), body);
  }
  return bytes;
}

void usage_blocks(std::string_view bytes) {
  std::vector<Stretch> stretches;
  std::ignore = store::append_block(stretches, bytes);
}

}  // namespace

std::vector<Fuzzer> wire_fuzzers() {
  return {
      {"framing", framing, {two_frames()}},
      {"channels", channels, {some_packets()}},
      {"messages",
       round_trips<wire::Request, wire::Reply, wire::FromNode, wire::ToNode, wire::ToJob, wire::FromJob,
                   wire::ToSupervisor, wire::FromSupervisor>,
       message_seeds()},
      {"letters",
       round_trips<wire::Letter, wire::ClusterGreeting, wire::Visitor, wire::ClusterQuestion, wire::CloudQuestion,
                   wire::Enrol, wire::ProgramNews, wire::FromScript>,
       letter_seeds()},
      {"pmi",
       pmi,
       {"cmd=init pmi_version=1 pmi_subversion=1\ncmd=get_maxes\ncmd=put kvsname=7.1 key=a value=b\ncmd=barrier_in\n"
        "cmd=get kvsname=7.1 key=a\ncmd=lookup_name service=s\nmcmd=spawn\ntotspawns=1\nspawnssofar=1\nendcmd\n"
        "cmd=finalize\n",
        pmi2_conversation()}},
      {"usage-blocks",
       usage_blocks,
       {store::encode_block(std::array{Stretch{kNow, 60, 1, 2, 3}, Stretch{kNow + 999}})}},
  };
}

}  // namespace sluice::fuzz
