// The model's invariants, which the rest of profgate relies on without checking.
#pragma once

#include <span>
#include <stdexcept>

#include "profgate/model/evidence.hpp"

namespace profgate::snapshot {

struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Throws Damage, saying `otherwise`, unless `holds`.
void require(bool holds, const char* otherwise);

// Each checks its own level, and takes the records within it as checked.
void validate(const Metric& metric);
void validate(const Run& run);
void validate(const Profile& profile);
void validate(const Evidence& evidence);
void validate(std::span<const Evidence> workloads);

}  // namespace profgate::snapshot
