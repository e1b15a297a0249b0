// Library against library, in one process. For each module it prints a line of figures; src/library.rs names them.
#include <libspvforge.h>
#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <vector>

namespace {

// Each time is the least of so many runs.
constexpr int kRuns = 3;
constexpr size_t kHeaderWords = 5;

using Words = std::vector<uint32_t>;

size_t allocations = 0;

struct Cost {
  double seconds;
  size_t allocations;
};

double ProcessorSeconds() {
  timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

template <typename Work> Cost Measure(const char *path, Work work) {
  Cost least{1e9, 0};
  for (int run = 0; run < kRuns; run++) {
    const size_t before = allocations;
    const double start = ProcessorSeconds();
    if (!work()) {
      std::fprintf(stderr, "an optimiser fails on %s\n", path);
      std::exit(1);
    }
    least = {std::min(least.seconds, ProcessorSeconds() - start), allocations - before};
  }
  return least;
}

spvforge_optimizer *Create(std::vector<const char *> flags) {
  spvforge_optimizer *optimizer = nullptr;
  if (spvforge_create(flags.data(), flags.size(), nullptr, &optimizer) != SPVFORGE_STATUS_OK) {
    std::exit(1);
  }
  return optimizer;
}

bool Ours(const spvforge_optimizer *optimizer, const Words &input) {
  spvforge_words output{};
  const spvforge_status status = spvforge_run(optimizer, input.data(), input.size(), nullptr, &output);
  spvforge_free_words(&output);
  return status == SPVFORGE_STATUS_OK;
}

// A run uses up its passes, so each module needs an optimizer of its own.
bool Theirs(bool validates, const Words &input) {
  spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_6);
  optimizer.SetMessageConsumer([](auto...) {});
  optimizer.RegisterPerformancePasses();
  spvtools::OptimizerOptions options;
  options.set_run_validator(validates);
  Words output;
  return optimizer.Run(input.data(), input.size(), &output, options);
}

}  // namespace

// Both libraries allocate through these, and glibc's own stay behind them.
extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }
}

int main(int count, char **paths) {
  const spvforge_optimizer *const checked = Create({"-O2"}), *const unchecked = Create({"-O2", "--skip-validation"});
  // Renumbering makes it write a module that no pass has changed.
  const spvforge_optimizer *const floor = Create({"--ids=compact"});
  for (const char *path : std::vector<char *>(paths + 1, paths + count)) {
    Words input(std::filesystem::file_size(path) / 4);
    std::ifstream(path).read(reinterpret_cast<char *>(input.data()), static_cast<std::streamsize>(input.size() * 4));
    size_t instructions = 0;
    for (size_t at = kHeaderWords; at < input.size(); at += std::max(input[at] >> 16, 1u)) {
      instructions++;
    }
    const Cost ours = Measure(path, [&] { return Ours(checked, input); });
    const Cost ours_unchecked = Measure(path, [&] { return Ours(unchecked, input); });
    const Cost least = Measure(path, [&] { return Ours(floor, input); });
    const Cost theirs = Measure(path, [&] { return Theirs(true, input); });
    const Cost theirs_unchecked = Measure(path, [&] { return Theirs(false, input); });
    std::printf("%g %g %g %g %g %zu %zu %zu\n", ours.seconds, theirs.seconds, ours_unchecked.seconds,
                theirs_unchecked.seconds, least.seconds, ours.allocations, theirs.allocations, instructions);
  }
}
