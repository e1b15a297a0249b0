// From registered passes to flags.
#include <algorithm>
#include <set>
#include <string_view>

#include "steps.h"

namespace spvforge {
namespace {

using Steps = std::vector<Step>::const_iterator;

// The recipes change with each release of SPIRV-Tools and glslang. All begin like this, and go on with many of the
// general passes.
constexpr std::string_view kOpening[] = {"wrap-opkill", "eliminate-dead-branches", "merge-return",
                                         "inline-entry-points-exhaustive"};
constexpr std::ptrdiff_t kShortestRecipe = 20;

bool IsGeneral(const Step& step) {
  static const std::set<std::string_view> general = {"ccp",
                                                     "cfg-cleanup",
                                                     "combine-access-chains",
                                                     "convert-local-access-chains",
                                                     "copy-propagate-arrays",
                                                     "dedupe-interlock-invocation",
                                                     "eliminate-dead-branches",
                                                     "eliminate-dead-code-aggressive",
                                                     "eliminate-dead-functions",
                                                     "eliminate-dead-inserts",
                                                     "eliminate-dead-members",
                                                     "eliminate-local-multi-store",
                                                     "eliminate-local-single-block",
                                                     "eliminate-local-single-store",
                                                     "fix-opextinst-opcodes",
                                                     "fix-storage-class",
                                                     "if-conversion",
                                                     "interpolate-fixup",
                                                     "legalize-multidim-array",
                                                     "loop-unroll",
                                                     "merge-blocks",
                                                     "private-to-local",
                                                     "reduce-load-size",
                                                     "redundancy-elimination",
                                                     "remove-unused-interface-variables",
                                                     "scalar-replacement",
                                                     "simplify-instructions",
                                                     "ssa-rewrite",
                                                     "vector-dce"};
  return general.count(step.name) != 0;
}

// Where the recipe ends that starts at `first`, or else `first`.
Steps EndOfRecipe(Steps first, Steps last) {
  const auto has_name = [](const Step& step, std::string_view name) { return step.name == name; };
  if (last - first < kShortestRecipe || !std::equal(first, first + std::size(kOpening), kOpening, has_name))
    return first;
  const Steps end = std::find_if_not(first + std::size(kOpening), last, IsGeneral);
  return end - first < kShortestRecipe ? first : end;
}

Flags LevelsFor(Steps first, Steps last) {
  const auto has = [&](std::string_view name) {
    return std::any_of(first, last, [&](const Step& step) { return step.name == name; });
  };
  const auto keeps_interface = [](const Step& step) {
    return std::any_of(step.flags.begin(), step.flags.end(),
                       [](const std::string& flag) { return flag.find("keep-interface=true") != flag.npos; });
  };
  const bool legalises = has("fix-storage-class") || has("interpolate-fixup");
  Flags flags;
  if (legalises) flags.push_back("--legalize-hlsl");
  if (!legalises || has("if-conversion")) flags.push_back(has("eliminate-dead-members") ? "-Os" : "-O");
  if (std::any_of(first, last, keeps_interface)) flags.push_back("--preserve-interface");
  return flags;
}

}  // namespace

Step StepOf(const std::string& flag) {
  const std::string name = flag.substr(0, flag.find('='));
  return {name.substr(std::min(name.find_first_not_of('-'), name.size())), {flag}};
}

Flags FlagsOf(const std::vector<Step>& steps, const char* pipeline) {
  Flags flags;
  for (Steps at = steps.begin(); at != steps.end();) {
    const Steps end = EndOfRecipe(at, steps.end());
    const Flags own = end == at ? at->flags : LevelsFor(at, end);
    flags.insert(flags.end(), own.begin(), own.end());
    at = std::max(end, at + 1);
  }
  if (!pipeline) return flags;

  const auto is_level = [](const std::string& flag) { return flag == "-O" || flag == "-Os"; };
  const std::string chosen = std::string("--pipeline=") + pipeline;
  if (const auto level = std::find_if(flags.begin(), flags.end(), is_level); level != flags.end()) {
    *level = chosen;
    flags.erase(std::remove_if(flags.begin(), flags.end(), is_level), flags.end());
  } else if (const auto legal = std::find(flags.begin(), flags.end(), "--legalize-hlsl"); legal != flags.end()) {
    flags.insert(legal + 1, chosen);
  }
  return flags;
}

}  // namespace spvforge
