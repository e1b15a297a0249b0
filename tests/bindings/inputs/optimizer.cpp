// program FLAGS... < in.spv runs the flags through the C calls. Without any, it tries the C++ ones.
#include <cassert>
#include <cstdio>
#include <spirv-tools/optimizer.hpp>
#include <sstream>

namespace {

using spvtools::Optimizer;
using Words = std::vector<uint32_t>;

bool Has(const std::string& text, const char* part) { return text.find(part) != text.npos; }

void TryTheClass(const Words& input) {
  std::string errors, text;
  const auto keep = [&](spv_message_level_t, const char*, const spv_position_t&, const char* said) { errors += said; };

  Optimizer lacking(SPV_ENV_VULKAN_1_0);
  lacking.SetMessageConsumer(keep);
  assert(!lacking.RegisterPassFromFlag("--loop-fusion=8") && Has(errors, "`--loop-fusion`"));
  assert(!lacking.RegisterPassFromFlag("ccp") && lacking.GetPassNames().empty());
  lacking.RegisterPass(spvtools::CreateWorkaround1209Pass());
  Words words = input;
  assert(!lacking.Run(words.data(), words.size(), &words) && Has(errors, "`workaround-1209`") && words == input);

  Optimizer specialising(SPV_ENV_VULKAN_1_0);
  std::ostringstream dumps, times;
  specialising.SetPrintAll(&dumps).SetTimeReport(&times).SetValidateAfterAll(true);
  specialising
      .RegisterPass(spvtools::CreateSetSpecConstantDefaultValuePass(std::unordered_map<uint32_t, Words>{{0, {41}}}))
      .RegisterPass(spvtools::CreateFreezeSpecConstantValuePass())
      .RegisterPass(spvtools::CreateReduceLoadSizePass())
      .RegisterPass(spvtools::CreateAggressiveDCEPass(false, true));
  assert(specialising.Run(words.data(), words.size(), &words));
  assert(spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Disassemble(words, &text) && Has(text, " 41\n") &&
         !Has(text, "SpecId"));
  assert(Has(dumps.str(), "after pass opt-levels/freeze-spec-constants") &&
         Has(times.str(), "opt-levels/narrow-loads"));

  Optimizer strict(SPV_ENV_OPENCL_1_2);
  strict.SetMessageConsumer(keep);
  assert(!strict.Run(input.data(), input.size(), &words) && Has(errors, "Shader"));
}

}  // namespace

int main(int argc, const char** argv) {
  Words input(4096);
  input.resize(std::fread(input.data(), 4, input.size(), stdin));
  if (argc == 1) {
    TryTheClass(input);
    return 0;
  }
  spv_optimizer_t* optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_0);
  spv_binary output = nullptr;
  assert(spvOptimizerRegisterPassesFromFlags(optimizer, argv + 1, static_cast<size_t>(argc) - 1));
  assert(spvOptimizerRun(optimizer, input.data(), input.size(), &output, spvtools::OptimizerOptions()) == SPV_SUCCESS);
  assert(spvtools::SpirvTools(SPV_ENV_VULKAN_1_0).Validate(output->code, output->wordCount));
  spvBinaryDestroy(output);
  spvOptimizerDestroy(optimizer);
}
