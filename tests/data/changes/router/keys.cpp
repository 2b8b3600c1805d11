#include "router.h"

namespace net {

unsigned hash_address(unsigned address) {
  address ^= address >> 15;
  return address * 2654435761u >> 12;
}

bool same_key(unsigned a, unsigned b) {
  for (int shift = 0; shift < 32; shift += 8) {
    if ((a >> shift & 255) != (b >> shift & 255)) return false;
  }
  return true;
}

}  // namespace net
