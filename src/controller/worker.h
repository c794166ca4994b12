#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace sluice::controller {

// A thread that does tasks in order, so that the loop never waits for a disk.
class Worker {
 public:
  Worker();
  // For tasks in any order. A thread is started only when the others are all busy.
  explicit Worker(std::size_t most_threads) : most_threads_(most_threads) {}
  // Finishes the tasks in hand, and drops the rest.
  ~Worker();
  void add(std::function<void()> task);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::size_t most_threads_ = 1;
  std::size_t busy_ = 0;
  std::vector<std::thread> threads_;
};

}  // namespace sluice::controller
