#include <unordered_set>

#include "catalog.h"

struct SkuHash {
  std::size_t operator()(unsigned sku) const { return sku * 2654435761u; }
};

int count_in_stock(const Prices& skus) {
  const std::unordered_set<unsigned, SkuHash> stock(skus.begin(), skus.begin() + 700);
  int found = 0;
  for (const int sku : skus) found += static_cast<int>(stock.count(sku));
  return found;
}
