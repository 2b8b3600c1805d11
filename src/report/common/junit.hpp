// JUnit XML that Jenkins, GitLab and the GitHub reporters all accept.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace profgate::report {

/// Names, messages and details are sentences.
struct TestCase {
  enum class Outcome { passed, skipped, failed };

  std::string name;        ///< Holds no measured value. A hash is appended, which makes it unique.
  std::string identity{};  ///< What else tells it from others of that name, such as a file.
  Outcome outcome = Outcome::passed;
  std::string message{};
  std::vector<std::string> details{};  ///< A line each, below the message.
};

struct TestSuite {
  std::string name;  ///< May be empty.
  std::vector<TestCase> cases{};
};

[[nodiscard]] std::string junit_xml(std::span<const TestSuite> suites);

}  // namespace profgate::report
