// What the drop-in keeps of a registered pass.
#ifndef SPVFORGE_STEPS_H_
#define SPVFORGE_STEPS_H_

#include <spirv-tools/optimizer.hpp>
#include <string>
#include <vector>

namespace spvforge {

using Flags = std::vector<std::string>;

struct Step {
  // As spirv-opt's flag has it, without the dashes and the value.
  std::string name;
  Flags flags;
  bool is_lacking = false;
};

Step StepOf(const std::string& flag);

// The flags for all the steps. A stock recipe that is spelled out becomes a level. If `pipeline` is not null, it takes
// the place of the levels, or follows a legalisation that has none.
Flags FlagsOf(const std::vector<Step>& steps, const char* pipeline);

// The flags for an environment, and for options that may be null.
Flags FlagsOf(spv_target_env env, spv_optimizer_options options);

}  // namespace spvforge

struct spvtools::Optimizer::PassToken::Impl {
  spvforge::Step step;
};

#endif
