//! The rules about a binary's own order, which reading it into a module loses.

use rustc_hash::FxHashSet;
use spvforge_ir::grammar::{Op, OpClass};

use crate::Violation;

const HEADER_WORDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    HandleWidth,
    EntryPoints,
    ExecutionModes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
}

impl Section {
    fn of(op: Op) -> Self {
        match op {
            Op::Capability | Op::ConditionalCapabilityINTEL => Self::Capabilities,
            Op::Extension | Op::ConditionalExtensionINTEL => Self::Extensions,
            Op::ExtInstImport => Self::Imports,
            Op::MemoryModel => Self::MemoryModel,
            Op::SamplerImageAddressingModeNV => Self::HandleWidth,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => Self::EntryPoints,
            Op::ExecutionMode | Op::ExecutionModeId => Self::ExecutionModes,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Self::Sources,
            Op::Name | Op::MemberName => Self::Names,
            Op::ModuleProcessed => Self::Processes,
            _ if op.class() == OpClass::Annotation => Self::Annotations,
            _ => Self::Globals,
        }
    }
}

#[derive(Default)]
struct Scan {
    /// The first instruction of the latest section.
    opener: Option<(Section, Op)>,
    groups: FxHashSet<u32>,
    /// What has been decorated as no group may be.
    targets: FxHashSet<u32>,
    has_definition: bool,
    is_in_function: bool,
    is_in_block: bool,
    has_blocks: bool,
}

/// Checks the order of the sections, and decoration groups. The words are those of a module that could be read.
pub fn validate_words(words: &[u32]) -> Result<(), Box<Violation>> {
    let (mut scan, mut at) = (Scan::default(), HEADER_WORDS);
    while let Some(&first) = words.get(at) {
        let (op, length) = (Op(first as u16), (first >> 16).max(1) as usize);
        let operands = words.get(at + 1..at + length).unwrap_or_default();
        scan.step(op, operands).map_err(|rule| Violation {
            word_offset: Some(at),
            subject: Some(op.to_string()),
            rule,
            ..Violation::default()
        })?;
        at += length;
    }
    Ok(())
}

impl Scan {
    #[inline]
    fn step(&mut self, op: Op, operands: &[u32]) -> Result<(), String> {
        let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(rule.to_owned()) };
        match op {
            Op::Function => (self.is_in_function, self.has_blocks) = (true, false),
            Op::Label => (self.is_in_block, self.has_blocks, self.has_definition) = (true, true, true),
            Op::FunctionEnd => {
                (self.is_in_function, self.is_in_block) = (false, false);
                require(operands.is_empty(), "it takes no operands")?;
                require(self.has_blocks || !self.has_definition, "declarations must precede definitions")?;
            }
            Op::Nop | Op::NoLine => {
                require(operands.is_empty(), "it takes no operands")?;
                require(self.is_in_block || op == Op::NoLine, "it must be inside a block")?;
            }
            _ => {}
        }
        // These must precede the decorations that name them, wherever that puts them.
        let is_free = (Op::AliasDomainDeclINTEL..=Op::AliasScopeListDeclINTEL).contains(&op);
        if self.is_in_function || !op.is_known() || is_free {
            return Ok(());
        }
        let section = Section::of(op);
        match self.opener {
            Some((latest, opener)) if section < latest => {
                return Err(format!("it must come before {opener}"));
            }
            Some((latest, _)) if section == latest => {
                require(section != Section::HandleWidth, "a module may have only one")?
            }
            _ => self.opener = Some((section, op)),
        }
        match (op, operands) {
            (Op::DecorationGroup, &[group]) => {
                self.groups.insert(group);
                require(
                    !self.targets.contains(&group),
                    "a group cannot have members, or decorations that take ids",
                )?
            }
            (
                Op::MemberDecorate | Op::MemberDecorateString | Op::DecorateId | Op::MemberName,
                &[target, ..],
            ) => {
                require(!self.groups.contains(&target), "its target may not be a group")?;
                self.targets.insert(target);
            }
            _ => {}
        }
        Ok(())
    }
}
