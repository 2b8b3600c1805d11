#include "profgate/util/launcher.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <type_traits>

#include "profgate/util/error.hpp"
#include "profgate/util/interrupt.hpp"

namespace profgate {
namespace {

bool has_news(int socket, int milliseconds) {
  pollfd entry{.fd = socket, .events = POLLIN};
  return ::poll(&entry, 1, milliseconds) > 0;
}

/// Moves values through the socket in one direction. Both ends are one program, so raw bytes will do.
class LauncherChannel {
 public:
  enum class Direction { send, receive };
  LauncherChannel(int socket, Direction direction) : socket_(socket), direction_(direction) {}

  void move(ProcessRequest& request) {
    move(request.words);
    move(request.folder);
    move(request.environment);
    move(request.input);
    move(request.timeout_seconds);
    move(request.exec_trace);
    move(request.file_trace);
    move(request.measured);
    move(request.only);
    move(request.own_paths);
  }

  void move(ProcessResult& result) {
    move(result.status);
    move(result.log);
    move(result.programs);
    move(result.threaded_programs);
  }

 private:
  template <class Value>
  void move(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      move_bytes(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      std::size_t size = value.size();
      move(size);
      value.resize(size);
      if constexpr (std::is_same_v<Value, std::string>) {
        move_bytes(value.data(), size);
      } else {
        for (auto& item : value) {
          move(item);
        }
      }
    }
  }

  void move_bytes(char* bytes, std::size_t size) const {
    while (size > 0) {
      if (direction_ == Direction::receive && !has_news(socket_, 100)) {
        throw_if_interrupted();
        continue;
      }
      const auto moved = direction_ == Direction::send ? ::send(socket_, bytes, size, MSG_NOSIGNAL)
                                                       : ::recv(socket_, bytes, size, 0);
      if (moved <= 0) {
        throw_if_interrupted();
        throw Error("the process that starts commands ended unexpectedly");
      }
      bytes += moved;
      size -= static_cast<std::size_t>(moved);
    }
  }

  int socket_;
  Direction direction_;
};

/// Ends when the other end closes. It must never unwind into its copy of the parent's objects.
[[noreturn]] void serve_launches(int socket, const std::filesystem::path& scratch) {
  try {
    while (true) {
      ProcessRequest request;
      LauncherChannel(socket, LauncherChannel::Direction::receive).move(request);
      ProcessResult result = run_process(request, [&] { return has_news(socket, 0); });
      LauncherChannel(socket, LauncherChannel::Direction::send).move(result);
    }
  } catch (...) {
    std::error_code gone;
    std::filesystem::remove_all(scratch, gone);
    ::_exit(0);
  }
}

}  // namespace

Launcher::Launcher(const std::filesystem::path& scratch) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw error_from_errno("cannot start a process");
  }
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  helper_ = ::fork();
  if (helper_ < 0) {
    throw error_from_errno("cannot start a process");
  }
  if (helper_ == 0) {
    socket_ = Descriptor();
    ::setsid();  // A signal to profgate's whole group must not take the helper before the command.
    serve_launches(far_end.get(), scratch);
  }
}

Launcher::~Launcher() { stop(); }

void Launcher::stop() {
  if (socket_) {
    ::shutdown(socket_.get(),
               SHUT_RDWR);  // A later Launcher's helper holds a copy, so closing is not enough.
    socket_ = Descriptor();
    while (::waitpid(helper_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
}

ProcessResult Launcher::run(const ProcessRequest& request) {
  throw_if_interrupted();
  ProcessRequest outgoing = request;
  ProcessResult result;
  try {
    LauncherChannel(socket_.get(), LauncherChannel::Direction::send).move(outgoing);
    LauncherChannel(socket_.get(), LauncherChannel::Direction::receive).move(result);
  } catch (const Error&) {
    stop();  // The command must be gone before the caller removes its files.
    throw;
  }
  throw_if_interrupted();
  return result;
}

}  // namespace profgate
