#include "profgate/util/interrupt.hpp"

#include <atomic>
#include <csignal>

#include "profgate/util/error.hpp"

namespace profgate {
namespace {

std::atomic<bool> interrupt_arrived{false};

}  // namespace

void defer_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, [](int) { interrupt_arrived = true; }) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

bool interrupted() { return interrupt_arrived; }

void throw_if_interrupted() {
  if (interrupted()) {
    throw Error("interrupted");
  }
}

}  // namespace profgate
