// The `Create…Pass` functions. A pass is the flags that stand for it.
#include <map>

#include "steps.h"

namespace spvtools {

// The public header only names it.
struct opt::DescriptorSetAndBinding {
  uint32_t descriptor_set;
  uint32_t binding;
};

namespace {

using Token = Optimizer::PassToken;
using std::to_string;

Token Of(spvforge::Step step) { return Token(std::make_unique<Token::Impl>(Token::Impl{std::move(step)})); }
Token Flag(const std::string& flag) { return Of(spvforge::StepOf(flag)); }
Token Lacking(const char* name) { return Of({name, {}, true}); }

Token SpecDefaults(const std::map<uint32_t, std::string>& values, const char* options) {
  std::string pairs;
  for (const auto& [id, value] : values) pairs += to_string(id) + ':' + value + ' ';
  return Of({"set-spec-const-default-value",
             {std::string("--pass=opt-levels/set-spec-defaults:") + options + "values=" + pairs}});
}

}  // namespace

Token::PassToken(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Token::PassToken(std::unique_ptr<opt::Pass>&&) : PassToken(Lacking("a pass that derives from opt::Pass")) {}
Token::PassToken(PassToken&&) = default;
Token& Token::operator=(PassToken&&) = default;
Token::~PassToken() = default;

Token CreateAggressiveDCEPass() { return Flag("--eliminate-dead-code-aggressive"); }
Token CreateAmdExtToKhrPass() { return Flag("--amd-ext-to-khr"); }
Token CreateBlockMergePass() { return Flag("--merge-blocks"); }
Token CreateCCPPass() { return Flag("--ccp"); }
Token CreateCFGCleanupPass() { return Flag("--cfg-cleanup"); }
Token CreateCanonicalizeIdsPass() { return Flag("--canonicalize-ids"); }
Token CreateCodeSinkingPass() { return Flag("--code-sink"); }
Token CreateCombineAccessChainsPass() { return Flag("--combine-access-chains"); }
Token CreateCompactIdsPass() { return Flag("--compact-ids"); }
Token CreateConvertRelaxedToHalfPass() { return Flag("--convert-relaxed-to-half"); }
Token CreateCopyPropagateArraysPass() { return Flag("--copy-propagate-arrays"); }
Token CreateDeadBranchElimPass() { return Flag("--eliminate-dead-branches"); }
Token CreateDeadInsertElimPass() { return Flag("--eliminate-dead-inserts"); }
Token CreateDeadVariableEliminationPass() { return Flag("--eliminate-dead-variables"); }
Token CreateDescriptorArrayScalarReplacementPass() { return Flag("--descriptor-array-scalar-replacement"); }
Token CreateDescriptorCompositeScalarReplacementPass() { return Flag("--descriptor-composite-scalar-replacement"); }
Token CreateDescriptorScalarReplacementPass() { return Flag("--descriptor-scalar-replacement"); }
Token CreateEliminateDeadConstantPass() { return Flag("--eliminate-dead-const"); }
Token CreateEliminateDeadFunctionsPass() { return Flag("--eliminate-dead-functions"); }
Token CreateEliminateDeadInputComponentsSafePass() { return Flag("--eliminate-dead-input-components"); }
Token CreateEliminateDeadMembersPass() { return Flag("--eliminate-dead-members"); }
Token CreateFixFuncCallArgumentsPass() { return Flag("--fix-func-call-param"); }
Token CreateFixStorageClassPass() { return Flag("--fix-storage-class"); }
Token CreateFlattenDecorationPass() { return Flag("--flatten-decorations"); }
Token CreateFoldSpecConstantOpAndCompositePass() { return Flag("--fold-spec-const-op-composite"); }
Token CreateFreezeSpecConstantValuePass() { return Flag("--freeze-spec-const"); }
Token CreateGraphicsRobustAccessPass() { return Flag("--graphics-robust-access"); }
Token CreateIfConversionPass() { return Flag("--if-conversion"); }
Token CreateInlineExhaustivePass() { return Flag("--inline-entry-points-exhaustive"); }
Token CreateInlineOpaquePass() { return Flag("--inline-entry-points-opaque"); }
Token CreateInsertExtractElimPass() { return Flag("--eliminate-insert-extract"); }
Token CreateInterpolateFixupPass() { return Flag("--interpolate-fixup"); }
Token CreateLegalizeMultidimArrayPass() { return Flag("--legalize-multidim-array"); }
Token CreateLocalAccessChainConvertPass() { return Flag("--convert-local-access-chains"); }
Token CreateLocalMultiStoreElimPass() { return Flag("--eliminate-local-multi-store"); }
Token CreateLocalRedundancyEliminationPass() { return Flag("--local-redundancy-elimination"); }
Token CreateLocalSingleBlockLoadStoreElimPass() { return Flag("--eliminate-local-single-block"); }
Token CreateLocalSingleStoreElimPass() { return Flag("--eliminate-local-single-store"); }
Token CreateLoopInvariantCodeMotionPass() { return Flag("--loop-invariant-code-motion"); }
Token CreateLoopPeelingPass() { return Flag("--loop-peeling"); }
Token CreateLoopUnswitchPass() { return Flag("--loop-unswitch"); }
Token CreateMergeReturnPass() { return Flag("--merge-return"); }
Token CreateOpExtInstWithForwardReferenceFixupPass() { return Flag("--fix-opextinst-opcodes"); }
Token CreatePrivateToLocalPass() { return Flag("--private-to-local"); }
Token CreateRedundancyEliminationPass() { return Flag("--redundancy-elimination"); }
Token CreateRelaxFloatOpsPass() { return Flag("--relax-float-ops"); }
Token CreateRemoveDontInlinePass() { return Flag("--remove-dont-inline"); }
Token CreateRemoveDuplicatesPass() { return Flag("--remove-duplicates"); }
Token CreateRemoveUnusedInterfaceVariablesPass() { return Flag("--remove-unused-interface-variables"); }
Token CreateReplaceDescArrayAccessUsingVarIndexPass() { return Flag("--replace-desc-array-access-using-var-index"); }
Token CreateReplaceInvalidOpcodePass() { return Flag("--replace-invalid-opcode"); }
Token CreateResolveBindingConflictsPass() { return Flag("--resolve-binding-conflicts"); }
Token CreateSSARewritePass() { return Flag("--ssa-rewrite"); }
Token CreateSimplificationPass() { return Flag("--simplify-instructions"); }
Token CreateSplitCombinedImageSamplerPass() { return Flag("--split-combined-image-sampler"); }
Token CreateSpreadVolatileSemanticsPass() { return Flag("--spread-volatile-semantics"); }
Token CreateStrengthReductionPass() { return Flag("--strength-reduction"); }
Token CreateStripDebugInfoPass() { return Flag("--strip-debug"); }
Token CreateStripNonSemanticInfoPass() { return Flag("--strip-nonsemantic"); }
Token CreateStripReflectInfoPass() { return Flag("--strip-reflect"); }
Token CreateTrimCapabilitiesPass() { return Flag("--trim-capabilities"); }
Token CreateUnifyConstantPass() { return Flag("--unify-const"); }
Token CreateUpgradeMemoryModelPass() { return Flag("--upgrade-memory-model"); }
Token CreateVectorDCEPass() { return Flag("--vector-dce"); }
Token CreateWrapOpKillPass() { return Flag("--wrap-opkill"); }

// These three change nothing in SPIRV-Tools either.
Token CreateNullPass() { return Of({"null", {}}); }
Token CreatePropagateLineInfoPass() { return CreateNullPass(); }
Token CreateRedundantLineInfoElimPass() { return CreateNullPass(); }

Token CreateEliminateDeadInputComponentsPass() {
  return Of({"eliminate-dead-input-components", {"--pass=adapt/trim-components:of=inputs"}});
}

Token CreateEliminateDeadOutputComponentsPass() {
  return Of({"eliminate-dead-output-components", {"--pass=adapt/trim-components:of=outputs"}});
}

Token CreateInvocationInterlockPlacementPass() {
  return Of({"dedupe-interlock-invocation", {"--pass=opt-levels/place-interlocks"}});
}

Token CreateAggressiveDCEPass(bool preserve_interface) { return CreateAggressiveDCEPass(preserve_interface, false); }

Token CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs) {
  const char* options = preserve_interface ? ":keep-interface=true" : remove_outputs ? ":remove-outputs=true" : "";
  return Of({"eliminate-dead-code-aggressive",
             {"--pass=opt-levels/dead-code", std::string("--pass=opt-levels/dead-globals") + options}});
}

Token CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::string>& values) {
  return SpecDefaults({values.begin(), values.end()}, "");
}

Token CreateSetSpecConstantDefaultValuePass(const std::unordered_map<uint32_t, std::vector<uint32_t>>& patterns) {
  std::map<uint32_t, std::string> values;
  for (auto [id, words] : patterns) {
    words.resize(2);
    values[id] = to_string(uint64_t{words[1]} << 32 | words[0]);
  }
  return SpecDefaults(values, "as-bits=true,");
}

Token CreateConvertToSampledImagePass(const std::vector<opt::DescriptorSetAndBinding>& bindings) {
  std::string pairs;
  for (const auto& pair : bindings) pairs += to_string(pair.descriptor_set) + ':' + to_string(pair.binding) + ' ';
  return Flag("--convert-to-sampled-image=" + pairs);
}

Token CreateLoopUnrollPass(bool fully, int factor) {
  return Flag(fully ? "--loop-unroll" : "--loop-unroll-partial=" + to_string(factor));
}

Token CreateModifyMaximalReconvergencePass(bool add) {
  return Flag(std::string("--modify-maximal-reconvergence=") + (add ? "add" : "remove"));
}

Token CreateStructPackingPass(const char* name, const char* rule) {
  return Flag(std::string("--struct-packing=") + name + ':' + rule);
}

Token CreateSwitchDescriptorSetPass(uint32_t from, uint32_t to) {
  return Flag("--switch-descriptorset=" + to_string(from) + ':' + to_string(to));
}

// In percent, since a locale may have another decimal point.
Token CreateReduceLoadSizePass(double threshold) {
  return Flag("--reduce-load-size=" + to_string(static_cast<long long>(threshold * 100 + 0.5)) + "e-2");
}

Token CreateScalarReplacementPass(uint32_t limit) { return Flag("--scalar-replacement=" + to_string(limit)); }

using Locations = std::unordered_set<uint32_t>*;
Token CreateAnalyzeLiveInputPass(Locations, Locations) { return Lacking("analyze-live-input"); }
Token CreateEliminateDeadOutputStoresPass(Locations, Locations) { return Lacking("eliminate-dead-output-stores"); }
Token CreateInterfaceVariableScalarReplacementPass() { return Lacking("interface-variable-scalar-replacement"); }
Token CreateLoopFissionPass(size_t) { return Lacking("loop-fission"); }
Token CreateLoopFusionPass(size_t) { return Lacking("loop-fusion"); }
Token CreateWorkaround1209Pass() { return Lacking("workaround-1209"); }

}  // namespace spvtools
