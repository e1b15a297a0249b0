//! The translators that engines hand our output to.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::{process, spvforge};

const LEVELS: [&str; 3] = ["-O2", "-O3", "-Os"];

#[derive(Clone, Copy, Debug)]
enum Consumer {
    Naga,
    /// With these flags.
    Cross(&'static [&'static str]),
}

const CONSUMERS: [Consumer; 4] = [
    Consumer::Naga,
    Consumer::Cross(&["--vulkan-semantics", "--version", "460"]),
    Consumer::Cross(&["--hlsl", "--shader-model", "62"]),
    Consumer::Cross(&["--msl", "--msl-version", "20400"]),
];

impl Consumer {
    /// The inner error is the translator's refusal.
    fn translate(self, module: &Path) -> Result<Result<()>> {
        Ok(match self {
            Self::Cross(flags) => {
                process::run(Command::new("spirv-cross").arg(module).args(flags))?.success().map(drop)
            }
            Self::Naga => {
                let bytes = std::fs::read(module)?;
                std::panic::catch_unwind(|| to_wgsl(&bytes))
                    .unwrap_or_else(|_| Err(anyhow::anyhow!("naga panics")))
            }
        })
    }
}

fn to_wgsl(bytes: &[u8]) -> Result<()> {
    let module = naga::front::spv::parse_u8_slice(bytes, &Default::default())?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())?;
    Ok(())
}

/// Fails if a translator takes the module, and not what a level makes of it in `folder`. Returns how many take it.
pub fn check(module: &Path, folder: &Path) -> Result<usize> {
    let mut takers = Vec::new();
    for consumer in CONSUMERS {
        takers.extend(consumer.translate(module)?.map(|()| consumer));
    }
    let (mut seen, mut faults) = (vec![std::fs::read(module)?], Vec::new());
    for level in LEVELS.into_iter().filter(|_| !takers.is_empty()) {
        let output = folder.join(format!("out{level}.spv"));
        process::run(spvforge().arg(level).arg(module).arg("-o").arg(&output))?.success()?;
        let bytes = std::fs::read(&output)?;
        for consumer in takers.iter().filter(|_| !seen.contains(&bytes)) {
            faults.extend(
                consumer
                    .translate(&output)?
                    .err()
                    .map(|cause| format!("after {level}, {consumer:?}: {cause:#}")),
            );
        }
        seen.push(bytes);
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(takers.len())
}
