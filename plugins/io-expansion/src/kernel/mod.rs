//! Kernels. Their pointers are addresses, so types and layouts stay, and only the accesses change.

mod copies;
mod emulate;
mod hidden;
mod padding;
mod places;

use rustc_hash::FxHashSet;
use spvforge_plugin_api::grammar::decode_text;
use spvforge_plugin_api::prelude::*;

use crate::family::{Family, Mode, Space};
use crate::limits::{self, Usage};
use crate::read_only;
use crate::support::types::Types;

pub fn lower(module: &mut Module, family: &Family, types: &Types) -> Result<()> {
    hidden::expand(module, family, types);
    let usage = Usage::of(module);
    usage.check_images(module, family, types)?;
    let mut emulated = Vec::new();
    for (class, space) in spaces(family) {
        let Some(item) = usage.first_in(module, &[class]) else { continue };
        limits::check_mode(module, family, space, item)?;
        let fits = match class {
            StorageClass::Workgroup | StorageClass::Function => {
                usage.check_total(module, family, types, space, &[class])
            }
            _ => module
                .globals(Op::Variable)
                .into_iter()
                .filter(|&id| module.type_of(id).class() == Some(class))
                .try_for_each(|variable| {
                    limits::check_variable(
                        module,
                        family,
                        space,
                        variable,
                        types.target(module, variable).size,
                    )
                }),
        };
        let can_move =
            family.host.binds_scratch && matches!(class, StorageClass::Workgroup | StorageClass::Function);
        if can_move && (space.mode == Mode::Emulated || fits.is_err()) {
            emulated.push(class);
        } else {
            fits?;
        }
    }
    if family.marks_read_only {
        read_only::mark_arguments(module, &usage.registers);
    }
    if !emulated.is_empty() {
        emulate::keep_only_kernels(module, family)?;
    }
    if emulated.contains(&StorageClass::Function) || overhangs(&family.private) {
        padding::copy_by_value_arguments(module);
    }
    for class in emulated {
        emulate::move_to_buffer(module, family, types, class)?;
    }
    padding::pad_variables(module, family, types, &usage.registers);
    places::lower_accesses(module, family, types, &usage.registers)
}

fn spaces(family: &Family) -> [(StorageClass, &Space); 4] {
    [
        (StorageClass::CrossWorkgroup, &family.global),
        (StorageClass::Workgroup, &family.local),
        (StorageClass::Function, &family.private),
        (StorageClass::UniformConstant, &family.constant),
    ]
}

fn space_of(family: &Family, class: StorageClass) -> Option<&Space> {
    spaces(family).into_iter().find(|found| found.0 == class).map(|found| found.1)
}

/// Whether an access may touch the rest of a cell that the program's object only partly fills.
fn overhangs(space: &Space) -> bool {
    !space.is_native() || space.unit > 4
}

/// The entry points, and the exported functions of their names, which llvm-spirv makes them call.
fn kernels(module: &Module) -> Vec<(Id, String)> {
    let named = |entry: Inst<'_>| (entry.entry_point(), decode_text(entry.parameters()).unwrap_or_default());
    let mut kernels: Vec<_> = module.entry_points().map(named).collect();
    let names: FxHashSet<String> = kernels.iter().map(|kernel| kernel.1.clone()).collect();
    for function in module.functions() {
        let name = module.decoration(function, Decoration::LinkageAttributes).and_then(decode_text);
        kernels.extend(name.filter(|name| names.contains(name)).map(|name| (function, name)));
    }
    kernels
}
