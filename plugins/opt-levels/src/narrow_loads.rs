//! Large loads of which little is used.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::support::relayout;

/// A part that lies deeper is loaded with the one around it.
const MAX_DEPTH: usize = 16;

/// Loads only the parts that are used of an array or a struct that lies outside the function.
#[pass(preserves = ControlFlow)]
pub fn narrow_loads(
    module: &mut Module,
    /// A load is split if less than this share of its parts is used.
    #[option(default = 0.9)]
    threshold: f64,
    /// One of fewer numbers than this is only narrowed to a single part, since splitting it adds instructions.
    min_size: u32,
) -> Result<()> {
    let is_wide = |load: &Inst<'_>| {
        matches!(module.op(load.ty), Op::TypeArray | Op::TypeStruct)
            && load.memory_access().0 == 0
            && module.pointee(module.ty(load.pointer())) == Some(load.ty)
            && module.type_of(load.pointer()).class() != Some(StorageClass::Function)
            && !module.is_volatile(load.pointer())
    };
    let functions = module.changed_functions();
    let code = functions.iter().flat_map(|&function| module.function(function).body());
    let loads: Vec<Id> =
        code.filter(|inst| inst.op == Op::Load && is_wide(inst)).map(|inst| inst.id).collect();
    for load in loads {
        let parts = Parts::of(module, load);
        let shares: FxHashMap<&Literals, f64> =
            parts.used.iter().map(|part| (&part.path, part.share)).collect();
        let pays = shares.len() == 1 || has_size(module, module.ty(load), min_size);
        let is_sparse = !shares.is_empty() && shares.keys().all(|path| !path.is_empty());
        if pays && is_sparse && shares.values().sum::<f64>() < threshold {
            parts.load_apart(module, load)?;
        }
    }
    Ok(())
}

/// A value that is a part of the load.
struct Part {
    value: Id,
    path: Literals,
    /// Of the whole, taking all the parts of each composite as equal.
    share: f64,
}

struct Parts {
    /// Those that something needs whole.
    used: Vec<Part>,
    /// Those that are only taken apart further, each before its users.
    passing: Vec<Id>,
}

impl Parts {
    fn of(module: &Module, load: Id) -> Self {
        let (mut used, mut passing) = (Vec::new(), Vec::new());
        let mut pending = vec![Part { value: load, path: Literals::new(), share: 1.0 }];
        while let Some(part) = pending.pop() {
            let takes_apart = |user: Inst<'_>| {
                matches!(user.op, Op::CompositeExtract | Op::CopyLogical | Op::CopyObject)
                    && !user.has(flag::OTHER_DECORATION)
            };
            let is_aggregate = matches!(module.type_of(part.value).op, Op::TypeArray | Op::TypeStruct);
            if !is_aggregate || part.path.len() >= MAX_DEPTH || !module.users(part.value).all(takes_apart) {
                used.push(part);
                continue;
            }
            passing.push(part.value);
            for user in module.users(part.value) {
                let step = |(ty, share): (Id, f64), &index: &u32| {
                    let count = module.part_count(ty).unwrap_or(u32::MAX);
                    (module.part_type(ty, index).unwrap_or_default(), share / f64::from(count))
                };
                let (_, share) = user.literals.iter().fold((module.ty(part.value), part.share), step);
                pending.push(Part {
                    value: user.id,
                    path: part.path.iter().chain(user.literals).copied().collect(),
                    share,
                });
            }
        }
        Self { used, passing }
    }

    fn load_apart(&self, module: &mut Module, load: Id) -> Result<()> {
        let whole = module.inst(load).pointer();
        let flags = module.inst(load).flags | module.inst(whole).flags & flag::NON_UNIFORM;
        let mut loaded = FxHashMap::<&Literals, Id>::default();
        for Part { value, path, .. } in &self.used {
            let part = *loaded.entry(path).or_insert_with(|| {
                let mut b = module.before(load).with_decorations(flags);
                let pointer = b.chain_to(whole, path);
                b.load(pointer)
            });
            let part = relayout::convert(module, *value, part, module.ty(*value), true)?;
            module.replace(*value, part);
        }
        self.passing.iter().rev().for_each(|&value| module.remove(value));
        Ok(())
    }
}

/// Whether the type holds at least so many numbers.
fn has_size(module: &Module, ty: Id, least: u32) -> bool {
    let (mut pending, mut size) = (vec![(ty, 1_u32)], 0_u32);
    while let Some((ty, count)) = pending.pop().filter(|_| size < least) {
        match (module.inst(ty), module.part_type(ty, 0)) {
            (inst, _) if inst.op == Op::TypeStruct => {
                pending.extend(inst.member_types().iter().map(|&member| (member, count)))
            }
            (_, Some(part)) => {
                pending.push((part, count.saturating_mul(module.part_count(ty).unwrap_or(u32::MAX))))
            }
            _ => size = size.saturating_add(count),
        }
    }
    size >= least
}
