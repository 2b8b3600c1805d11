// profgate explain: shows how one function was matched and judged.
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/gate.hpp"
#include "cli/inputs.hpp"
#include "profgate/report/explanation.hpp"

namespace profgate::cli {

int explain_command(const Arguments& arguments) {
  Options options("explain FUNCTION BASE NEW [OPTIONS]",
                  "Shows how a function was matched, its callers and lines, and which rule applied and why.\n"
                  "FUNCTION is a name, old or new, or a pattern as in a rule.");
  GateOptions gate_options(options);
  InputOptions inputs(options);
  if (!options.parse(arguments)) {
    return exit_pass;
  }
  const auto& words = options.operands(3, 3);
  Gate gate = gate_options.load();
  auto workloads = inputs.load(words[1], words[2]);
  gate.keep_needed_waivers(workloads);
  const Judgement judgement = judge(normalised(workloads), gate.policy, gate.options);
  print(explain_function(judgement, gate.describing(), words[0], use_colour()));
  return exit_pass;
}

}  // namespace profgate::cli
