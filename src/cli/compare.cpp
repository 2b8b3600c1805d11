// profgate compare: judges one profile against another.
#include "cli/commands.hpp"
#include "cli/gate.hpp"
#include "cli/inputs.hpp"
#include "cli/result_output.hpp"

namespace profgate::cli {

int compare_command(const Arguments& arguments) {
  Options options(
      "compare BASE NEW [OPTIONS]",
      "Judges the candidate NEW against the baseline BASE. Each is a profile: a file, a folder or '-'.\n"
      "Exits 0 for a pass, 1 for a regression, and 2 for bad usage or data that cannot be trusted.");
  GateOptions gate_options(options);
  InputOptions inputs(options);
  ResultOutput output(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const auto& paths = options.operands(2, 2);
  output.check();
  Gate gate = gate_options.load();
  auto workloads = inputs.load(paths[0], paths[1]);
  gate.keep_needed_waivers(workloads);
  Result result = describe(judge(normalised(workloads), gate.policy, gate.options),
                           gate.describing(output.needs_full_detail()));
  add_invocation(result, gate, "compare", arguments);
  return output.publish(std::move(result));
}

}  // namespace profgate::cli
