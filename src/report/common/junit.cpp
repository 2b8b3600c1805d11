#include "report/common/junit.hpp"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <sstream>

#include "profgate/util/log_text.hpp"
#include "report/common/phrase.hpp"
#include "report/common/unique_ids.hpp"

namespace profgate::report {
namespace {

/// pugixml writes control characters and broken UTF-8 as they are, which no parser accepts.
std::string xml_line(std::string_view sentence, std::size_t bytes = 2000) {
  return log_line(plain_text(clip(sentence, bytes)));
}

void add_test_case(pugi::xml_node suite, const TestCase& test, const std::string& name) {
  pugi::xml_node node = suite.append_child("testcase");
  node.append_attribute("classname") = suite.attribute("name").value();
  node.append_attribute("name") = name.c_str();
  node.append_attribute("time") = 0;
  const std::string message = xml_line(test.message);
  std::string text = message;  // GitLab shows only the text.
  for (const std::string& detail : test.details) {
    text += "\n" + xml_line(detail);
  }
  if (test.outcome == TestCase::Outcome::passed) {
    node.append_child("system-out").text() = text.c_str();
    return;
  }
  const bool failed = test.outcome == TestCase::Outcome::failed;
  pugi::xml_node outcome = node.append_child(failed ? "failure" : "skipped");
  outcome.append_attribute("type") = failed ? "regression" : "inconclusive";
  outcome.append_attribute("message") = message.c_str();
  outcome.text() = text.c_str();
}

void set_test_counts(pugi::xml_node node, std::size_t tests, std::ptrdiff_t failures) {
  node.append_attribute("tests") = tests;
  node.append_attribute("failures") = failures;
  node.append_attribute("errors") = 0;
  node.append_attribute("time") = 0;
}

}  // namespace

std::string junit_xml(std::span<const TestSuite> suites) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  pugi::xml_node root = document.append_child("testsuites");
  root.append_attribute("name") = "profgate";
  UniqueIds ids;
  std::size_t all_tests = 0;
  std::ptrdiff_t all_failures = 0;
  for (const TestSuite& suite : suites) {
    const auto count = [&](TestCase::Outcome outcome) {
      return std::ranges::count(suite.cases, outcome, &TestCase::outcome);
    };
    pugi::xml_node node = root.append_child("testsuite");
    // Jenkins splits a class name at its last dot.
    const std::string name =
        suite.name.empty() ? "default" : replace_all(xml_line(suite.name, 200), ".", "_");
    node.append_attribute("name") = ("profgate." + name).c_str();
    set_test_counts(node, suite.cases.size(), count(TestCase::Outcome::failed));
    node.append_attribute("skipped") = count(TestCase::Outcome::skipped);
    for (const TestCase& test : suite.cases) {
      const std::string id = ids.next(fmt::format("{}\n{}\n{}", suite.name, test.name, test.identity));
      add_test_case(node, test, fmt::format("{} [{:.8}]", xml_line(test.name, 200), id));
    }
    all_tests += suite.cases.size();
    all_failures += count(TestCase::Outcome::failed);
  }
  set_test_counts(root, all_tests, all_failures);
  std::ostringstream text;
  document.save(text, "  ", pugi::format_default, pugi::encoding_utf8);
  return std::move(text).str();
}

}  // namespace profgate::report
