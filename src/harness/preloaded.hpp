// Puts one of the libraries of src/preload into a command's processes.
#pragma once

#include <filesystem>
#include <string_view>

#include "profgate/util/process.hpp"

namespace profgate::harness {

inline constexpr std::string_view agent_file = "profgate-agent.so";

/// Each writes its library into `scratch`, unless it is there.
void preload_agent(ProcessRequest& request, const std::filesystem::path& scratch);
void preload_fast_clock(ProcessRequest& request, const std::filesystem::path& scratch);

}  // namespace profgate::harness
