//! What can be checked of an assembly file test through spvforge's own text form: all but validity and results.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::{bodies, check_patterns, expect_refusal, read, with_listing};
use crate::listing::{Instruction, Listing};
use crate::{Scratch, optimise};

pub fn run(file: &Path, scratch: &Scratch) -> Result<()> {
    let (test, text, env) = read(file)?;
    let input = scratch.write("in.spvasm", format!("; Version: {}\n{text}", version_of(&env)?))?;
    let output = scratch.path("out.spvasm");
    let run = |flags: &[String]| optimise(&[flags, &["-S".into()]].concat(), &input, &output);
    if !test.errors.is_empty() {
        return expect_refusal(&test, &run(&test.flags)?, &output);
    }
    let listing_after = |flags| -> Result<Listing> {
        run(flags)?.success()?;
        let text = fs::read_to_string(&output)?;
        let code: Vec<_> = text.lines().skip_while(|line| line.starts_with(';')).collect();
        Ok(Listing::parse(&code.join("\n")))
    };
    let after = listing_after(&test.flags)?;
    let text = with_friendly_names(&after);
    check_patterns(&test, &text).map_err(|error| with_listing(&error, &text))?;
    if test.unchanged {
        bodies::expect_unchanged(&listing_after(&[])?, &after)?;
    }
    Ok(())
}

/// What spirv-as gives a module of that environment.
fn version_of(env: &str) -> Result<&str> {
    Ok(match env {
        "vulkan1.0" | "opencl1.2" | "opencl2.0" | "opencl2.1" => "1.0",
        "opencl2.2" => "1.2",
        "vulkan1.1" => "1.3",
        "vulkan1.2" => "1.5",
        "vulkan1.3" | "vulkan1.4" => "1.6",
        _ => env.split_once("spv").with_context(|| format!("the version of `{env}` is not known"))?.1,
    })
}

/// Names ids as spirv-dis does, since the patterns are written for its text.
fn with_friendly_names(listing: &Listing) -> String {
    let (mut names, mut taken) = (HashMap::new(), HashSet::new());
    for instruction in &listing.instructions {
        let Some((id, name)) = friendly_name(instruction, &names) else { continue };
        if !names.contains_key(id) {
            let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            let mut candidates = [name.clone()].into_iter().chain((0..).map(|n| format!("{name}_{n}")));
            names.extend(candidates.find(|name| taken.insert(name.clone())).map(|name| (id, name)));
        }
    }
    let spell = |word: &String| names.get(word.as_str()).map_or(word.clone(), |name| format!("%{name}"));
    let line = |Instruction { result, opcode, operands }: &Instruction| {
        let (result, operands) = (result.as_ref().map(spell), operands.iter().map(spell).collect());
        format!(" {}\n", Instruction { result, opcode: opcode.clone(), operands })
    };
    listing.instructions.iter().map(line).collect()
}

fn friendly_name<'a>(
    instruction: &'a Instruction,
    names: &HashMap<&str, String>,
) -> Option<(&'a str, String)> {
    let of = |id: &str| names.get(id).cloned().unwrap_or_else(|| id.replace('%', ""));
    let operands: Vec<&str> = instruction.operands.iter().map(String::as_str).collect();
    let name = match (instruction.opcode.as_str(), &operands[..]) {
        ("OpName", &[id, name]) => return Some((id, name.trim_matches('"').into())),
        ("OpTypeVoid", _) => "void".into(),
        ("OpTypeBool", _) => "bool".into(),
        ("OpTypeInt", &[width, sign]) => {
            let size = [("8", "char"), ("16", "short"), ("32", "int"), ("64", "long")];
            let (_, name) = size.into_iter().find(|&(bits, _)| bits == width)?;
            format!("{}{name}", if sign == "0" { "u" } else { "" })
        }
        ("OpTypeFloat", ["16"]) => "half".into(),
        ("OpTypeFloat", ["32"]) => "float".into(),
        ("OpTypeFloat", ["64"]) => "double".into(),
        ("OpTypeVector", &[lane, count]) => format!("v{count}{}", of(lane)),
        ("OpTypeMatrix", &[column, count]) => format!("mat{count}{}", of(column)),
        ("OpTypeArray", &[element, length]) => format!("_arr_{}_{}", of(element), of(length)),
        ("OpTypeRuntimeArray", &[element]) => format!("_runtimearr_{}", of(element)),
        ("OpTypePointer", &[class, pointee]) => format!("_ptr_{class}_{}", of(pointee)),
        ("OpTypeStruct", _) => format!("_struct_{}", of(instruction.result.as_ref()?)),
        ("OpConstantTrue", _) => "true".into(),
        ("OpConstantFalse", _) => "false".into(),
        ("OpConstant", &[ty, value]) => format!("{}_{}", of(ty), value.replace('-', "n")),
        _ => return None,
    };
    Some((instruction.result.as_ref()?, name))
}
