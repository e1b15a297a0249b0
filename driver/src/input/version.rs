//! The version of a text that states none: the newest in which it is valid.

use std::collections::{HashMap, HashSet};

use spvforge_ir::grammar::{
    Capability, Decoration, Dim, ExecutionMode, Op, Operand, OperandKind, Operands, StorageClass,
};
use spvforge_ir::{Error, Id, Module, section};

const VERSION_1_3: u32 = 0x0001_0300;
const VERSION_1_4: u32 = 0x0001_0400;
const VERSION_1_5: u32 = 0x0001_0500;

/// At most the one that the module has been given.
pub(super) fn newest_valid(module: &Module) -> Result<u32, Error> {
    let insts = all_instructions(module);
    let removed = insts.iter().filter_map(|&id| Some((last_version(module, id)?, id)));
    let limit = removed.chain(short_interface(module).map(|entry| (VERSION_1_3, entry))).min();
    let limit = limit.filter(|&(version, _)| version < module.version());
    let version = limit.map_or(module.version(), |(version, _)| version);

    let has_extensions = module.children(section::EXTENSIONS).next().is_some();
    let needs = insts.iter().filter_map(|&id| Some((first_version(module, id, has_extensions)?, id)));
    let Some((needed, id)) = needs.max().filter(|&(needed, _)| needed > version) else { return Ok(version) };
    let [needed, version] = [needed, version].map(|word| format!("1.{}", word >> 8 & 0xFF));
    let obstacle = match limit {
        Some((_, old)) => format!("{} is valid only up to {version}", module.describe(old)),
        None => format!("the target takes only {version}"),
    };
    Err(module.error_at(id, format!("it needs SPIR-V {needed}, and {obstacle}")))
}

/// Those that can depend on the version.
fn all_instructions(module: &Module) -> Vec<Id> {
    let sections = [
        section::CAPABILITIES,
        section::ENTRY_POINTS,
        section::EXECUTION_MODES,
        section::PROCESSES,
        section::GLOBALS,
    ];
    let code = module.children(section::FUNCTIONS).flat_map(|function| module.body(function));
    let insts = sections.into_iter().flat_map(|section| module.children(section)).chain(code);
    insts.flat_map(|id| module.notes_newest_first(id).chain([id])).collect()
}

fn last_version(module: &Module, id: Id) -> Option<u32> {
    match (module.op(id), module.args(id), module.literals(id)) {
        (Op::Decorate, _, &[decoration]) if decoration == Decoration::BufferBlock.0 => Some(VERSION_1_3),
        (Op::AtomicCompareExchangeWeak, ..) => Some(VERSION_1_3),
        (Op::LessOrGreater, ..) => Some(VERSION_1_5),
        (Op::BranchConditional, &[_, if_true, if_false], _) if if_true == if_false => Some(VERSION_1_5),
        (Op::TypeSampledImage, &[image], _) => (module.op(image) == Op::TypeImage
            && module.inst(image).dim() == Dim::Buffer)
            .then_some(VERSION_1_5),
        _ => None,
    }
}

/// Any extension might bring an instruction early. Whether one does is for validation to say.
fn first_version(module: &Module, id: Id, has_extensions: bool) -> Option<u32> {
    let op = module.op(id);
    let kind: Option<OperandKind> = match op {
        Op::CopyLogical | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => return op.min_version(),
        Op::EntryPoint => {
            let lists_more =
                module.args(id).iter().any(|&listed| needs_no_listing_before_1_4(module, listed));
            return lists_more.then_some(VERSION_1_4);
        }
        _ if has_extensions => return None,
        Op::Capability => Some(Capability::KIND),
        Op::Decorate | Op::DecorateId => Some(Decoration::KIND),
        Op::ExecutionMode | Op::ExecutionModeId => Some(ExecutionMode::KIND),
        Op::TypePointer => Some(StorageClass::KIND),
        _ => None,
    };
    let enumerant = kind.zip(module.literals(id).first()).and_then(|(kind, &value)| kind.enumerant(value));
    op.min_version().max(enumerant.and_then(|known| known.min_version()))
}

fn needs_no_listing_before_1_4(module: &Module, id: Id) -> bool {
    use StorageClass as S;
    module.op(id) == Op::Variable
        && !matches!(module.inst(id).storage_class(), S::Input | S::Output | S::Function)
}

/// An entry point that lists its variables as only versions before 1.4 allow: not all, or one twice.
fn short_interface(module: &Module) -> Option<Id> {
    let mut named = HashMap::<Id, HashSet<Id>>::new();
    let is_global = |&id: &Id| module.op(id) == Op::Function || needs_no_listing_before_1_4(module, id);
    module.children(section::ENTRY_POINTS).find(|&entry| {
        let mut seen = HashSet::new();
        if !module.args(entry).iter().all(|&listed| seen.insert(listed)) {
            return true;
        }
        let mut pending = Vec::from_iter(module.inst(entry).get(Operand::EntryPoint));
        while let Some(function) = pending.pop() {
            let globals = || module.body(function).flat_map(|id| module.args(id)).copied().filter(is_global);
            for &global in named.entry(function).or_insert_with(|| globals().collect()).iter() {
                match seen.insert(global) {
                    true if module.op(global) == Op::Function => pending.push(global),
                    true => return true,
                    false => {}
                }
            }
        }
        false
    })
}
