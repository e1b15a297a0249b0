//! `ir/1` and `records/1`. Each function trusts the plugin's pointers, and checks its handles.

use spvforge_abi::{
    Id, IdPair, InstData, InstView, IrTable, Location, ModuleRef, Position, RecordsTable, RecordsView, Slice,
    Str, Use, section,
};
use spvforge_ir::grammar::{Capability, Decoration, Op};
use spvforge_ir::{EditError, Inst, Module};

use super::{Scratch, Workpiece, serve};

table! {
    TABLE: IrTable;
    fn view(work, id: Id, out: *mut InstView) -> bool, or false => {
        out.write(work.module.view(known(&work.module, id)?));
        Ok(true)
    };
    fn id_bound(work) -> u32, or 0 => Ok(work.module.id_bound());
    fn children(work, container: Id) -> Slice<Id>, or Slice::EMPTY => {
        Ok(refill(&mut work.scratch.ids, work.module.children(known(&work.module, container)?)))
    };
    fn notes(work, id: Id) -> Slice<Id>, or Slice::EMPTY => {
        refill(&mut work.scratch.ids, work.module.notes_newest_first(known(&work.module, id)?));
        work.scratch.ids.reverse();
        Ok(Slice::new(&work.scratch.ids))
    };
    fn uses(work, id: Id, weak: bool) -> Slice<Use>, or Slice::EMPTY => {
        known(&work.module, id)?;
        Ok(refill(&mut work.scratch.uses, work.module.uses(id, weak)))
    };
    fn use_count(work, id: Id) -> u32, or 0 => known(&work.module, id).map(|id| work.module.use_count(id));
    fn location(work, id: Id) -> Location, or Location::default() => {
        let Location { line, debug_line, scope } = work.module.location(id);
        let [line, debug_line, scope] = [line, debug_line, scope].map(|part| if work.module.is_live(part) { part } else { Id::NONE });
        Ok(Location { line, debug_line, scope })
    };
    fn version(work) -> u32, or 0 => Ok(work.module.version());
    fn has_capability(work, capability: u32) -> bool, or false => Ok(work.module.has_capability(Capability(capability)));
    fn uses_decoration(work, decoration: u32) -> bool, or false => Ok(work.module.uses_decoration(Decoration(decoration)));
    fn changed_since_last_run(work, id: Id) -> bool, or true => {
        work.module.check(id)?;
        let changed_at = match work.module.op(id) {
            Op::Function => work.module.meaning_changed_at(id),
            _ if id == section::FUNCTIONS => work.module.clock(),
            _ => return Err(EditError::NotAFunction(id)),
        };
        Ok(work.last_run.is_none_or(|last_run| changed_at > last_run))
    };

    fn insert(work, data: *const InstData, position: Position, origin: Id) -> Id, or Id::NONE => {
        work.module.insert(copy_in(&mut work.scratch, &*data), position, origin)
    };
    fn intern(work, data: *const InstData) -> Id, or Id::NONE => work.module.intern(copy_in(&mut work.scratch, &*data));
    fn update(work, id: Id, data: *const InstData) -> bool, or false => {
        work.module.update(id, copy_in(&mut work.scratch, &*data)).map(|()| true)
    };
    fn set_arg(work, id: Id, index: u32, value: Id) -> bool, or false => work.module.set_arg(id, index, value).map(|()| true);
    fn replace_uses(work, old: Id, new: Id) -> bool, or false => work.module.replace_uses(old, new).map(|()| true);
    fn remove(work, id: Id) -> bool, or false => work.module.remove(id).map(|()| true);
    fn move_to(work, id: Id, position: Position) -> bool, or false => work.module.move_to(id, position).map(|()| true);
    fn duplicate(work, ids: Slice<Id>, substitutions: Slice<IdPair>, position: Position) -> Slice<IdPair>, or Slice::EMPTY => {
        let scratch = &mut work.scratch;
        refill(&mut scratch.args, ids.get().iter().copied());
        refill(&mut scratch.substitutions, substitutions.get().iter().copied());
        scratch.pairs.clear();
        work.module.duplicate(&scratch.args, &scratch.substitutions, position, &mut scratch.pairs)?;
        Ok(Slice::new(&scratch.pairs))
    };
    fn set_location(work, id: Id, location: Location) -> bool, or false => work.module.set_location(id, location).map(|()| true);
    fn fail(work, id: Id, message: Str) -> (), or () => {
        let message = message.to_text();
        work.failure = Some(match work.module.is_live(id) {
            true => work.module.error_at(id, message),
            false => spvforge_ir::Error { word_offset: None, message: message.into_owned() },
        });
        Ok(())
    };
}

table! {
    RECORDS: RecordsTable;
    fn records(work) -> RecordsView, or RecordsView::EMPTY => Ok(work.module.records());
}

/// Reading is allowed of none and of what was removed, which both look empty.
#[inline]
fn known(module: &Module, id: Id) -> Result<Id, EditError> {
    if id.0 < module.id_bound() { Ok(id) } else { Err(EditError::MadeUp(id)) }
}

#[inline]
fn refill<T>(buffer: &mut Vec<T>, items: impl Iterator<Item = T>) -> Slice<T> {
    buffer.clear();
    buffer.extend(items);
    Slice::new(buffer)
}

/// The plugin's arrays may lie in the module, which the edit is about to change.
///
/// # Safety
/// The arrays of `data` must be readable.
#[inline]
unsafe fn copy_in<'a>(scratch: &'a mut Scratch, data: &InstData) -> Inst<'a> {
    // SAFETY: the caller vouches for the arrays.
    let (args, literals) = unsafe { (data.args.get(), data.literals.get()) };
    scratch.args.clear();
    scratch.literals.clear();
    // Too short for a call to `memcpy` to pay.
    args.iter().for_each(|&arg| scratch.args.push(arg));
    literals.iter().for_each(|&word| scratch.literals.push(word));
    let op = u16::try_from(data.op).map_or(spvforge_ir::OPAQUE_OP, Op);
    Inst { op, ty: data.ty, args: &scratch.args, literals: &scratch.literals }
}
