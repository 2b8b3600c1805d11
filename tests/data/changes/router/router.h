#pragma once

namespace net {

struct Packet {
  unsigned address;
  unsigned char payload[48];
};

class Table {
 public:
  Table();
  void insert(unsigned address, unsigned port);
  unsigned lookup(unsigned address) const;

 private:
  unsigned find_slot(unsigned address) const;
  unsigned keys_[4096];
  unsigned ports_[4096];
};

unsigned hash_address(unsigned address);
bool same_key(unsigned a, unsigned b);
unsigned checksum(const Packet& packet);
void scramble(Packet& packet, unsigned seed);
unsigned count_flags(const Packet& packet);
unsigned shape_traffic(const unsigned* ports, int count);

}  // namespace net
