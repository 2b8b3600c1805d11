#pragma once

#include <stdexcept>

namespace profgate::counter {

/// Ends a counted run with no counts. The text completes "the counter cannot run this program: ...".
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace profgate::counter
