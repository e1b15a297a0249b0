//! A vendor's pass between the importer and the metadata plugin.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use spvforge_tests::{Scratch, optimise, target_folder, tools};

const PIPELINE: &str =
    "extends = 'O2'\n[[insert]]\nafter = 'llvm-import/translate'\npass = 'acme-metadata/lanes'";

fn translate(scratch: &Scratch, lanes: i32) -> Result<PathBuf> {
    let source = format!(
        "target triple = \"spir64\"
         define spir_kernel void @k() \"acme-wide\"=\"64\" !acme.lanes !{{i32 {lanes}}} !reqd_work_group_size !{{i32 2}} {{
           ret void
         }}"
    );
    let [plugins, pipeline] =
        [target_folder(), scratch.write("p.toml", PIPELINE)?].map(|path| path.display().to_string());
    let flags = ["--plugin-dir", &plugins, "--pipeline", &pipeline, "--spirv-ext", "+all"];
    optimise(&flags, &scratch.write("in.ll", source)?, &scratch.path("out.spv"))?.success()?;
    Ok(scratch.path("out.spv"))
}

#[test]
fn it_reads_replaces_and_adds_metadata() -> Result<()> {
    Scratch::with("metadata/between", |scratch| {
        let output = translate(scratch, 16)?;
        tools::validate(&output, "spv1.1", &[])?;
        let listing = tools::disassemble(&output)?;
        for line in ["%k SubgroupSize 16", "%k LocalSize 64 1 1", "OpSourceExtension \"cl_acme\""] {
            assert!(listing.contains(line), "{line} is not in\n{listing}");
        }
        assert!(!listing.contains("acme."), "{listing}");
        Ok(())
    })
}

/// Khronos' tools know neither the mode nor its capability, so this reads the words.
#[test]
fn minus_one_asks_for_the_primary_sub_group_size() -> Result<()> {
    Scratch::with("metadata/primary", |scratch| {
        let bytes = fs::read(translate(scratch, -1)?)?;
        let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let has_mode = |mode| words.windows(4).any(|found| found[0] == 4 << 16 | 16 && found[2..] == mode);
        assert!(has_mode([6446, 0]) && has_mode([35, u32::MAX]));
        assert!(words.windows(2).any(|found| found == [2 << 16 | 17, 6445]));
        assert!(String::from_utf8_lossy(&bytes).contains("SPV_INTEL_subgroup_requirements"));
        Ok(())
    })
}
