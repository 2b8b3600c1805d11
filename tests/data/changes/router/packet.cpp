#include "router.h"

namespace net {

__attribute__((noinline)) static unsigned settle(unsigned value) {
  for (int i = 0; i < 21; ++i) value = value * 5 + (value >> 3);
  return value;
}

unsigned checksum(const Packet& packet) {
  unsigned sum = packet.address;
  for (int i = 0; i < 48; ++i) {
    sum = (sum << 5) + sum + packet.payload[i] * 31u + (sum >> 11);
  }
  return settle(sum);
}

void scramble(Packet& packet, unsigned seed) {
  for (int i = 0; i < 40; ++i) {
    seed = seed * 1103515245u + 12345u;
    packet.payload[i] = static_cast<unsigned char>(seed >> 16);
  }
  for (int i = 1; i < 36; ++i) {
    if (packet.payload[i] < packet.payload[i - 1]) packet.payload[i] ^= 0x55;
  }
}

unsigned count_flags(const Packet& packet) {
  unsigned flags = 0;
  for (int i = 0; i < 30; ++i) {
    if (packet.payload[i] & 8) flags += i;
  }
  return flags;
}

template <class Step>
__attribute__((noinline)) static unsigned fold(const unsigned* values, int count, Step step) {
  unsigned result = 0;
  for (int i = 0; i < count; ++i) result = step(result, values[i]);
  return result;
}

unsigned shape_traffic(const unsigned* ports, int count) {
  unsigned result = 0;
  result += fold(ports, count, [](unsigned a, unsigned b) {
    for (int i = 0; i < 19; ++i) a = a * 7 + (a >> 5) + b;
    return a;
  });
  result += fold(ports, count, [](unsigned a, unsigned b) { return a ^ b; });
  return result;
}

}  // namespace net
