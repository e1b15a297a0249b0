//! How much memory and how many images each entry point uses, against what the family has.

use spvforge_plugin_api::grammar::AccessQualifier;
use spvforge_plugin_api::prelude::*;

use crate::family::{Family, Mode, Space};
use crate::shader::buffers;
use crate::support::pointers::{self};
use crate::support::types::{Types, peel_arrays, round_up};
use crate::support::walk;

pub struct Usage {
    /// For each entry point: the variables that need an address, its parameters, and its constant samplers.
    by_entry: Vec<Vec<Id>>,
    /// The local variables that need none.
    pub registers: IdSet,
}

impl Usage {
    pub fn of(module: &Module) -> Self {
        let mut by_function = IdMap::<Vec<Id>>::default();
        for inst in module
            .insts(section::GLOBALS)
            .filter(|inst| matches!(inst.op, Op::Variable | Op::ConstantSampler))
        {
            let users = |id| match module.is_global(id) {
                true => module.uses(id).into_iter().map(|found| found.user).collect(),
                false => Args::new(),
            };
            for function in
                walk::parts_first(inst.id, users).into_iter().filter_map(|user| module.function_of(user))
            {
                let used = by_function.get_or_insert_with(function, Vec::new);
                if used.last() != Some(&inst.id) {
                    used.push(inst.id);
                }
            }
        }
        let mut registers = IdSet::default();
        for function in module.functions() {
            let locals = module.function(function).variables().into_iter();
            let (whole, addressed): (Vec<Id>, Vec<Id>) =
                locals.partition(|&variable| pointers::is_register(module, variable));
            registers.extend(whole);
            by_function.get_or_insert_with(function, Vec::new).extend(addressed);
        }
        let graph = module.call_graph();
        let of_entry = |entry: Inst<'_>| {
            let reached = graph.reachable_from(&[entry.entry_point()]).into_iter();
            let mut used: Vec<Id> =
                reached.filter_map(|function| by_function.get(function)).flatten().copied().collect();
            used.extend(module.parameters(entry.entry_point()));
            used.sort_unstable();
            used.dedup();
            used
        };
        Self { by_entry: module.entry_points().map(of_entry).collect(), registers }
    }

    /// The first entry point's total that is over `limit`, and the item that takes it there.
    fn excess(&self, limit: u64, amount: impl Fn(Id) -> u64) -> Option<(Id, u64)> {
        self.by_entry.iter().find_map(|used| {
            let (mut total, mut culprit) = (0_u64, None);
            for &item in used {
                total = total.saturating_add(amount(item));
                culprit = culprit.or((total > limit).then_some(item));
            }
            Some((culprit?, total))
        })
    }

    /// Holds the variables of these storage classes, together, against the space's size.
    pub fn check_total(
        &self,
        module: &Module,
        family: &Family,
        types: &Types,
        space: &Space,
        classes: &[StorageClass],
    ) -> Result<()> {
        let size = |item| {
            let counts = module.op(item) == Op::Variable
                && module.type_of(item).class().is_some_and(|class| classes.contains(&class));
            if counts { round_up(types.target(module, item).size, space.unit.into()) } else { 0 }
        };
        match space.max_bytes.and_then(|limit| self.excess(limit, size)) {
            Some((variable, total)) => Err(too_large(module, family, space, variable, total)),
            None => Ok(()),
        }
    }

    /// The first variable or parameter that points into one of these storage classes.
    pub fn first_in(&self, module: &Module, classes: &[StorageClass]) -> Option<Id> {
        let is_inside = |&item: &Id| {
            module.type_of(item).class().is_some_and(|class| classes.contains(&class))
                && module.use_count(item) > 0
        };
        self.items().find(is_inside)
    }

    pub fn check_images(&self, module: &Module, family: &Family, types: &Types) -> Result<()> {
        match self.excess_of_images(module, family, types) {
            Some((item, key, cause)) => Err(family.refusal(pointers::first_user(module, item), key, cause)),
            None => Ok(()),
        }
    }

    /// The item that is one too many, the key that says so, and the cause.
    fn excess_of_images(
        &self,
        module: &Module,
        family: &Family,
        types: &Types,
    ) -> Option<(Id, String, String)> {
        let images = &family.images;
        let limits = [
            ("max_read", images.max_read, "images that it reads"),
            ("max_write", images.max_write, "images that it may write"),
            ("max_samplers", images.max_samplers, "samplers"),
        ];
        module.insts(section::GLOBALS).find(|inst| matches!(inst.op, Op::TypeImage | Op::TypeSampler))?;
        limits.into_iter().enumerate().find_map(|(index, (key, limit, what))| {
            let (item, total) =
                self.excess(limit.into(), |item| handle_counts(module, types, item)[index])?;
            let key = if images.are_supported { key } else { "supported" };
            let cause = format!("the entry point has {total} {what}, and the device allows {limit}");
            Some((item, format!("images.{key}"), cause))
        })
    }

    pub fn items(&self) -> impl Iterator<Item = Id> {
        self.by_entry.iter().flatten().copied()
    }

    /// The key of a limit on sizes or counts that the module is over, if its types are as measured.
    pub fn exceeded_key(&self, module: &Module, family: &Family, types: &Types) -> Option<String> {
        use StorageClass as S;
        let totals = [(&family.local, &[S::Workgroup][..]), (&family.private, &[S::Function, S::Private])];
        let mut full = totals
            .into_iter()
            .filter(|(space, classes)| self.check_total(module, family, types, space, classes).is_err())
            .map(|(space, _)| space);
        let too_small_for = |variable| {
            let (space, ty) = match module.type_of(variable).class()? {
                S::CrossWorkgroup => (&family.global, module.type_of(variable).pointee().id),
                S::UniformConstant if types.is_kernel => {
                    (&family.constant, module.type_of(variable).pointee().id)
                }
                _ => (buffers::space_of(module, family, variable)?, buffers::block_of(module, variable)),
            };
            (types.facts(module, ty).size > space.max_bytes?).then_some(space)
        };
        let space = full
            .next()
            .or_else(|| self.items().filter(|&item| module.op(item) == Op::Variable).find_map(too_small_for));
        let key = space.map(|space| format!("{}.max_bytes", space.table));
        key.or_else(|| Some(self.excess_of_images(module, family, types)?.1))
    }
}

/// How many images to read, images to write and samplers it stands for.
fn handle_counts(module: &Module, types: &Types, item: Id) -> [u64; 3] {
    let ty = match module.type_of(item).class() {
        Some(StorageClass::UniformConstant) => module.type_of(item).pointee().id,
        _ => module.ty(item),
    };
    let (arrays, handle) = peel_arrays(module, ty);
    let count = arrays.iter().fold(1_u64, |count, &array| count.saturating_mul(types.count(module, array)));
    let handle = module.inst(handle);
    let is_written = || {
        handle.access_qualifier().is_some_and(|access| access != AccessQualifier::ReadOnly)
            || handle.sampled() == 2 && handle.dim() != Dim::SubpassData
    };
    match handle.op {
        Op::TypeSampler => [0, 0, count],
        Op::TypeSampledImage => [count, 0, count],
        Op::TypeImage if is_written() => [0, count, 0],
        Op::TypeImage => [count, 0, 0],
        _ => [0; 3],
    }
}

/// Holds one variable of `size` bytes against the space.
pub fn check_variable(
    module: &Module,
    family: &Family,
    space: &Space,
    variable: Id,
    size: u64,
) -> Result<()> {
    if module.use_count(variable) == 0 {
        Ok(())
    } else if space.max_bytes.is_some_and(|limit| size > limit) {
        Err(too_large(module, family, space, variable, size))
    } else {
        check_mode(module, family, space, variable)
    }
}

/// Whether the space may be used at all. `item` is a variable or parameter in it.
pub fn check_mode(module: &Module, family: &Family, space: &Space, item: Id) -> Result<()> {
    let cause = match space.mode {
        Mode::Unsupported => "",
        Mode::Emulated if !family.host.binds_scratch => {
            "; with `host.scratch = true` it is emulated in a buffer"
        }
        _ => return Ok(()),
    };
    let cause = format!("the device has no {} memory{cause}", space.table);
    Err(family.refusal(pointers::first_user(module, item), format!("{}.mode", space.table), cause))
}

fn too_large(module: &Module, family: &Family, space: &Space, variable: Id, size: u64) -> Error {
    let (table, limit) = (space.table, space.max_bytes.unwrap_or_default());
    let cause = format!("{size} bytes of {table} memory are needed, and the device has {limit}");
    family.refusal(pointers::first_user(module, variable), format!("{table}.max_bytes"), cause)
}
