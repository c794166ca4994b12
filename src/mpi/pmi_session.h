// One task's conversation on PMI_FD. It begins in PMI-1's form, and goes on in the version that the task asks for.
// Another program of the same task may begin it again.
#pragma once

#include "mpi/pmi_wire.h"
#include "mpi/pmi_world.h"
#include "mpi/poller.h"

namespace sluice::mpi {

class PmiSession {
 public:
  PmiSession(Poller& poller, PmiWorld& world, Rank rank);

  // Returns the task's end.
  Result<UniqueFd> open();
  void drain() { stream_.drain(); }

 private:
  enum class Version : std::uint8_t { None, One, Two };
  using Respond = std::function<void(const PmiCommand&)>;

  void on_input(std::string_view bytes);
  // Each returns how many bytes it used: none if the command is not yet whole.
  Result<std::size_t> take_line(std::string_view input);
  Result<std::size_t> take_counted(std::string_view input);
  void respond(const PmiCommand& response);
  // Answers later, and counts the request as waiting until then.
  Result<Respond> respond_later();
  void refuse(std::string_view why);

  // In pmi1_commands.cpp.
  Result<> serve_init(const PmiCommand& request);
  Result<> serve_pmi1(const PmiCommand& request);
  void skip_spawn_line(std::string_view line);
  // In pmi2_commands.cpp.
  Result<> serve_pmi2(const PmiCommand& request);
  Result<> serve_pmi2_later(const PmiCommand& request, PmiCommand response);

  Result<> serve_name(NameVerb verb, std::string_view service, std::string_view port, PmiCommand response);

  PmiWorld& world_;
  Rank rank_;
  Stream stream_;
  std::string inbox_;
  Version version_ = Version::None;
  std::size_t waiting_requests_ = 0;
  // A PMI-1 spawn spans lines: "totspawns=N" sections, of which only the last is answered.
  struct Spawn {
    std::string sections;
    std::string section;
  };
  std::optional<Spawn> spawn_;
};

}  // namespace sluice::mpi
