#include "catalog.h"

#include <algorithm>

int basket_total(const Basket& basket, const Prices& prices) {
  int total = 0;
  for (const int item : basket) total += prices[item];
  return total;
}

int distinct_items(const Prices& items) {
  Prices sorted = items;
  std::sort(sorted.begin(), sorted.end());
  return static_cast<int>(std::unique(sorted.begin(), sorted.end()) - sorted.begin());
}

int apply_discounts(const Prices& prices, int level) {
  int saved = 0;
  for (unsigned i = 0; i < 200; ++i) {
    if (prices[i] > level) saved += prices[i] / 10;
  }
  return saved;
}
