// Numbers as people read them, the same in every report.
#pragma once

#include <string>
#include <string_view>

namespace profgate {

/// "578,863"; a small value with a fraction keeps up to two decimals.
[[nodiscard]] std::string format_count(double value);
/// "seconds" gives "16 ms", "bytes" gives "3.5 MiB", "share" gives "12.5%"; any other unit is a count.
[[nodiscard]] std::string format_amount(double value, std::string_view unit);
/// A fraction as a percentage: 0.196 gives "19.6%".
[[nodiscard]] std::string format_share(double fraction);
/// A relative change with its sign: 0.196 gives "+19.6%".
[[nodiscard]] std::string format_change(double fraction);
/// The change from `base` to `candidate`, or "new" when the base is 0.
[[nodiscard]] std::string format_change(double base, double candidate);
/// "1 run", "5 runs".
[[nodiscard]] std::string count_of(double count, std::string_view noun);

}  // namespace profgate
