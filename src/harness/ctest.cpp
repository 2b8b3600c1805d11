#include "profgate/harness/ctest.hpp"

#include <boost/json/parse.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include "profgate/util/command.hpp"
#include "profgate/util/text.hpp"

namespace profgate::harness {
namespace {

namespace json = boost::json;

/// A string, or the strings of an array.
std::vector<std::string> strings_of(const json::value* value) {
  std::vector<std::string> strings;
  if (value != nullptr && value->is_string()) {
    strings.emplace_back(value->get_string());
  } else if (value != nullptr && value->is_array()) {
    for (const json::value& item : value->get_array()) {
      strings.emplace_back(item.as_string());
    }
  }
  return strings;
}

// PATH=path_list_prepend:/opt/bin
void modify_environment(std::vector<std::string>& changes, std::size_t unmodified,
                        std::string_view modification) {
  const std::string name(modification.substr(0, modification.find('=')));
  const auto rest = modification.substr(std::min(modification.size(), name.size() + 1));
  const auto operation = rest.substr(0, rest.find(':'));
  const std::string operand(rest.substr(std::min(rest.size(), operation.size() + 1)));
  const std::string start = name + '=';
  const char* inherited = std::getenv(name.c_str());
  std::string change = inherited ? fmt::format("{}={}", name, inherited) : name;
  for (const std::string& earlier :
       std::span(changes).first(operation == "reset" ? unmodified : changes.size())) {
    change = earlier == name || earlier.starts_with(start) ? earlier : change;
  }
  const std::string value = change.substr(std::min(change.size(), name.size() + 1));
  std::string separator = operation.starts_with("path_list_") ? ":" : ";";
  separator = value.empty() || operation.starts_with("string_") ? "" : separator;
  if (operation == "set" || operation == "unset") {
    change = operation == "set" ? fmt::format("{}={}", name, operand) : name;
  } else if (operation.ends_with("_append")) {
    change = fmt::format("{}={}{}{}", name, value, separator, operand);
  } else if (operation.ends_with("_prepend")) {
    change = fmt::format("{}={}{}{}", name, operand, separator, value);
  }
  changes.push_back(change);
}

// {"name": "parse", "command": ["/src/build/parse_test"], "properties": [{"name": "DISABLED", "value":
// true}]}
class ListedTest {
 public:
  explicit ListedTest(const json::object& test) : test_(&test) {
    if (const json::value* properties = test.if_contains("properties")) {
      for (const json::value& property : properties->as_array()) {
        properties_.emplace(property.at("name").as_string(), &property.at("value"));
      }
    }
  }

  [[nodiscard]] std::string name() const { return std::string(test_->at("name").as_string()); }
  [[nodiscard]] std::vector<std::string> property(const std::string& name) const {
    return strings_of(properties_.contains(name) ? properties_.at(name) : nullptr);
  }
  [[nodiscard]] bool is_disabled() const {
    return properties_.contains("DISABLED") && *properties_.at("DISABLED") == true;
  }

  /// `ctest` is the request that ran ctest.
  [[nodiscard]] Test as_test(const std::string& label, ProcessRequest ctest) const {
    Test test{.name = name(), .process = std::move(ctest)};
    ProcessRequest& process = test.process;
    process.words = strings_of(test_->if_contains("command"));
    if (process.words.empty()) {
      throw Error(fmt::format("ctest finds no program for the test {} of {}", as_code(test.name), label),
                  "build it, or leave it out with ctest's -E");
    }
    for (const std::string& folder : property("WORKING_DIRECTORY")) {
      process.folder = folder;
    }
    std::ranges::move(property("ENVIRONMENT"), std::back_inserter(process.environment));
    const std::size_t unmodified = process.environment.size();
    for (const std::string& modification : property("ENVIRONMENT_MODIFICATION")) {
      modify_environment(process.environment, unmodified, modification);
    }
    if (properties_.contains("FIXTURES_SETUP") || properties_.contains("FIXTURES_CLEANUP")) {
      test.role = properties_.contains("FIXTURES_SETUP") ? Test::Role::set_up : Test::Role::clean_up;
    }
    test.has_own_criteria = std::ranges::any_of(properties_, [](const auto& property) {
      const std::string& key = property.first;
      return key == "WILL_FAIL" || key == "SKIP_RETURN_CODE" || key.ends_with("_REGULAR_EXPRESSION");
    });
    return test;
  }

 private:
  const json::object* test_;
  std::map<std::string, const json::value*> properties_;
};

/// Puts each test after those that it depends on, and else keeps their order.
std::vector<ListedTest> in_running_order(std::vector<ListedTest> waiting) {
  std::set<std::string> unplaced;
  std::ranges::transform(waiting, std::inserter(unplaced, unplaced.end()), &ListedTest::name);
  std::vector<ListedTest> ordered;
  while (!waiting.empty()) {
    std::vector<ListedTest> blocked;
    for (ListedTest& test : waiting) {
      const bool waits = std::ranges::any_of(
          test.property("DEPENDS"), [&](const std::string& name) { return unplaced.contains(name); });
      if (!waits) {
        unplaced.erase(test.name());
      }
      (waits ? blocked : ordered).push_back(std::move(test));
    }
    if (blocked.size() == waiting.size()) {  // A cycle, which ctest refuses too.
      unplaced.clear();
    }
    waiting = std::move(blocked);
  }
  return ordered;
}

}  // namespace

std::optional<std::vector<Test>> list_tests(const std::string& label, const ProcessRequest& command) {
  const ProcessRequest ctest = without_shell(command);
  if (base_name(ctest.words.front()) != "ctest") {
    return std::nullopt;
  }
  ProcessRequest listing = ctest;
  // Verbose options would put other lines among the JSON, and quiet ones would hide it.
  std::erase_if(listing.words, [](const std::string& word) {
    return word == "-V" || word == "-VV" || word == "-Q" || word == "--quiet" || word.ends_with("-verbose");
  });
  listing.words.insert(listing.words.begin() + 1, "--show-only=json-v1");
  listing.capture = true;
  const ProcessResult result = run_process(listing);
  if (!result.succeeded()) {
    throw CommandFailed(fmt::format("{} {} when asked to list its tests", label, result.describe_ending()),
                        "", result.output + result.log);
  }
  std::vector<Test> tests;
  try {
    const auto start = result.output.starts_with('{') ? 0 : result.output.find("\n{");
    const json::value document = json::parse(result.output.substr(start));
    std::vector<ListedTest> listed;
    for (const json::value& test : document.at("tests").as_array()) {
      listed.emplace_back(test.as_object());
    }
    std::erase_if(listed, [](const ListedTest& test) { return test.is_disabled(); });
    for (const ListedTest& test : in_running_order(std::move(listed))) {
      tests.push_back(test.as_test(label, ctest));
    }
  } catch (const Error&) {
    throw;
  } catch (const std::exception&) {
    throw CommandFailed(label + " gave no list of tests",
                        "run ctest 3.14 or later in a build folder, or give it --test-dir",
                        result.output + result.log);
  }
  return tests;
}

}  // namespace profgate::harness
