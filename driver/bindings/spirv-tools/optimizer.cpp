// `spvtools::Optimizer`, over spvforge's C library.
#include <libspvforge.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "steps.h"

namespace spvtools {
namespace {

using spvforge::Flags;
using Handle = std::unique_ptr<spvforge_optimizer, void (*)(spvforge_optimizer*)>;

// Null if it is unset or empty.
const char* Variable(const char* name) {
  const char* value = std::getenv(name);
  return value && *value ? value : nullptr;
}

// What SPVFORGE_LOG asks to see, as a listener's verbosity; -1 for nothing.
int Verbosity() {
  const std::string level = Variable("SPVFORGE_LOG") ? Variable("SPVFORGE_LOG") : "off";
  return level == "off" ? -1 : level == "info" ? 1 : level == "debug" || level == "trace" ? 2 : 0;
}

Flags PluginFolders() {
  Flags flags;
  std::istringstream path(Variable("SPVFORGE_PLUGIN_PATH") ? Variable("SPVFORGE_PLUGIN_PATH") : "");
  for (std::string folder; std::getline(path, folder, ':');) {
    if (!folder.empty()) flags.push_back("--plugin-dir=" + folder);
  }
  return flags;
}

}  // namespace

struct Optimizer::Impl {
  spv_target_env env;
  MessageConsumer consumer = {};
  std::vector<spvforge::Step> steps = {};
  std::ostream* dumps = nullptr;
  std::ostream* times = nullptr;
  bool validates_after_all = false;

  // Compilers drop the consumer's messages if all goes well, so the log goes to standard error.
  void Say(spvforge_level level, const std::string& text, size_t word = 0) const {
    if (Verbosity() >= 0) std::fprintf(stderr, "spvforge: %s\n", text.c_str());
    if (consumer && level <= SPVFORGE_LEVEL_WARNING) {
      consumer(level == SPVFORGE_LEVEL_ERROR ? SPV_MSG_ERROR : SPV_MSG_WARNING, "spvforge", {0, 0, word}, text.c_str());
    }
  }

  void Report(const spvforge_pass_report& report) const {
    if (times) *times << report.pass << ' ' << report.seconds << " s\n";
    std::string text;
    if (dumps && report.words && SpirvTools(env).Disassemble(report.words, report.count, &text)) {
      *dumps << "; IR after pass " << report.pass << '\n' << text << '\n';
    }
  }

  // An exception may not pass through the library, so what a consumer or a stream throws ends the program.
  spvforge_listener Listener() {
    const auto on_message = [](void* self, const spvforge_message* message) noexcept {
      const bool names_pass = message->pass && message->level != SPVFORGE_LEVEL_ERROR;
      const std::string source = names_pass ? std::string(message->pass) + ": " : "";
      static_cast<Impl*>(self)->Say(message->level, source + message->text, message->word);
    };
    const auto on_pass = [](void* self, const spvforge_pass_report* report) noexcept {
      static_cast<Impl*>(self)->Report(*report);
    };
    return {this, on_message, static_cast<uint32_t>(std::max(Verbosity(), 0)), dumps || times ? +on_pass : nullptr};
  }

  Handle Create(Flags flags) {
    for (std::string& folder : PluginFolders()) flags.push_back(std::move(folder));
    std::vector<const char*> pointers;
    for (const std::string& flag : flags) pointers.push_back(flag.c_str());
    const spvforge_listener listener = Listener();
    spvforge_optimizer* optimizer;
    spvforge_create(pointers.data(), pointers.size(), &listener, &optimizer);
    return Handle(optimizer, spvforge_destroy);
  }

  void Add(const std::string& flag, bool preserve_interface) {
    steps.push_back(spvforge::StepOf(flag));
    const bool is_dce = steps.back().name == "eliminate-dead-code-aggressive";
    if (preserve_interface && is_dce) steps.back() = CreateAggressiveDCEPass(true).impl_->step;
    if (preserve_interface && (flag == "-O" || flag == "-Os" || flag == "--legalize-hlsl")) {
      steps.back().flags.push_back("--preserve-interface");
    }
  }
};

Optimizer::Optimizer(spv_target_env env) : impl_(new Impl{env}) {}
Optimizer::~Optimizer() = default;

void Optimizer::SetMessageConsumer(MessageConsumer consumer) { impl_->consumer = std::move(consumer); }
const MessageConsumer& Optimizer::consumer() const { return impl_->consumer; }
void Optimizer::SetTargetEnv(const spv_target_env env) { impl_->env = env; }

Optimizer& Optimizer::SetPrintAll(std::ostream* out) {
  impl_->dumps = out;
  return *this;
}

Optimizer& Optimizer::SetTimeReport(std::ostream* out) {
  impl_->times = out;
  return *this;
}

Optimizer& Optimizer::SetValidateAfterAll(bool validate) {
  impl_->validates_after_all = validate;
  return *this;
}

Optimizer& Optimizer::RegisterPass(PassToken&& pass) {
  impl_->steps.push_back(std::move(pass.impl_->step));
  return *this;
}

Optimizer& Optimizer::RegisterPerformancePasses(bool preserve_interface) {
  impl_->Add("-O", preserve_interface);
  return *this;
}

Optimizer& Optimizer::RegisterSizePasses(bool preserve_interface) {
  impl_->Add("-Os", preserve_interface);
  return *this;
}

Optimizer& Optimizer::RegisterLegalizationPasses(bool preserve_interface) {
  impl_->Add("--legalize-hlsl", preserve_interface);
  return *this;
}

Optimizer& Optimizer::RegisterPerformancePasses() { return RegisterPerformancePasses(false); }
Optimizer& Optimizer::RegisterSizePasses() { return RegisterSizePasses(false); }
Optimizer& Optimizer::RegisterLegalizationPasses() { return RegisterLegalizationPasses(false); }
bool Optimizer::RegisterPassFromFlag(const std::string& flag) { return RegisterPassFromFlag(flag, false); }
bool Optimizer::RegisterPassesFromFlags(const Flags& flags) { return RegisterPassesFromFlags(flags, false); }

bool Optimizer::RegisterPassesFromFlags(const Flags& flags, bool preserve_interface) {
  return std::all_of(flags.begin(), flags.end(),
                     [&](const std::string& flag) { return RegisterPassFromFlag(flag, preserve_interface); });
}

bool Optimizer::RegisterPassFromFlag(const std::string& flag, bool preserve_interface) {
  if (!FlagHasValidForm(flag) || !impl_->Create({flag})) return false;
  impl_->Add(flag, preserve_interface);
  return true;
}

bool Optimizer::FlagHasValidForm(const std::string& flag) const {
  if (flag == "-O" || flag == "-Os" || (flag.size() > 2 && flag.compare(0, 2, "--") == 0)) return true;
  impl_->Say(SPVFORGE_LEVEL_ERROR, "`" + flag + "` is no flag: one is -O, -Os or --name[=value]");
  return false;
}

std::vector<const char*> Optimizer::GetPassNames() const {
  std::vector<const char*> names;
  for (const spvforge::Step& step : impl_->steps) names.push_back(step.name.c_str());
  return names;
}

bool Optimizer::Run(const uint32_t* words, size_t count, std::vector<uint32_t>* output) const {
  return Run(words, count, output, spv_optimizer_options{});
}

bool Optimizer::Run(const uint32_t* words, const size_t count, std::vector<uint32_t>* output,
                    const ValidatorOptions& validator_options, bool skip_validation) const {
  OptimizerOptions options;
  options.set_run_validator(!skip_validation);
  options.set_validator_options(validator_options);
  return Run(words, count, output, options);
}

bool Optimizer::Run(const uint32_t* words, const size_t count, std::vector<uint32_t>* output,
                    const spv_optimizer_options options) const {
  for (const spvforge::Step& step : impl_->steps) {
    if (step.is_lacking) {
      impl_->Say(SPVFORGE_LEVEL_ERROR, "spvforge lacks SPIRV-Tools' pass `" + step.name + "`");
      return false;
    }
  }
  Flags flags = spvforge::FlagsOf(impl_->steps, Variable("SPVFORGE_PIPELINE"));
  for (std::string& flag : spvforge::FlagsOf(impl_->env, options)) flags.push_back(std::move(flag));
  if (impl_->validates_after_all) flags.push_back("--validate-after-all");
  if (Verbosity() > 0) {
    std::string line = std::string("version ") + spvforge_version() + " runs";
    for (const std::string& flag : flags) line += ' ' + flag;
    impl_->Say(SPVFORGE_LEVEL_INFO, line);
  }

  const Handle optimizer = impl_->Create(std::move(flags));
  const spvforge_listener listener = impl_->Listener();
  spvforge_words result;
  if (!optimizer || spvforge_run(optimizer.get(), words, count, &listener, &result) != SPVFORGE_STATUS_OK) return false;
  const std::unique_ptr<spvforge_words, void (*)(spvforge_words*)> owned(&result, spvforge_free_words);
  output->assign(result.words, result.words + result.count);
  return true;
}

}  // namespace spvtools
