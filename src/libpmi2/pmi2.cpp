#include "libpmi2/pmi2.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <ranges>

#include "base/text.h"
#include "libpmi2/connection.h"

namespace {

using sluice::libpmi2::Connection;
using sluice::mpi::PmiCommand;

struct Session {
  std::optional<Connection> connection;  // Unset for a program that no launcher started.
  int rank = 0;
  int size = 1;
  int application = 0;
};

// Never destroyed at exit, since a program's own exit handlers may call PMI2_Finalize.
Session* session = nullptr;

bool any_null(std::initializer_list<const void*> pointers) {
  for (const void* pointer : pointers) {
    if (pointer == nullptr) return true;
  }
  return false;
}

// Returns what `use` makes of the response.
template <class Use>
int call(const PmiCommand& request, Use use) {
  if (session == nullptr) return PMI2_ERR_INIT;
  const auto response = session->connection ? session->connection->call(request) : std::nullopt;
  return response ? use(*response) : PMI2_ERR_OTHER;
}

int call(const PmiCommand& request) {
  return call(request, [](const PmiCommand& /*response*/) { return PMI2_SUCCESS; });
}

// Copies as much as fits, and always ends it with a null.
int copy_out(std::string_view text, char* buffer, int size) {
  if (size <= 0) return PMI2_ERR_INVALID_LENGTH;
  buffer[text.copy(buffer, size - 1)] = '\0';
  return text.size() < static_cast<std::size_t>(size) ? PMI2_SUCCESS : PMI2_ERR_INVALID_LENGTH;
}

int put(std::string_view command, const char* key, const char* value) {
  if (any_null({key, value})) return PMI2_ERR_INVALID_ARG;
  if (*key == '\0' || std::strlen(key) > PMI2_MAX_KEYLEN) return PMI2_ERR_INVALID_KEY_LENGTH;
  if (std::strlen(value) > PMI2_MAX_VALLEN) return PMI2_ERR_INVALID_VAL_LENGTH;
  return call(PmiCommand(command).add("key", key).add("value", value));
}

PmiCommand node_query(bool wait) { return PmiCommand("info-getnodeattr").add("wait", wait ? "TRUE" : "FALSE"); }

int get_text(PmiCommand request, const char* name, char* value, int size, int* found) {
  if (any_null({name, value, found})) return PMI2_ERR_INVALID_ARG;
  return call(request.add("key", name), [&](const PmiCommand& response) {
    *found = response.is_true("found") ? 1 : 0;
    return *found == 0 ? PMI2_SUCCESS : copy_out(response.text("value"), value, size);
  });
}

int get_numbers(PmiCommand request, const char* name, int* numbers, int capacity, int* count, int* found) {
  if (any_null({name, numbers, count, found})) return PMI2_ERR_INVALID_ARG;
  return call(request.add("key", name), [&](const PmiCommand& response) {
    *found = response.is_true("found") ? 1 : 0;
    *count = 0;
    for (const auto piece : std::views::split(response.text("value"), ',')) {
      const auto number = sluice::parse_number<int>(std::string_view(piece.begin(), piece.end()));
      if (!number) return PMI2_ERR_INVALID_VAL;
      if (*count >= capacity) return PMI2_ERR_INVALID_LENGTH;
      numbers[(*count)++] = *number;
    }
    return PMI2_SUCCESS;
  });
}

int report(int Session::* member, int* value) {
  if (session == nullptr) return PMI2_ERR_INIT;
  if (value == nullptr) return PMI2_ERR_INVALID_ARG;
  *value = session->*member;
  return PMI2_SUCCESS;
}

bool connect(Session& fresh, std::string_view descriptor) {
  const auto fd = sluice::parse_number<int>(descriptor);
  if (!fd || !fresh.connection.emplace(*fd).greet()) return false;
  PmiCommand request("fullinit");
  if (const char* job = std::getenv("PMI_JOBID")) request.add("pmijobid", job);
  if (const char* rank = std::getenv("PMI_RANK")) request.add("pmirank", rank);
  const auto response = fresh.connection->call(request.add("threaded", "TRUE"));
  if (!response || !response->number("rank") || !response->number("size")) return false;
  fresh.rank = *response->number("rank");
  fresh.size = *response->number("size");
  fresh.application = response->number("appnum").value_or(0);
  return true;
}

void end_session() {
  delete session;
  session = nullptr;
}

}  // namespace

int PMI2_Init(int* spawned, int* size, int* rank, int* appnum) {
  if (any_null({spawned, size, rank, appnum})) return PMI2_ERR_INVALID_ARG;
  if (session == nullptr) {
    session = new Session;
    if (const char* descriptor = std::getenv("PMI_FD"); descriptor != nullptr && !connect(*session, descriptor)) {
      end_session();
      return PMI2_ERR_OTHER;
    }
  }
  *spawned = 0;
  *size = session->size;
  *rank = session->rank;
  *appnum = session->application;
  return PMI2_SUCCESS;
}

int PMI2_Finalize() {
  const int result = session != nullptr && !session->connection ? PMI2_SUCCESS : call(PmiCommand("finalize"));
  end_session();
  return result;
}

int PMI2_Initialized() { return session == nullptr ? 0 : 1; }

int PMI2_Abort(int flag, const char msg[]) {
  const auto text = std::string_view(msg == nullptr ? "" : msg).substr(0, PMI2_MAX_VALLEN);
  const auto request = PmiCommand("abort").add("isworld", flag == 0 ? "FALSE" : "TRUE").add("msg", text);
  // The step may be killed as soon as the request is sent.
  std::fflush(nullptr);
  if (session == nullptr || !session->connection || !session->connection->send(request)) {
    std::fprintf(stderr, "%s\n", std::string(text).c_str());
  }
  std::exit(EXIT_FAILURE);
}

int PMI2_Job_GetId(char jobid[], int jobid_size) {
  if (jobid == nullptr) return PMI2_ERR_INVALID_ARG;
  return call(PmiCommand("job-getid"),
              [&](const PmiCommand& response) { return copy_out(response.text("jobid"), jobid, jobid_size); });
}

int PMI2_Job_GetRank(int* rank) { return report(&Session::rank, rank); }

int PMI2_Info_GetSize(int* size) { return report(&Session::size, size); }

int PMI2_KVS_Put(const char key[], const char value[]) { return put("kvs-put", key, value); }

int PMI2_KVS_Fence() { return call(PmiCommand("kvs-fence")); }

int PMI2_KVS_Get(const char* jobid, int src_pmi_id, const char key[], char value[], int maxvalue, int* vallen) {
  if (any_null({key, value, vallen})) return PMI2_ERR_INVALID_ARG;
  PmiCommand request("kvs-get");
  request.add("jobid", jobid == nullptr ? "" : jobid).add("srcid", src_pmi_id).add("key", key);
  return call(request, [&](const PmiCommand& response) {
    if (!response.is_true("found")) return PMI2_ERR_OTHER;
    const auto text = response.text("value");
    const int length = text.size();
    *vallen = copy_out(text, value, maxvalue) == PMI2_SUCCESS ? length : -(length + 1);
    return PMI2_SUCCESS;
  });
}

int PMI2_Info_PutNodeAttr(const char name[], const char value[]) { return put("info-putnodeattr", name, value); }

int PMI2_Info_GetNodeAttr(const char name[], char value[], int valuelen, int* found, int waitfor) {
  return get_text(node_query(waitfor != 0), name, value, valuelen, found);
}

int PMI2_Info_GetNodeAttrIntArray(const char name[], int array[], int arraylen, int* outlen, int* found) {
  return get_numbers(node_query(false), name, array, arraylen, outlen, found);
}

int PMI2_Info_GetJobAttr(const char name[], char value[], int valuelen, int* found) {
  return get_text(PmiCommand("info-getjobattr"), name, value, valuelen, found);
}

int PMI2_Info_GetJobAttrIntArray(const char name[], int array[], int arraylen, int* outlen, int* found) {
  return get_numbers(PmiCommand("info-getjobattr"), name, array, arraylen, outlen, found);
}

int PMI2_Nameserv_publish(const char service_name[], const MPID_Info* /*info_ptr*/, const char port[]) {
  if (any_null({service_name, port})) return PMI2_ERR_INVALID_ARG;
  return call(PmiCommand("name-publish").add("name", service_name).add("port", port).add("infokeycount", 0));
}

int PMI2_Nameserv_lookup(const char service_name[], const MPID_Info* /*info_ptr*/, char port[], int portLen) {
  if (any_null({service_name, port})) return PMI2_ERR_INVALID_ARG;
  return call(PmiCommand("name-lookup").add("name", service_name).add("infokeycount", 0),
              [&](const PmiCommand& response) { return copy_out(response.text("value"), port, portLen); });
}

int PMI2_Nameserv_unpublish(const char service_name[], const MPID_Info* /*info_ptr*/) {
  if (service_name == nullptr) return PMI2_ERR_INVALID_ARG;
  return call(PmiCommand("name-unpublish").add("name", service_name).add("infokeycount", 0));
}

int PMIX_Ring(const char value[], int* rank, int* ranks, char left[], char right[], int maxvalue) {
  if (any_null({value, rank, ranks, left, right})) return PMI2_ERR_INVALID_ARG;
  if (std::strlen(value) > PMI2_MAX_VALLEN) return PMI2_ERR_INVALID_VAL_LENGTH;
  const auto request = PmiCommand("ring").add("ring-count", 1).add("ring-left", value).add("ring-right", value);
  return call(request, [&](const PmiCommand& response) {
    *rank = response.number("ring-count").value_or(session->rank);
    *ranks = session->size;
    const int result = copy_out(response.text("ring-left"), left, maxvalue);
    return result == PMI2_SUCCESS ? copy_out(response.text("ring-right"), right, maxvalue) : result;
  });
}

int PMI2_Job_Spawn(int /*count*/, const char* /*cmds*/[], int /*argcs*/[], const char** /*argvs*/[],
                   const int /*maxprocs*/[], const int /*info_keyval_sizes*/[], const MPID_Info* /*info_keyvals*/[],
                   int /*preput_keyval_size*/, const MPID_Info* /*preput_keyvals*/[], char /*jobId*/[],
                   int /*jobIdSize*/, int /*errors*/[]) {
  return PMI2_ERR_OTHER;
}

int PMI2_Job_Connect(const char /*jobid*/[], PMI2_Connect_comm_t* /*conn*/) { return PMI2_ERR_OTHER; }

int PMI2_Job_Disconnect(const char /*jobid*/[]) { return PMI2_ERR_OTHER; }
