// Everyday work with the standard containers, strings, streams and virtual calls.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

struct Entry {
  virtual ~Entry() = default;
  [[nodiscard]] virtual std::string key() const = 0;
};

struct Order : Entry {
  explicit Order(unsigned long number) : number(number) {}
  [[nodiscard]] std::string key() const override { return "order number " + std::to_string(number); }
  unsigned long number;
};

struct Refund : Order {
  using Order::Order;
  [[nodiscard]] std::string key() const override {
    std::ostringstream text;
    text << "refund of " << number;
    return text.str();
  }
};

}  // namespace

int main() {
  std::mt19937 random(1);
  std::map<std::string, int> ordered;
  std::unordered_map<std::string, std::vector<int>> hashed;
  for (int round = 0; round < 100; ++round) {
    std::vector<std::shared_ptr<Entry>> entries;
    for (int i = 0; i < 10000; ++i) {
      const unsigned long number = random() % 3000;
      entries.push_back(i % 5 == 0 ? std::make_shared<Refund>(number) : std::make_shared<Order>(number));
    }
    std::vector<std::string> keys(entries.size());
    std::transform(entries.begin(), entries.end(), keys.begin(), std::mem_fn(&Entry::key));
    std::sort(keys.begin(), keys.end());
    for (const std::string& key : keys) {
      hashed[key].push_back(++ordered[key]);
    }
  }
  std::printf("%zu %zu\n", ordered.size(), hashed.size());
}
