#include "catalog.h"

volatile int sink;

__attribute__((noinline)) void check_out(const Basket& basket, const Prices& prices) {
  for (int visit = 0; visit < 900; ++visit) {
    sink = basket_total(basket, prices);
    sink = apply_discounts(prices, visit);
  }
}

int main() {
  Prices prices;
  Basket basket;
  for (int i = 0; i < 1000; ++i) prices.push_back(i * 7919 % 1009);
  for (int i = 0; i < 25; ++i) basket.push_back(i * 37 % 1000);
  for (int day = 0; day < 6; ++day) {
    check_out(basket, prices);
    sink = distinct_items(prices);
    sink = count_in_stock(prices);
  }
}
