#include "profgate/util/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <semaphore>
#include <thread>
#include <vector>

#include "profgate/util/text.hpp"

namespace profgate {
namespace {

std::ptrdiff_t thread_limit() {
  const char* setting = std::getenv("PROFGATE_THREADS");
  const auto wanted = parse_i64(setting ? setting : "").value_or(std::thread::hardware_concurrency());
  return std::clamp<std::ptrdiff_t>(wanted, 1, 64);
}

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  static std::counting_semaphore<> spare_threads(thread_limit() - 1);
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        failures[i] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < count && spare_threads.try_acquire()) {
      helpers.emplace_back([&] {
        work();
        spare_threads.release();
      });
    }
    work();
  }
  for (const auto& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

}  // namespace profgate
