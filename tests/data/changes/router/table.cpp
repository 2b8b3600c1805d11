#include "router.h"

namespace net {

__attribute__((noinline)) static unsigned settle(unsigned value) {
  for (int i = 0; i < 7; ++i) value = value * 3 + (value >> 7);
  return value;
}

Table::Table() {
  for (int i = 0; i < 4096; ++i) keys_[i] = ports_[i] = 0;
}

__attribute__((noinline)) unsigned Table::find_slot(unsigned address) const {
  unsigned slot = hash_address(address) % 4096;
  while (keys_[slot] != 0 && !same_key(keys_[slot], address)) {
    slot = (slot + 1) % 4096;
  }
  return slot;
}

void Table::insert(unsigned address, unsigned port) {
  const unsigned slot = find_slot(address);
  keys_[slot] = address;
  ports_[slot] = port;
}

unsigned Table::lookup(unsigned address) const { return settle(ports_[find_slot(address)]) % 64; }

}  // namespace net
