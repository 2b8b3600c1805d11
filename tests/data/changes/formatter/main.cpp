volatile unsigned sink;

__attribute__((noinline)) unsigned check(unsigned x) { return x * 2654435761u >> 7; }

__attribute__((noinline)) unsigned carry(unsigned x) {
  for (unsigned i = 0; i < x % 5; ++i) sink = check(i);
  return x % 3 ? check(x) : x;
}

__attribute__((noinline)) unsigned divide(unsigned x) {
  for (unsigned i = 0; i < x % 7; ++i) sink = carry(x + i) + check(i);
  return x % 2 ? carry(x) : x;
}

__attribute__((noinline)) unsigned exact(unsigned x) {
  for (unsigned i = 0; i < 2 + x % 11; ++i) sink = divide(x * 13 + i) + carry(i);
  return x;
}

__attribute__((noinline)) unsigned format(unsigned x) {
  if (x % 97 != 0) return x / 10;
  return exact(x);
}

int main() {
  for (unsigned i = 0; i < 20000; ++i) sink = format(i);
}
