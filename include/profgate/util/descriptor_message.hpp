// Hands a file descriptor to another process, through a Unix socket.
#pragma once

#include "profgate/util/descriptor.hpp"

namespace profgate {

/// Safe between a fork and an exec. A negative `descriptor` sends word that there is none.
[[nodiscard]] bool send_descriptor(int socket, int descriptor);
[[nodiscard]] Descriptor receive_descriptor(int socket);

}  // namespace profgate
