// Spends its time in an overloaded member, a recursive function and libc.
#include <cstring>

volatile unsigned sink;
char buffer[1 << 20];

struct Index {
  __attribute__((noinline)) void find(int rounds) const {
    for (int i = 0; i < rounds; ++i) sink = sink + i;
  }
};

__attribute__((noinline)) void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  Index{}.find(4000000);
}

int main() {
  for (int i = 0; i < 10; ++i) descend(3);
  for (int i = 0; i < 1000; ++i) std::memset(buffer, i, sizeof buffer);
}
