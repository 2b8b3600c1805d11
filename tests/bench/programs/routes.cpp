// Shortest paths in random graphs: standard containers and the allocator.
#include <cstdio>
#include <cstdlib>
#include <queue>
#include <random>
#include <vector>

#include "inject.h"

using Step = std::pair<unsigned, unsigned>;  // A distance and a town.
using Roads = std::vector<std::vector<Step>>;

[[gnu::noinline]] Roads lay_roads(std::minstd_rand& random) {
  Roads roads(600);
  for (auto& from : roads) {
    for (int i = 0; i < 5; ++i) {
      const auto length = 1 + random() % 100;
      from.emplace_back(length, random() % roads.size());
    }
  }
  return roads;
}

[[gnu::noinline]] std::vector<unsigned> distances_from(const Roads& roads, unsigned start) {
  std::vector<unsigned> best(roads.size(), ~0U);
  std::priority_queue<Step, std::vector<Step>, std::greater<>> open;
  for (open.emplace(0, start); !open.empty();) {
    const auto [distance, town] = open.top();
    open.pop();
    if (distance >= best[town]) {
      continue;
    }
    best[town] = distance;
    for (const auto& [length, next] : roads[town]) {
      if (distance + length < best[next]) {
        open.emplace(distance + length, next);
      }
    }
  }
  return best;
}

[[gnu::noinline]] unsigned long guilty(const std::vector<unsigned>& distances) {
  INJECT();
  unsigned long sum = 0;
  for (const unsigned distance : distances) {
    sum += distance == ~0U ? 0 : distance;
  }
  return sum;
}

int main(int argc, char** argv) {
  std::minstd_rand random;
  unsigned long sum = 0;
  for (long round = argc > 1 ? std::atol(argv[1]) : 1; round > 0; --round) {
    const Roads roads = lay_roads(random);
    for (unsigned start = 0; start < 4; ++start) {
      sum += guilty(distances_from(roads, start));
    }
  }
  std::printf("%lu\n", sum);
}
