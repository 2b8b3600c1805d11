#pragma once

#include <list>
#include <vector>

using Prices = std::vector<int>;
using Basket = std::list<int>;

int basket_total(const Basket& basket, const Prices& prices);
int count_in_stock(const Prices& skus);
int distinct_items(const Prices& items);
int apply_discounts(const Prices& prices, int level);
