#include <string>
#include <unordered_map>
#include <vector>

volatile std::size_t sink;

struct NameHash {
  std::size_t operator()(const std::string& name) const {
    std::size_t hash = 17;
    for (const char c : name) hash = (hash ^ c) * 1099511628211u;
    return hash;
  }
};

__attribute__((noinline)) std::size_t weigh(const std::vector<std::string>& names) {
  std::size_t weight = 0;
  for (const std::string& name : names) {
    for (int i = 0; i < 90; ++i) weight = weight * 3 + name[i % 5];
  }
  return weight;
}

__attribute__((noinline)) std::size_t distinct(const std::vector<std::string>& names) {
  std::unordered_map<std::string, int, NameHash> seen;
  for (const std::string& name : names) seen[name]++;
  return seen.size();
}

int main() {
  std::vector<std::string> names;
  for (int i = 0; i < 500; ++i) names.push_back("a rather long name " + std::to_string(i * 7));
  for (int round = 0; round < 5; ++round) sink = weigh(names) + distinct(names);
}
