/* Heat spreading over a plate: floating point, streaming through a few megabytes. */
#include <stdio.h>
#include <stdlib.h>

#include "inject.h"

enum { SIDE = 512, BAND = 30 };

static double plate[2][SIDE][SIDE];

__attribute__((noinline)) static void diffuse(double (*from)[SIDE], double (*to)[SIDE]) {
  for (int y = 1; y < SIDE - 1; y++) {
    for (int x = 1; x < SIDE - 1; x++) {
      to[y][x] = 0.2 * (from[y][x] + from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
    }
  }
}

__attribute__((noinline)) static double guilty(double (*grid)[SIDE], int first_row) {
  INJECT();
  double energy = 0;
  for (int y = first_row; y < first_row + BAND; y++) {
    for (int x = 0; x < SIDE; x++) energy += grid[y][x] * grid[y][x];
  }
  return energy;
}

int main(int argc, char** argv) {
  for (int i = 0; i < SIDE * SIDE; i++) plate[0][i / SIDE][i % SIDE] = 1 + i % 97;
  double energy = 0;
  for (long round = 0; round < (argc > 1 ? atol(argv[1]) : 1); round++) {
    diffuse(plate[round % 2], plate[1 - round % 2]);
    for (int row = 1; row + BAND < SIDE; row += BAND) energy += guilty(plate[round % 2], row);
  }
  printf("%g\n", energy);
  return 0;
}
