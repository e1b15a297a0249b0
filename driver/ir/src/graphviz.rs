//! The control-flow graphs in Graphviz's DOT, with a box around each structured construct.

use std::fmt::Write;

use spvforge_abi::{Id, NO_BLOCK, Nesting, section};
use spvforge_grammar::Op;

use crate::Module;
use crate::analysis::Cfg;

/// Longer names are cut: they would swamp the picture, and Graphviz refuses very long strings.
const MAX_NAME_CHARACTERS: usize = 80;

/// One graph for a verified module, with a cluster for each function. Blocks have the input's ids.
pub fn graphviz(module: &mut Module) -> String {
    let mut dot = String::from("digraph module {\n");
    dot += "graph [fontname=\"sans-serif\", labeljust=l];\n";
    dot += "node [fontname=\"sans-serif\", shape=box, style=filled, fillcolor=white];\n";
    dot += "edge [fontname=\"sans-serif\", fontsize=10];\n";
    for function in module.children(section::FUNCTIONS).collect::<Vec<_>>() {
        let (cfg, nesting) = (module.cfg(function), module.structure(function));
        if !cfg.blocks.is_empty() {
            let drawing = Drawing { module, cfg: &cfg, nesting: &nesting };
            drawing.function(function, &mut dot).expect("a string takes any text");
        }
    }
    dot + "}\n"
}

struct Drawing<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    nesting: &'a [Nesting],
}

impl Drawing<'_> {
    fn function(&self, function: Id, dot: &mut String) -> std::fmt::Result {
        writeln!(dot, "subgraph cluster_{} {{\nlabel=\"function {}\";", function.0, self.title(function))?;
        // A construct's blocks are contiguous, and follow its header.
        let mut open: Vec<u32> = Vec::new();
        for (block, number) in self.cfg.blocks.iter().zip(0..) {
            while open.pop_if(|header| *header != self.nesting[number as usize].construct).is_some() {
                dot.push_str("}\n");
            }
            if let Some((kind, colour)) = self.construct(number) {
                writeln!(dot, "subgraph cluster_{} {{", block.label.0)?;
                writeln!(dot, "label=\"{kind}\"; style=\"rounded,filled\"; fillcolor=\"{colour}\";")?;
                open.push(number);
            }
            self.block(number, dot)?;
        }
        dot.push_str(&"}\n".repeat(open.len()));
        (0..self.cfg.blocks.len() as u32).try_for_each(|number| self.edges(number, dot))?;
        writeln!(dot, "}}")
    }

    fn construct(&self, header: u32) -> Option<(&'static str, &'static str)> {
        let block = &self.cfg.blocks[header as usize];
        match self.module.op(self.module.last_child(block.label)) {
            _ if block.merge == NO_BLOCK || !self.cfg.is_structured => None,
            _ if block.continue_target != NO_BLOCK => Some(("loop", "#dbe9f6")),
            Op::Switch => Some(("switch", "#fdebd0")),
            _ => Some(("selection", "#e3f2df")),
        }
    }

    fn block(&self, number: u32, dot: &mut String) -> std::fmt::Result {
        let block = &self.cfg.blocks[number as usize];
        let count = self.module.children(block.label).count();
        let mut label =
            format!("{}\\n{count} instruction{}", self.title(block.label), if count == 1 { "" } else { "s" });
        if self.cfg.successors(number).is_empty() {
            write!(label, "\\n{}", self.module.op(self.module.last_child(block.label)))?;
        }
        let colour = if block.reachable { "" } else { ", color=gray, fontcolor=gray" };
        writeln!(dot, "b{} [label=\"{label}\"{colour}];", block.label.0)
    }

    fn edges(&self, number: u32, dot: &mut String) -> std::fmt::Result {
        let block = &self.cfg.blocks[number as usize];
        let (from, terminator) = (block.label.0, self.module.last_child(block.label));
        let label_of = |target: u32| self.cfg.blocks[target as usize].label;
        for &target in self.cfg.successors(number) {
            let to = label_of(target);
            let text = match (self.module.op(terminator), self.module.targets(terminator)) {
                (Op::BranchConditional, &[yes, no]) if yes != no => {
                    if to == yes {
                        "true"
                    } else {
                        "false"
                    }
                }
                (Op::Switch, &[default, ..]) => {
                    if to == default {
                        "default"
                    } else {
                        "case"
                    }
                }
                _ => "",
            };
            let backwards = if target <= number { ", style=bold, constraint=false" } else { "" };
            writeln!(dot, "b{from} -> b{} [label=\"{text}\"{backwards}];", to.0)?;
        }
        for (target, text, style) in
            [(block.merge, "merge", "dashed"), (block.continue_target, "continue", "dotted")]
        {
            if target != NO_BLOCK {
                let to = label_of(target).0;
                writeln!(
                    dot,
                    "b{from} -> b{to} [label=\"{text}\", style={style}, color=gray40, fontcolor=gray40];"
                )?;
            }
        }
        Ok(())
    }

    /// The id and the name, escaped for a quoted label.
    fn title(&self, id: Id) -> String {
        let mut title = self.module.spell(id);
        let Some(name) = self.module.name(id) else { return title };
        title.push(' ');
        for character in name.chars().take(MAX_NAME_CHARACTERS) {
            match character {
                '"' | '\\' => title.extend(['\\', character]),
                '&' => title.push_str("&amp;"),
                _ if character.is_control() => title.push(char::REPLACEMENT_CHARACTER),
                _ => title.push(character),
            }
        }
        title
    }
}
