//! Names ids as spirv-dis does, since the patterns are written for its text.

use std::collections::{HashMap, HashSet};

use crate::listing::{Instruction, Listing};

pub fn with_friendly_names(listing: &Listing) -> String {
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
