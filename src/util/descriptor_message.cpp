#include "profgate/util/descriptor_message.hpp"

#include <sys/socket.h>

#include <array>
#include <cstring>

namespace profgate {
namespace {

/// It points into itself, so it stays where it is made.
struct OneDescriptorMessage {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control.data(), .msg_controllen = control.size()};
};

}  // namespace

bool send_descriptor(int socket, int descriptor) {
  OneDescriptorMessage message;
  cmsghdr* const part = CMSG_FIRSTHDR(&message.header);
  *part = {.cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  std::memcpy(CMSG_DATA(part), &descriptor, sizeof descriptor);
  message.header.msg_controllen = descriptor < 0 ? 0 : message.control.size();
  return ::sendmsg(socket, &message.header, MSG_NOSIGNAL) > 0;
}

Descriptor receive_descriptor(int socket) {
  OneDescriptorMessage message;
  int descriptor = -1;
  if (::recvmsg(socket, &message.header, MSG_CMSG_CLOEXEC) > 0 && CMSG_FIRSTHDR(&message.header)) {
    std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof descriptor);
  }
  return Descriptor(descriptor);
}

}  // namespace profgate
