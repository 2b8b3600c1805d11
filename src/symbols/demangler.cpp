#include "symbols/demangler.hpp"

#define HAVE_DECL_BASENAME 1  // or libiberty declares it again, in conflict with glibc
#include <libiberty/demangle.h>
#include <pthread.h>

#include <algorithm>
#include <csetjmp>

namespace profgate::symbols {
namespace {

/// Above this length libiberty refuses a name, unless the caller vouches for the stack.
constexpr std::size_t longest_ordinary_name = DEMANGLE_RECURSION_LIMIT / 2;
constexpr std::size_t largest_demangler_stack = std::size_t{256} << 20U;

struct Demangling {
  std::string mangled;
  int options = 0;
  std::string text;
  bool succeeded = false;
  std::jmp_buf give_up{};
};

/// Back references let a short symbol stand for exponentially much text, and the callback cannot say stop.
void append_demangled(const char* piece, std::size_t size, void* opaque) {
  auto& job = *static_cast<Demangling*>(opaque);
  if (job.text.size() + size > 16384 + 128 * job.mangled.size()) {
    std::longjmp(job.give_up, 1);
  }
  job.text.append(piece, size);
}

void* demangle_here(void* opaque) {
  auto& job = *static_cast<Demangling*>(opaque);
  if (setjmp(job.give_up) != 0) {
    return nullptr;
  }
  // Older Rust symbols are valid C++ symbols too, so Rust goes first.
  job.succeeded = rust_demangle_callback(job.mangled.c_str(), 0, append_demangled, &job) != 0;
  if (!job.succeeded) {
    job.text.clear();
    job.succeeded = cplus_demangle_v3_callback(job.mangled.c_str(), job.options, append_demangled, &job) != 0;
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
  if (pthread_attr_setstacksize(&attributes, stack) == 0 &&
      pthread_create(&thread, &attributes, demangle_here, &job) == 0) {
    pthread_join(thread, nullptr);
  }
  pthread_attr_destroy(&attributes);
}

}  // namespace

std::optional<std::string> run_demangler(std::string_view symbol, Signature signature) {
  // macOS puts an underscore before every symbol; AIX and PPC64 put a dot before code.
  if (symbol.starts_with("__") || symbol.starts_with("._")) {
    symbol.remove_prefix(1);
  }
  if (!(symbol.starts_with("_Z") || symbol.starts_with("_R")) ||
      symbol.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  Demangling job{.mangled = std::string(symbol),
                 .options = DMGL_ANSI | (signature == Signature::keep ? DMGL_PARAMS : 0)};
  if (symbol.size() <= longest_ordinary_name) {
    demangle_here(&job);
  } else {
    demangle_on_large_stack(job);
  }
  return job.succeeded ? std::optional(std::move(job.text)) : std::nullopt;
}

}  // namespace profgate::symbols
