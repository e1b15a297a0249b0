//! Executes compute shaders on lavapipe and kernels on PoCL, and compares what they write.

mod agreement;
#[allow(unsafe_code)]
mod opencl;
mod reflect;
mod scene;
mod seed;
#[allow(unsafe_code)]
mod vulkan;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

pub use self::agreement::Agreement;
pub use self::scene::{Picture, Scene};
pub use self::vulkan::ShaderResource;
use crate::{process, target_folder, tools};

/// The size of a kernel's work-group, unless it requires another.
const KERNEL_GROUP_SIZE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Api {
    Vulkan,
    OpenCl { group_size: [usize; 3] },
}

/// Where a resource is bound. A kernel's arguments count as the bindings of set 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl Slot {
    pub fn binding(binding: u32) -> Self {
        Slot { set: 0, binding }
    }
}

impl From<spvforge_filetest::Slot> for Slot {
    fn from(spvforge_filetest::Slot { set, binding }: spvforge_filetest::Slot) -> Self {
        Slot { set, binding }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.set {
            0 => write!(f, "binding {}", self.binding),
            set => write!(f, "binding {set}.{}", self.binding),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    /// A storage buffer, or a kernel's global or constant memory.
    Storage,
    Uniform,
    /// Anything else that a shader is given.
    Shader(ShaderResource),
    /// Push constants, or a kernel's argument that is passed by value.
    Value {
        bytes: usize,
    },
    /// A kernel's argument in local memory.
    Local {
        bytes: usize,
    },
    /// A kernel's image of four 32-bit channels. Layers count as one more of its `dimensions`.
    Image {
        dimensions: usize,
        is_arrayed: bool,
        texel: Texel,
    },
    /// A kernel's sampler. Its word holds OpenCL C's `CLK_` bits.
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Texel {
    Float,
    Int,
    Uint,
}

/// An image's size in as many dimensions as it has.
const IMAGE_SIZE: [usize; 3] = [4, 3, 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Resource {
    /// Push constants have none.
    pub slot: Option<Slot>,
    pub kind: Kind,
}

/// The words of each resource.
pub type Memory = Vec<Vec<u32>>;

/// An entry point with its resources and the data to run it on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub api: Api,
    pub entry_point: String,
    pub groups: u32,
    pub resources: Vec<Resource>,
    /// Each `SpecId` with its bytes, for Vulkan's driver.
    pub specialization: Vec<(u32, Vec<u8>)>,
    /// The entry point runs once on each.
    pub rounds: Vec<Memory>,
    /// How many threads lavapipe spreads the work-groups over. With none they run in order.
    pub threads: u32,
    /// Whether PoCL compiles without its optimiser, which gets a few large kernels wrong.
    pub is_unoptimised: bool,
}

impl Launch {
    /// One work-group of each compute shader and kernel in `module`, on data that suits its types.
    pub fn all(module: &Path, seed: u64) -> Result<Vec<Launch>> {
        reflect::launches(module, seed)
    }

    /// Makes a resource begin with `words` in every round.
    pub fn set_input(&mut self, slot: Slot, words: &[u32]) -> Result<()> {
        let index = self.index(slot)?;
        for memory in &mut self.rounds {
            let start = memory[index].get_mut(..words.len());
            start
                .with_context(|| format!("{slot} holds fewer than {} words", words.len()))?
                .copy_from_slice(words);
        }
        Ok(())
    }

    /// An image holds floats unless this says otherwise: its type in SPIR-V does not tell.
    pub fn set_texel(&mut self, slot: Slot, wanted: Texel) -> Result<()> {
        let index = self.index(slot)?;
        let Kind::Image { texel, .. } = &mut self.resources[index].kind else { bail!("{slot} is no image") };
        *texel = wanted;
        Ok(())
    }

    /// Runs `module`, which may lack resources of the module that this launch was made for.
    pub fn run(&self, module: &Path) -> Result<Outcome<'_>> {
        Ok(self.run_each(&[module.into()])?.remove(0))
    }

    /// Runs the modules in one process, which spares starting the driver for each.
    pub fn run_each(&self, modules: &[PathBuf]) -> Result<Vec<Outcome<'_>>> {
        ensure!(self.api == Api::Vulkan || self.specialization.is_empty(), "only shaders can be specialised");
        let job = Job { modules: modules.into(), launch: self.clone() };
        let mut command = Command::new(target_folder().join("execute-spirv"));
        command.env("LP_NUM_THREADS", self.threads.to_string());
        command.envs(self.is_unoptimised.then_some(("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable")));
        // One thread keeps work-groups in order. Without its handler PoCL shows a division by zero.
        command.envs([("POCL_DEVICES", "basic"), ("POCL_SIGFPE_HANDLER", "0")]);
        let cache = tempfile::tempdir()?;
        command.env("MESA_SHADER_CACHE_DISABLE", "true").env("POCL_CACHE_DIR", cache.path());
        if self.api != Api::Vulkan {
            command.env("OPENCL_DYLIB_PATH", tools::installed("SPV_OPENCL", "lib/libOpenCL.so.1")?);
        }
        let results = process::run_with_input(&mut command, &serde_json::to_vec(&job)?)
            .and_then(process::Finished::success)
            .with_context(|| format!("cannot execute {modules:?}"))?;
        let results: Vec<Vec<Memory>> = serde_json::from_str(&results)?;
        Ok(results.into_iter().map(|rounds| Outcome { launch: self, rounds }).collect())
    }

    fn index(&self, slot: Slot) -> Result<usize> {
        let index = self.resources.iter().position(|resource| resource.slot == Some(slot));
        index.with_context(|| format!("`{}` has no {slot}", self.entry_point))
    }
}

/// The memory after each round of a launch.
pub struct Outcome<'a> {
    launch: &'a Launch,
    pub rounds: Vec<Memory>,
}

impl Outcome<'_> {
    pub fn wrote_something(&self) -> bool {
        self.rounds != self.launch.rounds
    }

    /// What the resource holds after the first round.
    pub fn words(&self, slot: Slot) -> Result<&[u32]> {
        Ok(&self.rounds[0][self.launch.index(slot)?])
    }

    /// Fails unless the resource begins with `words` after every round.
    pub fn expect(&self, slot: Slot, words: &[u32]) -> Result<()> {
        let index = self.launch.index(slot)?;
        for memory in &self.rounds {
            let found = &memory[index][..words.len().min(memory[index].len())];
            ensure!(found == words, "{slot} should begin with {words:?} but holds {found:?}");
        }
        Ok(())
    }

    /// Fails unless every bit equals that of `original`, an outcome of the same launch.
    pub fn expect_same_as(&self, original: &Outcome) -> Result<()> {
        for (round, (before, after)) in original.rounds.iter().zip(&self.rounds).enumerate() {
            for ((resource, before), after) in self.launch.resources.iter().zip(before).zip(after) {
                let differing: Vec<usize> = (0..before.len()).filter(|&at| before[at] != after[at]).collect();
                if let (Some(&at), Some(slot)) = (differing.first(), resource.slot) {
                    bail!(
                        "`{}` gives other results: word {at} of {slot} was {:#010x} and is now {:#010x} \
                         ({} words differ in round {round})",
                        self.launch.entry_point,
                        before[at],
                        after[at],
                        differing.len(),
                    );
                }
            }
        }
        Ok(())
    }
}

/// What `execute-spirv` is asked to do.
#[derive(Serialize, Deserialize)]
pub struct Job {
    modules: Vec<PathBuf>,
    launch: Launch,
}

impl Job {
    /// Tests call [`Launch::run`] instead, which survives a crash.
    pub fn run_in_this_process(&self) -> Result<Vec<Vec<Memory>>> {
        let modules = self.modules.iter().map(|module| ash::util::read_spv(&mut File::open(module)?));
        match self.launch.api {
            Api::Vulkan => {
                let gpu = vulkan::Gpu::open()?;
                modules.map(|code| vulkan::run(&gpu, &code?, &self.launch)).collect()
            }
            Api::OpenCl { group_size } => {
                modules.map(|code| opencl::run(&code?, &self.launch, group_size)).collect()
            }
        }
    }
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}
