#include "router.h"

static net::Table table;
static unsigned ports[500];
volatile unsigned sink;

__attribute__((noinline)) void route_batch(unsigned batch) {
  net::Packet packet = {};
  for (unsigned i = 0; i < 500; ++i) {
    packet.address = (batch * 500 + i) % 1500 * 7919 + 1;
    net::scramble(packet, batch + i);
    sink = net::checksum(packet);
    sink = net::count_flags(packet);
    ports[i] = table.lookup(packet.address);
  }
  sink = net::shape_traffic(ports, 500);
}

int main() {
  for (unsigned i = 0; i < 1500; ++i) table.insert(i * 7919 + 1, i);
  for (unsigned batch = 0; batch < 60; ++batch) route_batch(batch);
}
