// From an environment and options to flags.
//
// libSPIRV-Tools has setters for its options and no getters, and their layout changes between releases. So each field
// is found by having its setter write to blank memory.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "steps.h"

namespace spvforge {
namespace {

// Many times the size of either kind of options.
struct alignas(std::max_align_t) Blank : std::array<unsigned char, 1024> {
  spv_optimizer_options optimizer() { return reinterpret_cast<spv_optimizer_options>(data()); }
  spv_validator_options validator() { return reinterpret_cast<spv_validator_options>(data()); }
};

// Whether `options` has every byte set that a setter has set in `probe`.
bool HasSet(const Blank& probe, spv_optimizer_options options) {
  for (size_t at = 0; at < probe.size(); ++at) {
    if (probe[at] && !reinterpret_cast<const unsigned char*>(options)[at]) return false;
  }
  return true;
}

template <typename Setter>
Blank Probe(Setter set) {
  Blank blank{};
  set(blank);
  return blank;
}

uint32_t MaxIdBound(spv_optimizer_options options) {
  const Blank probe = Probe([](Blank& it) { spvOptimizerOptionsSetMaxIdBound(it.optimizer(), UINT32_MAX); });
  uint32_t bound;
  std::memcpy(
      &bound,
      reinterpret_cast<const unsigned char*>(options) + (std::find(probe.begin(), probe.end(), 0xFF) - probe.begin()),
      sizeof bound);
  return bound;
}

const char* NameOf(spv_target_env env) {
  switch (env) {
    case SPV_ENV_UNIVERSAL_1_0:
      return "spv1.0";
    case SPV_ENV_UNIVERSAL_1_1:
      return "spv1.1";
    case SPV_ENV_UNIVERSAL_1_2:
      return "spv1.2";
    case SPV_ENV_UNIVERSAL_1_3:
      return "spv1.3";
    case SPV_ENV_UNIVERSAL_1_4:
      return "spv1.4";
    case SPV_ENV_UNIVERSAL_1_5:
      return "spv1.5";
    case SPV_ENV_UNIVERSAL_1_6:
      return "spv1.6";
    case SPV_ENV_VULKAN_1_0:
      return "vulkan1.0";
    case SPV_ENV_VULKAN_1_1:
      return "vulkan1.1";
    case SPV_ENV_VULKAN_1_2:
      return "vulkan1.2";
    case SPV_ENV_VULKAN_1_3:
      return "vulkan1.3";
    case SPV_ENV_VULKAN_1_4:
      return "vulkan1.4";
    case SPV_ENV_VULKAN_1_1_SPIRV_1_4:
      return "vulkan1.1spv1.4";
    case SPV_ENV_OPENGL_4_0:
      return "opengl4.0";
    case SPV_ENV_OPENGL_4_1:
      return "opengl4.1";
    case SPV_ENV_OPENGL_4_2:
      return "opengl4.2";
    case SPV_ENV_OPENGL_4_3:
      return "opengl4.3";
    case SPV_ENV_OPENGL_4_5:
      return "opengl4.5";
    case SPV_ENV_OPENCL_1_2:
      return "opencl1.2";
    case SPV_ENV_OPENCL_EMBEDDED_1_2:
      return "opencl1.2embedded";
    case SPV_ENV_OPENCL_2_0:
      return "opencl2.0";
    case SPV_ENV_OPENCL_EMBEDDED_2_0:
      return "opencl2.0embedded";
    case SPV_ENV_OPENCL_2_1:
      return "opencl2.1";
    case SPV_ENV_OPENCL_EMBEDDED_2_1:
      return "opencl2.1embedded";
    case SPV_ENV_OPENCL_2_2:
      return "opencl2.2";
    case SPV_ENV_OPENCL_EMBEDDED_2_2:
      return "opencl2.2embedded";
    default:
      return "unknown";
  }
}

}  // namespace

// Macros, because taking a setter's address would bind it at once.
#define IS_SET(name) HasSet(Probe([](Blank& it) { spvOptimizerOptionsSet##name(it.optimizer(), true); }), options)
#define IS_RELAXED(name)                                                                                   \
  HasSet(Probe([](Blank& it) {                                                                             \
           Blank own = Probe([](Blank& inner) { spvValidatorOptionsSet##name(inner.validator(), true); }); \
           spvOptimizerOptionsSetValidatorOptions(it.optimizer(), own.validator());                        \
         }),                                                                                               \
         options)

Flags FlagsOf(spv_target_env env, spv_optimizer_options options) {
  Flags flags = {std::string("--target-env=") + NameOf(env)};
  if (!options) return flags;
  const std::pair<bool, const char*> switches[] = {
      {!IS_SET(RunValidator), "--skip-validation"},
      {IS_SET(PreserveBindings), "--preserve-bindings"},
      {IS_SET(PreserveSpecConstants), "--preserve-spec-constants"},
      {IS_RELAXED(RelaxStoreStruct), "--relax-struct-store"},
      {IS_RELAXED(RelaxLogicalPointer), "--relax-logical-pointer"},
      {IS_RELAXED(BeforeHlslLegalization), "--before-hlsl-legalization"},
      {IS_RELAXED(RelaxBlockLayout), "--relax-block-layout"},
      {IS_RELAXED(UniformBufferStandardLayout), "--uniform-buffer-standard-layout"},
      {IS_RELAXED(ScalarBlockLayout), "--scalar-block-layout"},
      {IS_RELAXED(WorkgroupScalarBlockLayout), "--workgroup-scalar-block-layout"},
      {IS_RELAXED(SkipBlockLayout), "--skip-block-layout"},
      {IS_RELAXED(AllowLocalSizeId), "--allow-localsizeid"},
      {IS_RELAXED(AllowOffsetTextureOperand), "--allow-offset-texture-operand"},
      {IS_RELAXED(AllowVulkan32BitBitwise), "--allow-vulkan-32-bit-bitwise"},
  };
  for (const auto& [is_on, flag] : switches) {
    if (is_on) flags.push_back(flag);
  }
  flags.push_back("--max-id-bound=" + std::to_string(MaxIdBound(options)));
  return flags;
}

}  // namespace spvforge
