/* LZ77 with hash chains over generated text: branches and short memory scans. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inject.h"

enum { SIZE = 1 << 14, BUCKETS = 1 << 12, CHUNK = 512, LONGEST = 64 };

static unsigned char text[SIZE + LONGEST];
static int head[BUCKETS], older[SIZE];
static uint32_t state = 1;

__attribute__((noinline)) static void write_text(void) {
  static const char* const words[] = {"the ", "gate ", "hot ",   "path ", "slower ", "than ",
                                      "a ",   "build ", "fails ", "when ", "line\n",  "of "};
  for (int at = 0; at < SIZE;) {
    state = state * 1664525 + 1013904223;
    for (const char* c = words[(state >> 16) % 12]; *c; c++) text[at++] = (unsigned char)*c;
  }
}

__attribute__((noinline)) static int longest_match(int at, int candidate) {
  int best = 0;
  for (int tries = 0; candidate >= 0 && tries < 24; tries++, candidate = older[candidate]) {
    int length = 0;
    while (length < LONGEST && text[candidate + length] == text[at + length]) length++;
    if (length > best) best = length;
  }
  return best;
}

__attribute__((noinline)) static long guilty(int start) {
  INJECT();
  long bits = 0;
  for (int at = start, covered = start; at < start + CHUNK; at++) {
    const int bucket = (text[at] * 961 + text[at + 1] * 31 + text[at + 2]) % BUCKETS;
    if (at >= covered) {
      const int length = longest_match(at, head[bucket]);
      bits += length >= 3 ? 21 : 9;
      covered = at + (length >= 3 ? length : 1);
    }
    older[at] = head[bucket];
    head[bucket] = at;
  }
  return bits;
}

int main(int argc, char** argv) {
  long bits = 0;
  for (long round = argc > 1 ? atol(argv[1]) : 1; round > 0; round--) {
    write_text();
    memset(head, -1, sizeof head);
    for (int start = 0; start < SIZE; start += CHUNK) bits += guilty(start);
  }
  printf("%ld\n", bits);
  return 0;
}
