#include "mpi/node_server.h"

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>

#include "base/text.h"
#include "mpi/hub.h"
#include "mpi/pmi_wire.h"

namespace sluice::mpi {
namespace {

// A hub and two nodes' servers. The test plays ranks 0 and 1 on the first node, and 2 on the second.
class Step {
 public:
  explicit Step(UserId user = ::geteuid()) {
    const Layout layout{.job = 7, .step = 1, .node_names = {"a", "b"}, .node_of_rank = {0, 0, 1}};
    const auto send = [this](std::span<const NodeId> nodes, std::string_view piece) {
      for (const NodeId node : nodes) {
        mail_.emplace_back([this, node, bytes = std::string(piece)] { servers_[node]->receive_from_hub(bytes); });
      }
    };
    hub_ = Hub::create(
        {layout, send, [this](int status, const std::string& why) { abort = format("{} {}", status, why); }});
    for (const NodeId node : {0, 1}) {
      const auto send_to_hub = [this, node](const std::string& bytes) {
        mail_.emplace_back([this, node, bytes] { hub_->receive(node, bytes); });
      };
      servers_[node] =
          NodeServer::create({.layout = layout, .node = node, .user = user, .send_to_hub = send_to_hub}).value();
    }
    for (const Rank rank : {0, 1, 2}) tasks[rank] = servers_[rank / 2]->prepare_task(rank).value();
  }

  void settle() {
    for (bool busy = true; busy;) {
      busy = !mail_.empty();
      for (const auto& delivery : std::exchange(mail_, {})) delivery();
      for (const auto& server : servers_) {
        pollfd input{.fd = server->descriptor(), .events = POLLIN};
        if (::poll(&input, 1, 0) != 1) continue;
        server->serve();
        busy = true;
      }
    }
  }

  void write(Rank rank, std::string_view bytes) {
    ::send(tasks[rank].descriptor.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  std::string read(Rank rank) {
    settle();
    std::array<char, 4096> bytes{};
    const auto count = ::recv(tasks[rank].descriptor.get(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
  }

  std::string ask(Rank rank, const std::string& line) {
    write(rank, line + "\n");
    return read(rank);
  }

  // In PMI-2, less the lengths.
  std::string ask2(Rank rank, const std::string& body) {
    write(rank, format("{:<6}{}", body.size(), body));
    const auto answer = read(rank);
    return answer.substr(std::min(answer.size(), kPmi2LengthBytes));
  }

  void init(int version) {
    for (const Rank rank : {0, 1, 2}) {
      EXPECT_EQ(ask(rank, format("cmd=init pmi_version={} pmi_subversion=0", version)),
                format("cmd=response_to_init rc=0 pmi_version={} pmi_subversion={}\n", version, 2 - version));
    }
  }

  void end(Rank rank) {
    tasks[rank].descriptor.reset();
    servers_[rank / 2]->task_ended(rank);
    mail_.emplace_back([this, rank] { hub_->task_ended(rank); });
    settle();
  }

  std::array<TaskSetup, 3> tasks;
  std::string abort;

 private:
  std::unique_ptr<Hub> hub_;
  std::array<std::unique_ptr<NodeServer>, 2> servers_;
  std::deque<std::function<void()>> mail_;
};

TEST(NodeServer, SharesValuesAtABarrier) {
  Step step;
  step.init(1);
  EXPECT_EQ(step.ask(0, "cmd=get_my_kvsname"), "cmd=my_kvsname rc=0 kvsname=sluice.7.1\n");
  EXPECT_EQ(step.ask(0, "cmd=put kvsname=sluice.7.1 key=k value=v"), "cmd=put_result rc=0\n");
  EXPECT_EQ(step.ask(2, "cmd=get kvsname=sluice.7.1 key=k"), "cmd=get_result rc=-1 msg=key_not_found\n");
  EXPECT_EQ(step.ask(0, "cmd=barrier_in"), "");
  EXPECT_EQ(step.ask(2, "cmd=barrier_in"), "");
  EXPECT_EQ(step.ask(1, "cmd=barrier_in"), "cmd=barrier_out rc=0\n");
  EXPECT_EQ(step.read(2), "cmd=barrier_out rc=0\n");
  EXPECT_EQ(step.ask(2, "cmd=get kvsname=sluice.7.1 key=k"), "cmd=get_result rc=0 value=v\n");
  EXPECT_EQ(step.ask(2, "cmd=get kvsname=sluice.7.1 key=PMI_process_mapping"),
            "cmd=get_result rc=0 value=(vector,(0,1,2),(1,1,1))\n");
}

TEST(NodeServer, TakesACommandByteByByte) {
  Step step;
  step.init(2);
  for (const char byte : std::string_view("14    cmd=job-getid")) {
    step.write(0, {&byte, 1});
    EXPECT_EQ(step.read(0), "");
  }
  step.write(0, ";");
  EXPECT_EQ(step.read(0), "    45cmd=job-getid-response;rc=0;jobid=sluice.7.1;");
}

TEST(NodeServer, HoldsKeysAndValuesToTheirLimits) {
  Step step;
  step.init(1);
  const auto put = [&](std::size_t key, std::size_t value) {
    return step.ask(
        0, format("cmd=put kvsname=sluice.7.1 key={} value={}", std::string(key, 'k'), std::string(value, 'v')));
  };
  EXPECT_EQ(put(64, 1024), "cmd=put_result rc=0\n");
  EXPECT_EQ(put(65, 1), "cmd=put_result rc=-1 msg=a_key_has_1_to_64_bytes\n");
  EXPECT_EQ(put(1, 1025), "cmd=put_result rc=-1 msg=a_value_has_at_most_1024_bytes\n");
  EXPECT_EQ(step.ask(0, "cmd=put kvsname=other key=k value=v"), "cmd=put_result rc=-1 msg=no_such_kvsname\n");
}

TEST(NodeServer, PublishesNamesAcrossNodes) {
  Step step;
  step.init(1);
  EXPECT_EQ(step.ask(0, "cmd=publish_name service=s port=p"), "cmd=publish_result rc=0 info=ok\n");
  EXPECT_EQ(step.ask(2, "cmd=publish_name service=s port=q"), "cmd=publish_result rc=1 info=failed\n");
  EXPECT_EQ(step.ask(2, "cmd=lookup_name service=s"), "cmd=lookup_result rc=0 info=ok port=p\n");
  EXPECT_EQ(step.ask(2, "cmd=unpublish_name service=s"), "cmd=unpublish_result rc=0 info=ok\n");
  EXPECT_EQ(step.ask(1, "cmd=lookup_name service=s"), "cmd=lookup_result rc=1 info=failed\n");
}

TEST(NodeServer, DeclinesToSpawnAndGoesOn) {
  Step step;
  step.init(1);
  EXPECT_EQ(step.ask(0, "mcmd=spawn\nexecname=a b\ntotspawns=2\nspawnssofar=1\nendcmd"), "");
  EXPECT_EQ(step.ask(0, "mcmd=spawn\ntotspawns=2\nspawnssofar=2\nendcmd"),
            "cmd=spawn_result rc=-1 msg=spawning_is_not_supported\n");
  EXPECT_EQ(step.ask(0, "cmd=init pmi_version=2"), "cmd=response_to_init rc=0 pmi_version=2 pmi_subversion=0\n");
  EXPECT_EQ(step.ask2(0, "cmd=spawn;"), "cmd=spawn-response;rc=1;errmsg=this command is not supported;");
}

TEST(NodeServer, AnswersOtherThreadsWhileOneAwaitsANodeAttribute) {
  Step step;
  step.init(2);
  EXPECT_EQ(step.ask2(0, "cmd=info-getnodeattr;thrid=1;key=k;wait=TRUE;"), "");
  EXPECT_EQ(step.ask2(0, "cmd=info-getjobattr;thrid=2;key=universeSize;"),
            "cmd=info-getjobattr-response;thrid=2;rc=0;found=TRUE;flag=TRUE;value=3;");
  step.ask2(2, "cmd=info-putnodeattr;key=k;value=elsewhere;");
  EXPECT_EQ(step.read(0), "");
  step.ask2(1, "cmd=info-putnodeattr;key=k;value=a;;b;");
  EXPECT_TRUE(step.read(0).ends_with("thrid=1;rc=0;found=TRUE;flag=TRUE;value=a;;b;"));
}

TEST(NodeServer, HearsTheAbortOfATaskThatHasExited) {
  Step step;
  step.init(1);
  step.write(2, "cmd=abort exitcode=7\n");
  step.end(2);
  EXPECT_EQ(step.abort, "7 task 2 aborted the MPI program with status 7");
}

TEST(NodeServer, AbortsOnlyWhenSomeoneWaitsForAnEndedTask) {
  for (const Rank ended : {1, 2}) {
    for (const bool ends_first : {true, false}) {
      Step step;
      step.init(1);
      if (ends_first) step.end(ended);
      EXPECT_EQ(step.abort, "");
      step.ask(0, "cmd=barrier_in");
      step.ask(3 - ended, "cmd=barrier_in");
      if (!ends_first) step.end(ended);
      EXPECT_EQ(step.abort, format("0 task {} has ended, but other tasks wait for it in an MPI fence", ended));
    }
  }
}

TEST(NodeServer, EndsTheStepOfATaskThatBreaksTheProtocol) {
  const std::string first = "cmd=init pmi_version=1\n";
  const std::string second = "cmd=init pmi_version=2\n";
  const std::pair<std::string, std::string> cases[] = {
      {"hello\x1b\n", "malformed command '" + printable("hello\x1b") + "'"},
      {"cmd=barrier_in\n", "'barrier_in' came before init"},
      {"cmd=init\n", "init names no version"},
      {first + "cmd=dance\n", "unknown command 'dance'"},
      {first + "cmd=barrier_in\ncmd=barrier_in\n", "it entered a fence that it was already in"},
      {std::string(65537, 'x'), "a line exceeds 65536 bytes"},
      {second + "999999", "a command must begin with a length of 1 to 65536 bytes"},
      {second + "     3a=b", "malformed command 'a=b'"},
  };
  for (const auto& [input, why] : cases) {
    Step step;
    step.write(0, input);
    step.settle();
    EXPECT_EQ(step.abort, "0 task 0 broke the PMI protocol: " + why);
  }
}

TEST(NodeServer, BoundsTheAnswersThatATaskDoesNotRead) {
  Step step;
  step.init(1);
  step.ask(0, "cmd=put kvsname=sluice.7.1 key=k value=" + std::string(1000, 'v'));
  for (int request = 0; request < 5000 && step.abort.empty(); ++request) {
    step.write(0, "cmd=get kvsname=sluice.7.1 key=k\n");
    step.settle();
  }
  EXPECT_EQ(step.abort, "0 task 0 broke the PMI protocol: it does not read its answers");
}

UniqueFd connect_to_pmix(const TaskSetup& task) {
  const auto& uri =
      *std::ranges::find_if(task.environment, [](auto& each) { return each.starts_with("PMIX_SERVER_URI"); });
  const auto port = parse_number<std::uint16_t>(split(uri, ":").back()).value();
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  UniqueFd fd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  EXPECT_EQ(::connect(fd.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  return fd;
}

TEST(NodeServer, HangsUpOnAnotherUser) {
  Step step(::geteuid() + 1);
  const auto connection = connect_to_pmix(step.tasks[0]);
  step.settle();
  EXPECT_EQ(read_all(connection.get()).value(), "");
  EXPECT_EQ(step.abort, "");
}

TEST(NodeServer, IgnoresAConnectionThatIsAlreadyGone) {
  for (const int linger_on : {0, 1}) {
    Step step;
    const linger reset{.l_onoff = linger_on};
    ::setsockopt(connect_to_pmix(step.tasks[0]).get(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    step.settle();
    EXPECT_EQ(step.abort, "");
  }
}

// No sluice-pmix lies beside this program.
TEST(NodeServer, SaysWhyThePmixServerCannotStart) {
  Step step;
  const auto connection = connect_to_pmix(step.tasks[2]);
  step.settle();
  EXPECT_TRUE(step.abort.starts_with("0 the PMIx server on b failed: /")) << step.abort;
  EXPECT_TRUE(step.abort.ends_with("/sluice-pmix: No such file or directory")) << step.abort;
}

TEST(NodeServer, LeavesNoDescriptorAndNoVariableToInherit) {
  const auto descriptors = [] { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")); };
  const auto before = descriptors();
  {
    const Step step;
    for (const auto& entry : step.tasks[0].environment) {
      EXPECT_TRUE(entry.starts_with("OMPI_") || is_launcher_variable(split_once(entry, '=').before)) << entry;
    }
  }
  EXPECT_EQ(descriptors(), before);
  EXPECT_FALSE(is_launcher_variable("PMIX_MCA_gds"));
}

}  // namespace
}  // namespace sluice::mpi
