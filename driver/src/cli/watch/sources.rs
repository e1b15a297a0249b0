//! The source text that a module carries.

use std::collections::HashMap;

use spvforge::ir::grammar::{DebugOp, Op, Operands, decode_string};
use spvforge::ir::{Id, Module, flag, section};

/// How many lines are shown on either side of a remark's.
const CONTEXT: u32 = 2;

/// By the name of its file, and then by line.
#[derive(Default)]
pub struct Sources(HashMap<String, HashMap<u32, String>>);

impl Sources {
    pub fn of(module: &Module) -> Self {
        let text = |words: &[u32]| decode_string(words).map(|(bytes, _)| bytes).unwrap_or_default();
        let string = |id: Id| text(module.literals(id));
        let mut files: Vec<(Vec<u8>, Vec<u8>)> = Vec::new();
        for id in module.children(section::SOURCES).chain(module.children(section::GLOBALS)) {
            let inst = module.inst(id);
            let debug =
                (inst.op == Op::ExtInst && module.has(id, flag::DEBUG)).then(|| DebugOp(inst.instruction()));
            let more = match (inst.op, debug, inst.inputs()) {
                (Op::Source, _, &[file]) => {
                    files.push((string(file), Vec::new()));
                    text(&inst.literals[2..])
                }
                (_, Some(DebugOp::DebugSource), &[file, contents]) => {
                    files.push((string(file), Vec::new()));
                    string(contents)
                }
                (Op::SourceContinued, ..) => text(inst.literals),
                (_, Some(DebugOp::DebugSourceContinued), &[contents]) => string(contents),
                _ => continue,
            };
            files.last_mut().into_iter().for_each(|(_, contents)| contents.extend(&more));
        }
        let read = |(file, contents): (Vec<u8>, Vec<u8>)| {
            (String::from_utf8_lossy(&file).into_owned(), numbered(&String::from_utf8_lossy(&contents)))
        };
        Self(files.into_iter().filter(|(_, contents)| !contents.is_empty()).map(read).collect())
    }

    pub fn around(&self, file: &str, line: u32) -> Vec<(u32, &str)> {
        let numbers = line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT);
        numbers.filter_map(|number| Some((number, &**self.0.get(file)?.get(&number)?))).collect()
    }
}

/// glslang puts some lines of its own first, and a `#line` after them.
fn numbered(text: &str) -> HashMap<u32, String> {
    let (mut lines, mut next) = (HashMap::new(), 1_u32);
    for line in text.lines() {
        lines.insert(next, line.to_owned());
        let stated =
            line.strip_prefix("#line ").and_then(|rest| rest.split_whitespace().next()?.parse().ok());
        next = stated.unwrap_or(next.saturating_add(1));
    }
    lines
}
