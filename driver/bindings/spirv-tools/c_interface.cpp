// The `spvOptimizer…` calls. Those for options are libSPIRV-Tools' own.
#include <algorithm>

#include "steps.h"

struct spv_optimizer_t : spvtools::Optimizer {
  using Optimizer::Optimizer;
};

spv_optimizer_t* spvOptimizerCreate(spv_target_env env) { return new spv_optimizer_t(env); }
void spvOptimizerDestroy(spv_optimizer_t* optimizer) { delete optimizer; }
void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t* optimizer) { optimizer->RegisterLegalizationPasses(); }
void spvOptimizerRegisterPerformancePasses(spv_optimizer_t* optimizer) { optimizer->RegisterPerformancePasses(); }
void spvOptimizerRegisterSizePasses(spv_optimizer_t* optimizer) { optimizer->RegisterSizePasses(); }

void spvOptimizerSetMessageConsumer(spv_optimizer_t* optimizer, spv_message_consumer consumer) {
  optimizer->SetMessageConsumer(
      [consumer](spv_message_level_t level, const char* source, const spv_position_t& position, const char* text) {
        if (consumer) consumer(level, source, &position, text);
      });
}

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t* optimizer, const char* flag) {
  return optimizer->RegisterPassFromFlag(flag);
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t* optimizer, const char** flags, const size_t count) {
  return optimizer->RegisterPassesFromFlags(spvforge::Flags(flags, flags + count), false);
}

bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t* optimizer, const char** flags,
                                                                    const size_t count) {
  return optimizer->RegisterPassesFromFlags(spvforge::Flags(flags, flags + count), true);
}

spv_result_t spvOptimizerRun(spv_optimizer_t* optimizer, const uint32_t* words, const size_t count, spv_binary* output,
                             const spv_optimizer_options options) {
  std::vector<uint32_t> result;
  if (!optimizer->Run(words, count, &result, options)) return SPV_ERROR_INTERNAL;
  // As spvBinaryDestroy expects it.
  *output = new spv_binary_t{new uint32_t[result.size()], result.size()};
  std::copy(result.begin(), result.end(), (*output)->code);
  return SPV_SUCCESS;
}
