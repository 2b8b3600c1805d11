// The arguments and the environment of a program that is about to start.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "profgate/util/process.hpp"

namespace profgate {

/// Strings as exec wants them.
class ExecList {
 public:
  explicit ExecList(std::vector<std::string> strings)
      : strings_(std::move(strings)), pointers_(strings_.size() + 1) {
    std::ranges::transform(strings_, pointers_.begin(), [](std::string& text) { return text.data(); });
  }
  [[nodiscard]] char** data() { return pointers_.data(); }

 private:
  std::vector<std::string> strings_;
  std::vector<char*> pointers_;
};

inline std::vector<std::string> environment_for(const ProcessRequest& request) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    variables.emplace_back(*entry);
  }
  const auto apply = [&](const std::string& change) {
    const std::string start = change.substr(0, change.find('=')) + '=';
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(start); });
    if (change.starts_with(start)) {
      variables.push_back(change);
    }
  };
  if (!request.folder.empty()) {
    std::error_code missing;
    apply("PWD=" + std::filesystem::canonical(request.folder, missing).native());
  }
  std::ranges::for_each(request.environment, apply);
  return variables;
}

}  // namespace profgate
