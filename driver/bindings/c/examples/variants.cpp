// variants IN.spv VALUE... writes VALUE.spv for each value of specialization constant 0, each on its own thread.
#include <libspvforge.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <future>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

namespace {

const spvforge_listener kListener = {
    nullptr, [](void*, const spvforge_message* message) { std::cerr << std::string(message->text) + '\n'; }, 0,
    nullptr};

const char* const kPipeline = R"(
version = 1
extends = "O2"
target-env = "vulkan1.2"
)";

bool WriteVariant(const spvforge_optimizer* optimizer, const spvforge_module* module, const std::string& name) {
  const uint32_t value = static_cast<uint32_t>(std::stoul(name));
  const spvforge_constant constant = {0, &value, sizeof value};
  spvforge_words variant;
  if (spvforge_specialize(optimizer, module, &constant, 1, &kListener, &variant) != SPVFORGE_STATUS_OK) return false;
  std::ofstream file(name + ".spv", std::ios::binary);
  file.write(reinterpret_cast<const char*>(variant.words), static_cast<std::streamsize>(4 * variant.count));
  spvforge_free_words(&variant);
  return file.flush().good();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  std::vector<uint32_t> words(std::filesystem::file_size(argv[1]) / 4);
  std::ifstream(argv[1], std::ios::binary)
      .read(reinterpret_cast<char*>(words.data()), static_cast<std::streamsize>(4 * words.size()));

  spvforge_optimizer* optimizer;
  if (spvforge_create_from_pipeline(kPipeline, nullptr, 0, &kListener, &optimizer) != SPVFORGE_STATUS_OK) return 2;
  const std::unique_ptr<spvforge_optimizer, void (*)(spvforge_optimizer*)> own_optimizer(optimizer, spvforge_destroy);

  spvforge_module* module;
  if (spvforge_validate(optimizer, words.data(), words.size(), &kListener) != SPVFORGE_STATUS_OK) return 1;
  if (spvforge_parse(words.data(), words.size(), &kListener, &module) != SPVFORGE_STATUS_OK) return 1;
  const std::unique_ptr<spvforge_module, void (*)(spvforge_module*)> own_module(module, spvforge_destroy_module);

  std::vector<std::future<bool>> jobs;
  for (int at = 2; at < argc; ++at)
    jobs.push_back(std::async(std::launch::async, WriteVariant, optimizer, module, argv[at]));
  return std::all_of(jobs.begin(), jobs.end(), [](auto& job) { return job.get(); }) ? 0 : 1;
}
