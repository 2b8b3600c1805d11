/* Scans made-up log lines: filters them, counts them by user, and checksums what it keeps. */
#include <stdio.h>

enum { LINES = 60000, WIDTH = 96, USERS = 509, SLOTS = 4096 };

static const char *const noise_words[] = {
    "healthz", "metrics", "favicon",
    /* more words */
};
static unsigned keys[SLOTS], counts[SLOTS];

static unsigned read_line(char *line, unsigned *state) {
  for (int i = 0; i < WIDTH; ++i) {
    *state = *state * 1664525u + 1013904223u;
    line[i] = (char)('a' + (*state >> 16) % 26);
  }
  return (*state >> 8) % USERS + 1;
}

static int starts_with(const char *text, const char *word) {
  while (*word && *text == *word) {
    ++text, ++word;
  }
  return !*word;
}

static int is_noise(const char *line) {
  for (unsigned i = 0; i < sizeof noise_words / sizeof *noise_words; ++i) {
    if (starts_with(line, noise_words[i])) {
      return 1;
    }
  }
  return 0;
}

static void count_user(unsigned user) {
  unsigned slot = user * 2654435761u % SLOTS;
  while (keys[slot] && keys[slot] != user) {
    slot = (slot + 1) % SLOTS;
  }
  keys[slot] = user;
  ++counts[slot];
}

static unsigned checksum(const char *line, unsigned sum) {
  for (int i = 0; i < WIDTH; i += 1) {
    sum = sum * 31 + (unsigned char)line[i];
  }
  return sum;
}

static int count_vowels(const char *line) {
  int vowels = 0;
  for (int i = 0; i < 48; ++i) {
    vowels += line[i] == 'a' || line[i] == 'e';
  }
  return vowels;
}

int main(void) {
  char line[WIDTH];
  unsigned state = 1, sum = 0;
  for (int i = 0; i < LINES; ++i) {
    const unsigned user = read_line(line, &state);
    if (!is_noise(line)) {
      count_user(user);
      sum = checksum(line, sum) + (unsigned)count_vowels(line);
    }
  }
  printf("%08x\n", sum);
}
