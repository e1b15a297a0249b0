//! Writes the pointer-free tables, in the forms that the grammar crate's `table` module defines.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};

use crate::json::{Item, Operand};
use crate::layout::{array, long_string};
use crate::sources::{Sources, class_variant};

/// An array that holds each distinct run of items once.
#[derive(Default)]
struct Pool {
    items: Vec<String>,
    starts: HashMap<Vec<String>, usize>,
}

impl Pool {
    fn span(&mut self, run: Vec<String>) -> String {
        let len = run.len();
        let start = self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend_from_slice(run);
            self.items.len() - len
        });
        format!("{start},{len}")
    }
}

#[derive(Default)]
struct Tables {
    capability_values: HashMap<String, u32>,
    letters: Pool,
    operands: Pool,
    capabilities: Pool,
    extensions: Pool,
    entries: Vec<String>,
    by_name: Vec<String>,
}

impl Tables {
    fn name(&mut self, name: &str) -> String {
        self.letters.span(name.chars().map(String::from).collect())
    }

    fn entry(&mut self, item: &Item) -> Result<String> {
        let specs = plain_operands(item).iter().map(|operand| {
            let quantifier = match operand.quantifier.as_deref() {
                Some("?") => "opt",
                Some("*") => "many",
                _ => "one",
            };
            format!("{quantifier}(K::{})", operand.kind)
        });
        let operands = self.operands.span(specs.collect());
        let capabilities = item.capabilities.iter().map(|name| {
            let value = self.capability_values.get(name).with_context(|| format!("no capability {name}"))?;
            Ok(format!("C({value})"))
        });
        let capabilities = capabilities.collect::<Result<_>>()?;
        let capabilities = self.capabilities.span(capabilities);
        let (name, version) = (self.name(&item.name), item.version_word()? >> 8);
        let entry = format!("e({},[{name},{operands},{capabilities}],{version})", item.value.0);
        let extensions = item.extensions.iter().map(|name| format!("s({})", self.name(name))).collect();
        Ok(match (item.extensions.is_empty(), item.last_version_word()? >> 8) {
            (true, 0) => entry,
            (_, last) => format!("{entry}.with({},{last})", self.extensions.span(extensions)),
        })
    }

    /// Adds entries sorted by value and their names sorted by spelling, both for binary search.
    fn group(&mut self, name: &str, items: &[Item]) -> Result<String> {
        let mut items: Vec<_> = items.iter().collect();
        items.sort_by_key(|item| item.value.0);
        let first_entry = self.entries.len();
        let mut names = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if index == 0 || items[index - 1].value.0 != item.value.0 {
                let entry = self.entry(item)?;
                self.entries.push(entry);
            }
            names.extend(item.names().map(|name| (name, self.entries.len() - 1)));
        }
        names.sort_unstable();
        let first_name = self.by_name.len();
        for (name, entry) in &names {
            let name = self.name(name);
            self.by_name.push(format!("n({name},{entry})"));
        }
        let (name, entry_count) = (self.name(name), self.entries.len() - first_entry);
        Ok(format!("g([{name},{first_entry},{entry_count},{first_name},{}])", names.len()))
    }
}

fn plain_operands(item: &Item) -> &[Operand] {
    &item.operands[item.operands.iter().take_while(|operand| operand.kind.starts_with("IdResult")).count()..]
}

fn op_facts(instruction: &Item, single_words: &HashSet<&str>) -> Result<String> {
    let is_id = |operand: &Operand| operand.kind.starts_with("Id");
    let is_word = |operand: &Operand| single_words.contains(operand.kind.as_str());
    let repeats = |operand: &Operand| operand.quantifier.as_deref() == Some("*");
    let operands = plain_operands(instruction);
    let ids = operands.iter().take_while(|o| o.quantifier.is_none() && is_id(o)).count();
    let literals = operands[ids..].iter().take_while(|o| o.quantifier.is_none() && is_word(o)).count();
    let rest = match &operands[ids + literals..] {
        [] => "None",
        [last] if repeats(last) && is_id(last) => "Ids",
        [last] if repeats(last) && is_word(last) => "Literals",
        _ => "Grammar",
    };
    let has = |kind: &str| u8::from(instruction.operands.iter().any(|operand| operand.kind == kind));
    let flags =
        has("IdResult") | has("IdResultType") << 1 | u8::from(instruction.name.starts_with("Type")) << 2;
    let class = class_variant(instruction.class.as_deref().context("an opcode has no class")?);
    Ok(format!("f({},{class},{flags},{ids},{literals},R::{rest})", instruction.value.0))
}

const IMPORTS: &str = "
use crate::OpClass::*;
use crate::table::{Entry, Group, Named, OpFacts, Span, entry as e, facts as f, group as g, many, named as n, one, opt, run as s};
use crate::{Capability as C, Category, OperandKind as K, OperandSpec, Rest as R};
";

pub fn render(sources: &Sources) -> Result<String> {
    let mut tables = Tables::default();
    let mut single_words = HashSet::from(["LiteralInteger", "LiteralFloat"]);
    for kind in &sources.core.operand_kinds {
        if kind.category.ends_with("Enum") && kind.enumerants.iter().all(|item| item.operands.is_empty()) {
            single_words.insert(&kind.kind);
        }
        if kind.kind == "Capability" {
            for item in &kind.enumerants {
                tables.capability_values.extend(item.names().map(|name| (name.to_owned(), item.value.0)));
            }
        }
    }

    // Opcodes come first, so that one index serves both OP_FACTS and ENTRIES.
    let instructions = &sources.core.instructions;
    let ops = tables.group("Op", instructions)?;
    let facts: Vec<_> = instructions.iter().map(|i| op_facts(i, &single_words)).collect::<Result<_>>()?;
    let kinds: Vec<_> =
        sources.kinds().map(|k| tables.group(&k.kind, &k.enumerants)).collect::<Result<_>>()?;
    let categories: Vec<_> = sources.kinds().map(|kind| format!("Category::{}", kind.category)).collect();
    let sets = sources.sets.iter().map(|set| tables.group(set.import_name, &set.grammar.instructions));
    let sets: Vec<_> = sets.collect::<Result<_>>()?;

    Ok([
        format!("{IMPORTS}\npub(crate) const OPS: Group = {ops};\n"),
        array("OP_FACTS", "OpFacts", &facts),
        array("KINDS", "Group", &kinds),
        array("CATEGORIES", "Category", &categories),
        array("SETS", "Group", &sets),
        array("ENTRIES", "Entry", &tables.entries),
        array("BY_NAME", "Named", &tables.by_name),
        array("OPERANDS", "OperandSpec", &tables.operands.items),
        array("CAPABILITIES", "C", &tables.capabilities.items),
        array("EXTENSIONS", "Span", &tables.extensions.items),
        long_string("NAMES", &tables.letters.items.concat()),
    ]
    .concat())
}
