// Standard output and standard error.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace profgate::cli {

/// To standard output, as it is. Throws if it cannot be written.
void print(std::string_view text);
/// To standard error, as it is.
void print_stderr(std::string_view text) noexcept;

// To standard error, made safe for a CI log.
void print_note(std::string_view message);
void print_warnings(std::span<const std::string> warnings);
void print_error(std::string_view message, std::string_view cure);
/// The last lines that another program wrote.
void print_log_tail(std::string_view log);

/// Standard output is a terminal, and NO_COLOR is not set.
[[nodiscard]] bool use_colour();

}  // namespace profgate::cli
