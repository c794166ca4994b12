#include "libpmi2/connection.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace sluice::libpmi2 {

using mpi::PmiCommand;

bool Connection::write_all(std::string_view bytes) {
  const std::scoped_lock lock(writing_);
  ssize_t count = 0;
  for (; !bytes.empty(); bytes.remove_prefix(count)) {
    count = TEMP_FAILURE_RETRY(::send(fd_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count < 0) return false;
  }
  return true;
}

std::optional<std::string> Connection::read_exactly(std::size_t count) const {
  std::string bytes(count, '\0');
  for (std::size_t filled = 0; filled < count;) {
    const auto more = TEMP_FAILURE_RETRY(::read(fd_, &bytes[filled], count - filled));
    if (more <= 0) return std::nullopt;
    filled += more;
  }
  return bytes;
}

std::optional<PmiCommand> Connection::read_response() const {
  const auto header = read_exactly(mpi::kPmi2LengthBytes);
  const auto length = header ? mpi::parse_pmi2_length(*header) : std::nullopt;
  const auto body = length ? read_exactly(*length) : std::nullopt;
  return body ? mpi::parse_pmi2(*body) : std::nullopt;
}

bool Connection::greet() {
  if (!write_all("cmd=init pmi_version=2 pmi_subversion=0\n")) return false;
  std::string line;
  for (auto byte = read_exactly(1); byte != "\n"; byte = read_exactly(1)) {
    if (!byte || line.size() == mpi::kMaxPmiCommandBytes) return false;
    line += *byte;
  }
  const auto response = mpi::parse_pmi1(line);
  return response && response->number("rc").value_or(0) == 0 && response->number("pmi_version") == 2;
}

bool Connection::send(const PmiCommand& request) { return write_all(mpi::write_pmi2(request)); }

std::optional<PmiCommand> Connection::call(PmiCommand request) {
  std::unique_lock lock(mutex_);
  const auto id = std::to_string(++last_id_);
  lock.unlock();
  request.fields.insert(request.fields.begin() + 1, {"thrid", id});
  if (!send(request)) return std::nullopt;

  lock.lock();
  while (!responses_.contains(id)) {
    if (broken_) return std::nullopt;
    if (someone_reads_) {
      changed_.wait(lock);
      continue;
    }
    someone_reads_ = true;
    lock.unlock();
    auto response = read_response();
    lock.lock();
    someone_reads_ = false;
    broken_ = !response;
    if (response) {
      // Some servers leave the id out.
      const auto* owner = response->find("thrid");
      responses_[owner == nullptr ? id : *owner] = *response;
    }
    changed_.notify_all();
  }
  auto response = std::move(responses_.extract(id).mapped());
  if (response.number("rc") != 0) return std::nullopt;
  return response;
}

}  // namespace sluice::libpmi2
