//! Which grammar files there are, and what their contents are called in Rust.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::json::{self, Grammar};

/// File stem, `ExtSet` variant and import name. A name that ends in a dot is followed by a version.
const EXTENDED_SETS: [(&str, &str, &str); 15] = [
    ("glsl.std.450", "Glsl", "GLSL.std.450"),
    ("opencl.std.100", "OpenCl", "OpenCL.std"),
    ("debuginfo", "DebugInfo", "DebugInfo"),
    ("opencl.debuginfo.100", "OpenClDebugInfo", "OpenCL.DebugInfo.100"),
    ("nonsemantic.shader.debuginfo", "ShaderDebugInfo", "NonSemantic.Shader.DebugInfo."),
    ("nonsemantic.debugprintf", "DebugPrintf", "NonSemantic.DebugPrintf"),
    ("nonsemantic.debugbreak", "DebugBreak", "NonSemantic.DebugBreak"),
    ("nonsemantic.clspvreflection", "ClspvReflection", "NonSemantic.ClspvReflection."),
    ("nonsemantic.vkspreflection", "VkspReflection", "NonSemantic.VkspReflection."),
    ("spv-amd-gcn-shader", "AmdGcnShader", "SPV_AMD_gcn_shader"),
    ("spv-amd-shader-ballot", "AmdShaderBallot", "SPV_AMD_shader_ballot"),
    (
        "spv-amd-shader-explicit-vertex-parameter",
        "AmdShaderExplicitVertexParameter",
        "SPV_AMD_shader_explicit_vertex_parameter",
    ),
    ("spv-amd-shader-trinary-minmax", "AmdShaderTrinaryMinmax", "SPV_AMD_shader_trinary_minmax"),
    ("arm.motion-engine.100", "ArmMotionEngine", "Arm.MotionEngine.100"),
    ("tosa.001000.1", "Tosa", "TOSA.001000.1"),
];

/// A subset of the unversioned file of the same name.
const SUPERSEDED: &str = "nonsemantic.shader.debuginfo.100";

pub struct ExtendedSet {
    pub variant: &'static str,
    pub import_name: &'static str,
    pub grammar: Grammar,
}

pub struct Sources {
    pub core: Grammar,
    pub sets: Vec<ExtendedSet>,
}

impl Sources {
    pub fn load(folder: &Path) -> Result<Self> {
        let mut core = json::load(&folder.join("spirv.core.grammar.json"))?;
        core.instructions.sort_by_key(|instruction| instruction.value.0);
        for instruction in &mut core.instructions {
            for name in std::iter::once(&mut instruction.name).chain(&mut instruction.aliases) {
                *name = name.strip_prefix("Op").context("an opcode's name lacks `Op`")?.to_owned();
            }
        }
        refuse_unlisted_sets(folder)?;
        let mut sets = Vec::new();
        for (stem, variant, import_name) in EXTENDED_SETS {
            let mut grammar = json::load(&folder.join(format!("extinst.{stem}.grammar.json")))?;
            prefix_own_kinds(&mut grammar, variant.trim_end_matches("DebugInfo"));
            sets.push(ExtendedSet { variant, import_name, grammar });
        }
        Ok(Self { core, sets })
    }

    pub fn kinds(&self) -> impl Iterator<Item = &json::Kind> {
        self.core.operand_kinds.iter().chain(self.sets.iter().flat_map(|set| &set.grammar.operand_kinds))
    }
}

fn refuse_unlisted_sets(folder: &Path) -> Result<()> {
    for file in folder.read_dir()? {
        let name = file?.file_name().to_string_lossy().into_owned();
        if let Some(stem) = name.strip_prefix("extinst.").and_then(|rest| rest.strip_suffix(".grammar.json"))
        {
            let listed = stem == SUPERSEDED || EXTENDED_SETS.iter().any(|set| set.0 == stem);
            ensure!(listed, "{name} is new: add it to EXTENDED_SETS");
        }
    }
    Ok(())
}

/// The three debug sets give the same names to kinds with different enumerants.
fn prefix_own_kinds(grammar: &mut Grammar, prefix: &str) {
    let own: Vec<String> = grammar.operand_kinds.iter().map(|kind| kind.kind.clone()).collect();
    let enumerants = grammar.operand_kinds.iter_mut().flat_map(|kind| &mut kind.enumerants);
    for operand in grammar.instructions.iter_mut().chain(enumerants).flat_map(|item| &mut item.operands) {
        if own.contains(&operand.kind) {
            operand.kind.insert_str(0, prefix);
        }
    }
    for kind in &mut grammar.operand_kinds {
        kind.kind.insert_str(0, prefix);
    }
}

/// `Relational_and_Logical` becomes `RelationalAndLogical`.
pub fn class_variant(tag: &str) -> String {
    tag.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect()
}
