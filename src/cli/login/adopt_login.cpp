// What the PAM module runs, so that sshd loads none of Sluice's protocol:
//   sluice adopt-login NODE UID PID guess|ask ADDRESS PORT OWN_PORT
// It prints the verdict, and then lines of "KIND VALUE".
#include <array>
#include <memory>

#include "cli/client.h"
#include "cli/command.h"
#include "wire/logins.h"

namespace sluice::cli {
namespace {

Result<wire::LoginAdopted> ask_node(wire::AdoptLogin request) {
  auto reply = Client().exchange(request);
  if (const auto* redirect = reply ? std::get_if<wire::Redirect>(&*reply) : nullptr) {
    request.node.clear();
    reply = Client(redirect->socket).exchange(request);
  }
  return Client::as<wire::LoginAdopted>(std::move(reply));
}

int run_adopt_login(int argc, char** argv) {
  constexpr std::array<std::string_view, 4> kVerdicts{"no-job", "several-jobs", "not-adopted", "adopted"};
  const auto user = argc == 8 ? parse_number<UserId>(argv[2]) : std::nullopt;
  if (!user) {
    print_error("only the PAM module runs this");
    return 2;
  }
  const wire::Login login{
      *user,
      parse_number<std::uint32_t>(argv[3]).value_or(0),
      {argv[5], parse_number<std::uint16_t>(argv[6]).value_or(0), parse_number<std::uint16_t>(argv[7]).value_or(0)},
      std::string_view(argv[4]) == "guess"};
  const auto answer = ask_node({argv[1], std::make_shared<wire::Login>(login)});
  if (!answer) {
    print(format("failed\nwhy {}\n", printable(describe(answer.error()))));
    return 1;
  }
  const auto& [verdict, job, failure, variables, namespaces] = *answer->adoption;
  print(format("{}\njob {}\nwhy {}\n", kVerdicts.at(static_cast<std::size_t>(verdict)), job, printable(failure)));
  for (const auto& variable : variables) print(format("display {}\n", printable(variable)));
  for (const auto& path : namespaces) print(format("namespace {}\n", printable(path)));
  return 0;
}

const Command kAdoptLogin{"adopt-login", run_adopt_login, Command::kInternal};

}  // namespace
}  // namespace sluice::cli
