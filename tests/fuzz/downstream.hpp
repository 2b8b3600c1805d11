// Sends what a parser accepted through the rest of the product, and checks what must hold for any input.
// `dice` chooses among the report formats, since rendering them all would leave little time for fuzzing.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "profgate/model/evidence.hpp"
#include "profgate/report/describe.hpp"

namespace profgate::fuzz {

/// A broken promise.
struct Fault : std::logic_error {
  using std::logic_error::logic_error;
};

void promise(bool holds, const char* what);

[[nodiscard]] const Policy& default_policy();

/// Judges copies of the sides.
[[nodiscard]] Result judge_pair(const Evidence& base, const Evidence& candidate, const Policy& policy,
                                const std::string& patch = {});

/// The result can be rendered, and saved and read back.
void check_result(Result result, std::uint64_t dice);

/// The evidence can be stored and shown, does not fail against itself, and can be judged against `other`.
void check_evidence(const Evidence& evidence, const Evidence& other, std::uint64_t dice);

/// The history can be analysed and rendered.
void check_trend(const std::string& source, std::uint64_t dice);

}  // namespace profgate::fuzz
