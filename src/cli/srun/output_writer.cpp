#include "cli/srun/output_writer.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace sluice::cli {
namespace {

constexpr std::size_t kSmallPiece = 16 << 10;

// Returns an errno. Another process may have made the descriptor non-blocking.
int write_whole(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (pollfd room{.fd = fd, .events = POLLOUT}; errno == EAGAIN) {
      ::poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

}  // namespace

struct OutputWriter::Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::pair<int, std::string>> pieces;
  std::vector<int> broken;
  std::size_t backlog = 0;
  std::optional<std::size_t> wake_at;
  int failure = 0;
  bool closed = false;
  bool has_thread = true;
  UniqueFd event{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};

  void write_next(std::unique_lock<std::mutex>& lock) {
    const auto [fd, bytes] = std::move(pieces.front());
    pieces.pop_front();
    const bool skip = std::ranges::count(broken, fd) != 0;
    lock.unlock();
    const int error = skip ? 0 : write_whole(fd, bytes);
    lock.lock();
    backlog -= bytes.size();
    if (error != 0) broken.push_back(fd);
    if (failure == 0) failure = error;
    if (error == 0 && (!wake_at || backlog > *wake_at)) return;
    wake_at.reset();
    ::eventfd_write(event.get(), 1);
  }

  void serve() {
    std::unique_lock lock(mutex);
    while (!closed) pieces.empty() ? changed.wait(lock) : write_next(lock);
  }
};

OutputWriter::~OutputWriter() {
  if (!queue_) return;
  const std::lock_guard lock(queue_->mutex);
  queue_->closed = true;
  queue_->changed.notify_one();
}

void OutputWriter::write(int fd, std::string bytes) {
  if (bytes.empty()) return;
  if (!queue_) {
    queue_ = std::make_shared<Queue>();
    try {
      std::thread([queue = queue_] { queue->serve(); }).detach();
    } catch (const std::system_error&) {
      queue_->has_thread = false;  // At the limit of processes, blocking is better than failing.
    }
  }
  std::unique_lock lock(queue_->mutex);
  auto& pieces = queue_->pieces;
  queue_->backlog += bytes.size();
  if (!pieces.empty() && pieces.back().first == fd && pieces.back().second.size() + bytes.size() <= kSmallPiece) {
    pieces.back().second += bytes;
  } else {
    pieces.emplace_back(fd, std::move(bytes));
  }
  if (!queue_->has_thread) queue_->write_next(lock);
  lock.unlock();
  queue_->changed.notify_one();
}

void OutputWriter::watch(Poller& poller, std::size_t bytes) {
  if (!queue_) return;
  const std::lock_guard lock(queue_->mutex);
  if (queue_->backlog <= bytes) return poller.wake_at(0);
  queue_->wake_at = bytes;
  watch_for_failure(poller);
}

void OutputWriter::watch_for_failure(Poller& poller) {
  if (!queue_) return;
  poller.watch(queue_->event.get(), POLLIN, [fd = queue_->event.get()] {
    eventfd_t count = 0;
    ::eventfd_read(fd, &count);
  });
}

std::size_t OutputWriter::backlog() const {
  if (!queue_) return 0;
  const std::lock_guard lock(queue_->mutex);
  return queue_->backlog;
}

int OutputWriter::failure() const {
  if (!queue_) return 0;
  const std::lock_guard lock(queue_->mutex);
  return queue_->failure;
}

}  // namespace sluice::cli
