// Upper tails of the distributions that the tests use, and their inverses.
#pragma once

namespace profgate {

/// P(Z > z) for a standard normal Z.
[[nodiscard]] double normal_tail(double z);
/// The z whose normal_tail is `tail`, which lies strictly between 0 and 1.
[[nodiscard]] double normal_quantile(double tail);

/// P(T > t) for Student's T. `degrees` of freedom is above 0, and may be infinite.
[[nodiscard]] double student_tail(double t, double degrees);
/// The t whose student_tail is `tail`, which lies strictly between 0 and 1.
[[nodiscard]] double student_quantile(double tail, double degrees);

}  // namespace profgate
