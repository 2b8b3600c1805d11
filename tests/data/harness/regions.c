/* Each environment variable changes one thing, so that one build serves as both sides. */
#include <profgate/regions.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long setting(const char* name, long otherwise) { return getenv(name) ? atol(getenv(name)) : otherwise; }

__attribute__((noinline)) void churn(long n) {
  while (n-- > 0) __asm__ __volatile__("" : : "r"(n));
}

int main(void) {
  const long work = setting("WORK", 10000), inner = setting("INNER", 100000);
  const long ticks = setting("MILLISECONDS", 10) * (CLOCKS_PER_SEC / 1000);
  const int is_marked = !getenv("UNMARKED"), is_ended = !getenv("UNENDED");
  long done = 0;
  clock_t start;
  churn(setting("UNTIMED", 1000));
  if (is_marked) profgate_region_begin("for a time");
  for (start = clock(); clock() - start < ticks; ++done) churn(work);
  if (is_marked) profgate_region_end("for a time", done);
  for (done = 0; is_marked && done < 5; ++done) {
    profgate_region_begin("outer");
    churn(100000);
    profgate_region_begin("inner");
    churn(inner);
    if (is_ended) profgate_region_end("inner", 2);
    profgate_region_end("outer", 1);
  }
  puts("done");
  return 0;
}
