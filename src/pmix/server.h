// libpmix's server, with the step's hub as the rest of the world. libpmix allows one in a process, and calls it from a
// thread of its own.
#pragma once

#include "mpi/messages.h"

namespace sluice::pmix {

// Safe from any thread.
void tell_supervisor(const mpi::Message& message);

// The setup must outlive the server.
Result<> start_server(const mpi::PmixSetup& setup);
void on_hub_message(mpi::Message message);
// Removes the files that tasks have asked to have removed. The process must then exit.
void stop_server();

}  // namespace sluice::pmix
