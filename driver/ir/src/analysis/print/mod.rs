//! Every analysis as text for people, with the input's ids.

mod control_flow;
mod globals;
mod values;

use spvforge_abi::{Id, NO_BLOCK, section};

use super::Cfg;
use crate::Module;

enum Printer {
    Module(fn(&mut Module) -> Vec<String>),
    Function(fn(&mut Module, Id) -> Vec<String>),
}

const PRINTERS: [(&str, Printer); 21] = [
    ("aliasing", Printer::Function(values::aliasing)),
    ("built-ins", Printer::Module(globals::built_ins)),
    ("call-graph", Printer::Module(globals::call_graph)),
    ("cfg", Printer::Function(control_flow::cfg)),
    ("constants", Printer::Module(globals::constants)),
    ("debug-info", Printer::Module(globals::debug_info)),
    ("decorations", Printer::Module(globals::decorations)),
    ("def-use", Printer::Module(globals::def_use)),
    ("dominators", Printer::Function(control_flow::dominators)),
    ("effects", Printer::Function(values::effects)),
    ("evolution", Printer::Function(values::evolution)),
    ("features", Printer::Module(globals::features)),
    ("loops", Printer::Function(control_flow::loops)),
    ("names", Printer::Module(globals::names)),
    ("post-dominators", Printer::Function(control_flow::post_dominators)),
    ("register-pressure", Printer::Function(values::register_pressure)),
    ("stage-inputs", Printer::Module(globals::stage_inputs)),
    ("structure", Printer::Function(control_flow::structure)),
    ("types", Printer::Module(globals::types)),
    ("uniformity", Printer::Function(values::uniformity)),
    ("value-numbers", Printer::Function(values::value_numbers)),
];

/// What [`print`](fn@print) accepts.
pub const NAMES: [&str; PRINTERS.len()] = {
    let (mut names, mut at) = ([""; PRINTERS.len()], 0);
    while at < names.len() {
        names[at] = PRINTERS[at].0;
        at += 1;
    }
    names
};

/// The analysis of a verified module, or `None` if there is none of that name.
pub fn print(module: &mut Module, name: &str) -> Option<String> {
    let mut text = format!("{name}:\n");
    let mut add =
        |indent: &str, lines: Vec<String>| text.extend(lines.iter().map(|line| format!("{indent}{line}\n")));
    match PRINTERS.iter().find(|(found, _)| *found == name)?.1 {
        Printer::Module(print) => add("  ", print(module)),
        Printer::Function(print) => {
            for function in module.children(section::FUNCTIONS).collect::<Vec<_>>() {
                if module.blocks(function).next().is_some() {
                    add("  ", vec![format!("function {}", named(module, function))]);
                    add("    ", print(module, function));
                }
            }
        }
    }
    Some(text)
}

fn named(module: &Module, id: Id) -> String {
    module.name(id).map_or_else(|| module.spell(id), |name| format!("{} {name:?}", module.spell(id)))
}

/// By its id, or by its opcode if it has no result.
fn mention(module: &Module, id: Id) -> String {
    if module.has_result(id) { module.spell(id) } else { module.vocabulary.name_of(module.op(id)) }
}

fn label(module: &Module, cfg: &Cfg, block: u32) -> String {
    if block == NO_BLOCK { "none".to_owned() } else { module.spell(cfg.blocks[block as usize].label) }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    if items.is_empty() { "none".to_owned() } else { items.join(" ") }
}

/// Each word whose condition holds, after a comma.
fn remarks<const N: usize>(candidates: [(bool, &str); N]) -> String {
    candidates.iter().filter(|(holds, _)| *holds).map(|(_, word)| format!(", {word}")).collect()
}
