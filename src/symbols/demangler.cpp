#include "symbols/demangler.hpp"

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, in conflict with glibc
#include <fmt/core.h>
#include <libiberty/demangle.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <csignal>
#include <ctime>
#include <new>
#include <span>

#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::symbols {
namespace {

/// Above this length libiberty refuses a name, unless the caller vouches for the stack.
constexpr std::size_t longest_ordinary_name = DEMANGLE_RECURSION_LIMIT / 2;
constexpr std::size_t longest_mangled_name = 250'000;
constexpr std::size_t largest_demangler_stack = std::size_t{256} << 20U;
/// Of processor time, for one name. A real one takes a thousandth of it.
constexpr std::time_t most_demangling_seconds = 1;

enum class Outcome { not_mangled, demangled, too_slow };

/// The text goes into `room`, so that libiberty can be left at any moment, and nothing throws through it.
struct Demangling {
  std::string mangled;
  int options = 0;
  std::span<char> room;
  std::size_t used = 0;
  Outcome outcome = Outcome::not_mangled;
  std::jmp_buf give_up{};
};

/// Back references let a short symbol stand for exponentially much text, and the callback cannot say stop.
void append_demangled(const char* piece, std::size_t size, void* opaque) {
  auto& job = *static_cast<Demangling*>(opaque);
  if (size > job.room.size() - job.used) {
    std::longjmp(job.give_up, 1);
  }
  std::ranges::copy(std::span(piece, size), job.room.subspan(job.used).begin());
  job.used += size;
}

/// libiberty searches packs, backtracks in conversion operators, and counts through Rust's lifetime binders,
/// all without printing. Each can take exponential time.
bool may_take_long(std::string_view symbol) {
  static constexpr auto codes = std::to_array<std::string_view>({"Dp", "sp", "sZ", "sP", "cv"});
  return symbol.starts_with("_R")
             ? contains(symbol, "G")
             : std::ranges::any_of(codes, [&](std::string_view code) { return contains(symbol, code); });
}

/// Makes this thread give the job up when its time is spent.
std::optional<timer_t> start_demangling_timer(Demangling& job) {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_NODEFER;
    action.sa_sigaction = [](int, siginfo_t* signal, void*) {
      if (signal->si_code == SI_TIMER) {
        auto& late = *static_cast<Demangling*>(signal->si_value.sival_ptr);
        late.outcome = Outcome::too_slow;
        std::longjmp(late.give_up, 1);
      }
    };
    return ::sigaction(SIGVTALRM, &action, nullptr);
  }();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGVTALRM;
  event.sigev_value.sival_ptr = &job;
  event._sigev_un._tid = ::gettid();
  timer_t timer{};
  if (::timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) {
    return std::nullopt;
  }
  const itimerspec limit{.it_value = {.tv_sec = most_demangling_seconds}};
  ::timer_settime(timer, 0, &limit, nullptr);
  return timer;
}

void run_libiberty(Demangling& job) {
  if (setjmp(job.give_up) != 0) {
    return;
  }
  // Older Rust symbols are valid C++ symbols too, so Rust goes first. They end in a hash, "17h...".
  const bool may_be_rust = job.mangled.starts_with("_R") || contains(job.mangled, "17h");
  if (!may_be_rust || rust_demangle_callback(job.mangled.c_str(), 0, append_demangled, &job) == 0) {
    job.used = 0;
    if (cplus_demangle_v3_callback(job.mangled.c_str(), job.options, append_demangled, &job) == 0) {
      return;
    }
  }
  job.outcome = Outcome::demangled;
}

void* demangle_here(void* opaque) {
  auto& job = *static_cast<Demangling*>(opaque);
  const auto timer = may_take_long(job.mangled) ? start_demangling_timer(job) : std::nullopt;
  run_libiberty(job);
  if (timer) {
    ::timer_delete(*timer);
  }
  return nullptr;
}

/// libiberty keeps everything on the stack: its recursion, tables that grow with the name, and one that
/// grows with templates times references.
void demangle_on_large_stack(Demangling& job) {
  const auto count = [&](char c) { return static_cast<std::size_t>(std::ranges::count(job.mangled, c)); };
  const std::size_t stack = 1024 * (job.mangled.size() + 2048) + 64 * count('I') * (count('R') + count('O'));
  if (stack > largest_demangler_stack) {
    return;
  }
  job.options |= DMGL_NO_RECURSE_LIMIT;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t thread{};
  const bool started = pthread_attr_setstacksize(&attributes, stack) == 0 &&
                       pthread_create(&thread, &attributes, demangle_here, &job) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) {
    throw std::bad_alloc();  // Left mangled, the name would slip past the rules.
  }
  pthread_join(thread, nullptr);
}

}  // namespace

std::optional<std::string> run_demangler(std::string_view symbol, Signature signature) {
  // macOS puts an underscore before every symbol; AIX and PPC64 put a dot before code.
  if (symbol.starts_with("__") || symbol.starts_with("._")) {
    symbol.remove_prefix(1);
  }
  if (!(symbol.starts_with("_Z") || symbol.starts_with("_R")) || symbol.size() > longest_mangled_name ||
      symbol.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t longest_text = 16384 + 128 * symbol.size();
  thread_local std::string room;
  room.resize(std::max(room.size(), longest_text));
  Demangling job{.mangled = std::string(symbol),
                 .options = DMGL_ANSI | (signature == Signature::keep ? DMGL_PARAMS : 0),
                 .room = std::span(room).first(longest_text)};
  if (symbol.size() <= longest_ordinary_name) {
    demangle_here(&job);
  } else {
    demangle_on_large_stack(job);
  }
  if (job.outcome == Outcome::too_slow) {
    throw Error(fmt::format("the symbol {} takes too long to demangle", excerpt(symbol)),
                "no compiler writes such a name; record the profile again");
  }
  return job.outcome == Outcome::demangled ? std::optional(room.substr(0, job.used)) : std::nullopt;
}

}  // namespace profgate::symbols
