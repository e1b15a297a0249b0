//! The ways in which a module is optimised: every level, every family, and random orders of the passes.

use fastrand::Rng;
use spvforge::{Device, Pipeline, PipelinePart, Plugins, Tuning};

const LEVELS: [&str; 8] = ["O1", "O2", "O2", "O3", "O3", "O4", "Os", "gpu-O0"];

/// Those of `opt-levels` that keep what a module does, and that any module may be given.
pub const PASSES: [&str; 26] = [
    "inline",
    "private-to-local",
    "split-aggregates",
    "ssa",
    "propagate-constants",
    "fold-constants",
    "simplify",
    "number-values",
    "dead-code",
    "dead-lanes",
    "dead-globals",
    "dead-members",
    "simplify-cfg",
    "if-convert",
    "unroll",
    "constant-tables",
    "fold-built-ins",
    "share-across-branches",
    "hoist-invariants",
    "simplify-induction",
    "unroll-partly",
    "unswitch",
    "fold-globals",
    "merge-functions",
    "propagate-arguments",
    "trim-capabilities",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setting {
    pub level: Option<&'static str>,
    /// After the level, each as `plugin/pass`.
    pub passes: Vec<String>,
    pub family: Option<&'static str>,
    pub unsafe_math: bool,
    pub is_for_cpu: bool,
}

impl Setting {
    pub fn choose(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let level = Self { level: rng.choice(LEVELS), is_for_cpu: rng.u32(..4) == 0, ..Self::default() };
        match rng.u32(..10) {
            0..=3 => level,
            4 => Self { unsafe_math: true, ..level },
            5 => Self { family: Some("vulkan-core"), ..level },
            6 => Self { family: rng.choice(Vec::from_iter(Pipeline::stock_families())), ..level },
            _ => {
                // Most passes find little to do while values are still in variables.
                let start = ["inline", "split-aggregates", "ssa"][rng.usize(..=3)..].iter().copied();
                let count = rng.usize(3..=14);
                let passes =
                    start.chain(std::iter::repeat_with(|| PASSES[rng.usize(..PASSES.len())]).take(count));
                Self { passes: passes.map(|pass| format!("opt-levels/{pass}")).collect(), ..Self::default() }
            }
        }
    }

    pub fn resolve(&self, plugins: &Plugins) -> Pipeline {
        let level = self.level.map(|level| PipelinePart::Stock(level.into()));
        let parts: Vec<_> =
            level.into_iter().chain(self.passes.iter().cloned().map(PipelinePart::Pass)).collect();
        let mut tuning = Tuning::default();
        tuning.family = self.family.map(Into::into);
        tuning.unsafe_math = self.unsafe_math.then(|| vec![Tuning::ALL_PERMISSIONS.into()]);
        tuning.device = self.is_for_cpu.then_some(Device::Cpu);
        Pipeline::resolve_tuned(plugins, &parts, &tuning).unwrap_or_else(|error| panic!("{self}: {error}"))
    }
}

/// As the command's flags.
impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let level = self.level.map(|level| {
            if level.starts_with('O') { format!("-{level}") } else { format!("--pipeline {level}") }
        });
        let flags = level
            .into_iter()
            .chain(self.passes.iter().map(|pass| format!("--pass {pass}")))
            .chain(self.family.map(|family| format!("--family {family}")))
            .chain(self.unsafe_math.then(|| "--unsafe-math".into()))
            .chain(self.is_for_cpu.then(|| "--device cpu".into()));
        f.write_str(&Vec::from_iter(flags).join(" "))
    }
}
