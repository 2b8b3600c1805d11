#include "profgate/util/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <list>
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

/// Starts on another core than its creator's, and is then free to run on any. Left to the scheduler, a new
/// thread may share its creator's core for longer than a whole comparison takes.
class HelperThread {
 public:
  /// If no thread can be had, `work` is not called.
  explicit HelperThread(std::function<void()> work) : work_(std::move(work)) {
    pthread_attr_t attributes;
    ::pthread_attr_init(&attributes);
    if (::sched_getaffinity(0, sizeof cores_, &cores_) == 0 && CPU_COUNT(&cores_) > 1) {
      cpu_set_t others = cores_;
      CPU_CLR(::sched_getcpu(), &others);
      ::pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    started_ = ::pthread_create(&thread_, &attributes, run, this) == 0;
    ::pthread_attr_destroy(&attributes);
  }
  HelperThread(const HelperThread&) = delete;
  HelperThread& operator=(const HelperThread&) = delete;
  ~HelperThread() {
    if (started_) {
      ::pthread_join(thread_, nullptr);
    }
  }

  [[nodiscard]] bool started() const { return started_; }

 private:
  static void* run(void* opaque) {
    const auto& self = *static_cast<const HelperThread*>(opaque);
    ::sched_setaffinity(0, sizeof self.cores_, &self.cores_);
    self.work_();
    return nullptr;
  }

  std::function<void()> work_;
  cpu_set_t cores_{};
  pthread_t thread_{};
  bool started_ = false;
};

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  static std::atomic<std::ptrdiff_t> spare_threads = thread_limit() - 1;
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
  const auto help = [&] {
    work();
    ++spare_threads;
  };
  {
    std::list<HelperThread> helpers;
    while (helpers.size() + 1 < count) {
      if (spare_threads-- <= 0 || !helpers.emplace_back(help).started()) {
        ++spare_threads;
        break;
      }
    }
    work();
  }
  for (const auto& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& task) {
  constexpr std::size_t size = 4096;
  parallel_for((count + size - 1) / size,
               [&](std::size_t i) { task(i * size, std::min(count, (i + 1) * size)); });
}

}  // namespace profgate
