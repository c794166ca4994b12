#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace sluice::controller {

// A thread that does tasks in order, so that the loop never waits for a disk.
class Worker {
 public:
  Worker();
  // Finishes the task in hand, and drops the rest.
  ~Worker();
  void add(std::function<void()> task);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace sluice::controller
