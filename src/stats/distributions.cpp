#include "profgate/stats/distributions.hpp"

#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <numbers>

namespace profgate {
namespace {

namespace policies = boost::math::policies;
using InDoubles = policies::policy<policies::promote_double<false>>;
using StudentT = boost::math::students_t_distribution<double, InDoubles>;

constexpr double as_good_as_normal = 1000;

}  // namespace

double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

double normal_quantile(double tail) {
  return quantile(complement(boost::math::normal_distribution<double, InDoubles>(), tail));
}

double student_tail(double t, double degrees) {
  return degrees > as_good_as_normal ? normal_tail(t) : cdf(complement(StudentT(degrees), t));
}

double student_quantile(double tail, double degrees) {
  return degrees > as_good_as_normal ? normal_quantile(tail) : quantile(complement(StudentT(degrees), tail));
}

}  // namespace profgate
