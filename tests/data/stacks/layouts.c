volatile long s;
__attribute__((noinline)) void add(long n) { for (long i = 0; i < n; i++) s ^= i; }
__attribute__((noinline)) void face(long n) { add(n); s++; }
int main(void) { face(200000000); return 0; }
