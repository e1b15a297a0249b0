//! Moves local or private memory into a buffer, of which each work-group or work-item has a share.

use spvforge_plugin_api::prelude::*;

use super::padding::alignment_of;
use crate::access::SLOT_BYTES;
use crate::family::Family;
use crate::support::code::Style;
use crate::support::emulation::{linear_index, synchronise_also};
use crate::support::pointers::{self};
use crate::support::types::{Types, holds, round_up};
use crate::support::walk;

/// That of `long16`. Nothing says what a local argument is really used for.
const ARGUMENT_ALIGNMENT: u64 = 128;

fn refusal(family: &Family, instruction: Id, cause: &str) -> Error {
    family.refusal(instruction, "host.scratch", format!("memory cannot move to a buffer: {cause}"))
}

/// Only a kernel gets the buffer, so what is exported, and has been inlined, cannot stay.
pub fn keep_only_kernels(module: &mut Module, family: &Family) -> Result<()> {
    let mut entries = IdSet::default();
    entries.extend(module.entry_points().map(|entry| entry.entry_point()));
    let (kernels, others): (Vec<Id>, Vec<Id>) =
        module.functions().into_iter().partition(|&id| entries.contains(id));
    for &function in others.iter().chain(&kernels) {
        let is_kept = |found: &Use| {
            module.op(found.user) == Op::FunctionCall
                && module.function_of(found.user).is_some_and(|user| entries.contains(user))
                || !entries.contains(function) && module.op(found.user) != Op::FunctionCall
        };
        if let Some(found) = module.uses(function).into_iter().find(is_kept) {
            return Err(refusal(family, found.user, "a call cannot be inlined"));
        }
    }
    others.into_iter().for_each(|function| module.remove(function));
    Ok(())
}

pub fn move_to_buffer(
    module: &mut Module,
    family: &Family,
    types: &Types,
    class: StorageClass,
) -> Result<()> {
    check_instructions(module, family, class)?;
    let is_inside = |module: &Module, &id: &Id| module.type_of(id).class() == Some(class);
    let mut shared = module.globals(Op::Variable);
    shared.retain(|id| is_inside(module, id));
    let mut by_kernel = IdMap::<Vec<(Id, Use)>>::default();
    for &variable in &shared {
        for found in module.uses(variable) {
            let kernel = module
                .function_of(found.user)
                .ok_or_else(|| refusal(family, found.user, "a constant holds an address"))?;
            by_kernel.get_or_insert_with(kernel, Vec::new).push((variable, found));
        }
    }
    let (mut staying, mut sized) = (Vec::new(), IdSet::default());
    for function in module.functions() {
        for variable in module.function(function).variables().into_iter().filter(|id| is_inside(module, id)) {
            if pointers::is_register(module, variable) {
                staying.push(variable);
            } else {
                let uses = module.uses(variable).into_iter().map(|found| (variable, found));
                by_kernel.get_or_insert_with(function, Vec::new).extend(uses);
                shared.push(variable);
            }
        }
        for parameter in module.parameters(function).into_iter().filter(|id| is_inside(module, id)) {
            if module.has_parameter_attribute(parameter, FunctionParameterAttribute::ByVal) {
                staying.push(parameter)
            } else {
                sized.extend([parameter])
            }
        }
    }

    for ty in module.children(section::GLOBALS) {
        if module.storage_class(ty) == Some(class) {
            module.update(
                ty,
                Op::TypePointer,
                Id::NONE,
                &[module.inst(ty).pointee_type()],
                &[StorageClass::CrossWorkgroup.0],
            );
        }
    }
    for id in staying {
        let ty = module.pointer_type(class, module.type_of(id).pointee().id);
        module.set_type(id, ty);
    }
    let mut done = IdSet::default();
    for (kernel, name) in super::kernels(module).into_iter().filter(|kernel| done.insert(kernel.0)) {
        let uses = by_kernel.get(kernel).map_or(&[][..], Vec::as_slice);
        let arguments: Vec<(u32, Id)> =
            (0..).zip(module.parameters(kernel)).filter(|found| sized.contains(found.1)).collect();
        if !uses.is_empty() || !arguments.is_empty() {
            Share { family, types, class, kernel, name }.lay_out(module, uses, &arguments)?;
        }
        let signature: Args =
            [kernel].into_iter().chain(module.parameters(kernel)).map(|id| module.ty(id)).collect();
        let signature = module.intern(Op::TypeFunction, Id::NONE, &signature, &[]);
        module.set_args(kernel, &[signature]);
    }
    shared.into_iter().for_each(|variable| module.remove(variable));
    if class == StorageClass::Workgroup {
        synchronise_also(module, MemorySemantics::CrossWorkgroupMemory);
    }
    Ok(())
}

/// Also removes the lifetimes of private variables, which only `Function` memory has.
fn check_instructions(module: &mut Module, family: &Family, class: StorageClass) -> Result<()> {
    for id in walk::chosen(module, |inst| inst.op != Op::Load && inst.op != Op::Store) {
        let inst = module.inst(id);
        let takes_such_pointer = || inst.args.iter().any(|&arg| module.type_of(arg).class() == Some(class));
        match inst.op {
            Op::LifetimeStart | Op::LifetimeStop if class == StorageClass::Function => module.remove(id),
            Op::GroupAsyncCopy | Op::FunctionCall if takes_such_pointer() => {
                return Err(refusal(family, id, "this instruction needs the memory to be what it is"));
            }
            Op::GenericCastToPtrExplicit | Op::GenericPtrMemSemantics => {
                return Err(refusal(family, id, "the kernel asks which memory a pointer is in"));
            }
            _ => {}
        }
    }
    Ok(())
}

/// One kernel's part of the buffer.
struct Share<'a> {
    family: &'a Family,
    types: &'a Types,
    class: StorageClass,
    kernel: Id,
    name: String,
}

impl Share<'_> {
    /// Variables come first. Then come the local `arguments`, each of which becomes its size.
    fn lay_out(&self, module: &mut Module, uses: &[(Id, Use)], arguments: &[(u32, Id)]) -> Result<()> {
        let (mut offsets, mut size) = (Vec::new(), 0);
        let mut alignment = if arguments.is_empty() { SLOT_BYTES.into() } else { ARGUMENT_ALIGNMENT };
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let (variable, facts) = (uses[0].0, self.types.target(module, uses[0].0));
            let own = alignment_of(module, self.types, variable).max(SLOT_BYTES.into());
            let offset = round_up(size, own);
            (size, alignment) = (offset.saturating_add(facts.size), alignment.max(own));
            if facts.holds & (holds::UNSIZED | holds::HANDLE) != 0 || size > u32::MAX.into() {
                return Err(refusal(
                    self.family,
                    uses[0].1.user,
                    "a variable has no fixed size, or is too large",
                ));
            }
            offsets.push((uses, offset));
        }
        let size = round_up(size, alignment);
        let (word, position) = (module.int_type(32, false), module.parameters(self.kernel).len() as u32);
        let (ty, entry) =
            (module.pointer_type(StorageClass::CrossWorkgroup, word), module.entry_block(self.kernel));
        let buffer = module.insert(At::Before(entry), Id::NONE, Op::FunctionParameter, ty, &[], &[]);
        self.report(module, position, size, arguments);

        let width = self.types.pointer_bytes * 8;
        let mut code = Style::new(module, self.family).at_start(module, self.kernel);
        let size_type = code.unsigned_type(width, 1);
        let mut stride = code.constant(size_type, &[size]);
        let mut argument_offsets = Vec::new();
        for &(_, argument) in arguments {
            let bytes = code.insert(At::Before(argument), Id::NONE, Op::FunctionParameter, word, &[], &[]);
            argument_offsets.push((argument, stride));
            let bytes = code.resize(bytes, size_type, false);
            let bytes = code.with(Op::IAdd, bytes, ARGUMENT_ALIGNMENT - 1);
            let bytes = code.with(Op::BitwiseAnd, bytes, !(ARGUMENT_ALIGNMENT - 1));
            stride = code.binary(Op::IAdd, stride, bytes);
        }
        let owner = match self.class {
            StorageClass::Workgroup => {
                linear_index(&mut code, BuiltIn::WorkgroupId, None, BuiltIn::NumWorkgroups, width)
            }
            _ => linear_index(
                &mut code,
                BuiltIn::GlobalInvocationId,
                Some(BuiltIn::GlobalOffset),
                BuiltIn::GlobalSize,
                width,
            ),
        };
        let (start, distance) =
            (code.address_of(buffer, self.types.pointer_bytes), code.binary(Op::IMul, owner, stride));
        let base = code.binary(Op::IAdd, start, distance);
        for (uses, offset) in offsets {
            let (variable, address) = (code.inst(uses[0].0).to_owned(), code.with(Op::IAdd, base, offset));
            let pointer = code.pointer_at(variable.ty, address);
            code.decorate(pointer, Decoration::Alignment, &[SLOT_BYTES]);
            uses.iter().for_each(|(_, found)| code.set_arg(found.user, found.index, pointer));
            if let Some(initializer) =
                variable.initializer().filter(|&initializer| code.op(initializer) != Op::Undef)
            {
                if self.class == StorageClass::Workgroup {
                    return Err(refusal(self.family, variable.id, "a local variable has an initializer"));
                }
                code.store(pointer, initializer);
            }
        }
        for (argument, offset) in argument_offsets {
            let (ty, address) = (code.ty(argument), code.binary(Op::IAdd, base, offset));
            let pointer = code.pointer_at(ty, address);
            code.replace(argument, pointer);
        }
        Ok(())
    }

    fn report(&self, module: &Module, position: u32, size: u64, arguments: &[(u32, Id)]) {
        let (space, owner) =
            if self.class == StorageClass::Workgroup { ("local", "group") } else { ("private", "item") };
        let remark = |name, position: u32, duty: String| {
            let message = format!("kernel {:?}, argument {position}: {duty}", self.name);
            Remark::for_host(name, message).with("kernel", self.name.as_str()).with("argument", position)
        };
        let plus = if arguments.is_empty() { "" } else { ", plus its local arguments," };
        let duty = format!("pass a buffer with {size} bytes{plus} for each work-{owner}");
        module.remark(
            remark("pass-scratch-buffer", position, duty)
                .with("space", space)
                .with(format!("bytes_per_{owner}"), size as i64),
        );
        for &(position, _) in arguments {
            let duty = format!(
                "pass its size in bytes as a uint; rounded up to {ARGUMENT_ALIGNMENT}, that adds to each group's share"
            );
            module.remark(
                remark("pass-local-size", position, duty).with("multiple", ARGUMENT_ALIGNMENT as u32),
            );
        }
    }
}
