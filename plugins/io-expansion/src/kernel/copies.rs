//! `OpCopyMemory` and `OpCopyMemorySized` as loads and stores, in a loop if they are long or of unknown size.

use spvforge_plugin_api::prelude::*;

use crate::access::SLOT_BYTES;
use crate::support::code::{Code, Style};
use crate::support::types::{Types, holds, is_aggregate};

const MAX_UNROLLED_BYTES: u64 = 128;

#[derive(Clone, Copy)]
struct Side {
    pointer: Id,
    operands: MemoryOperands,
    alignment: u32,
}

pub fn expand(module: &mut Module, style: Style, types: &Types, copy: &OwnedInst) {
    let target = types.target(module, copy.target());
    let is_typed = copy.op == Op::CopyMemory;
    // A vector of three is padded to four, and a copy keeps padding.
    let may_be_padded =
        |ty| is_aggregate(module, ty) || module.numeric(ty).is_some_and(|shape| shape.lanes == 3);
    if is_typed
        && (target.holds & (holds::HANDLE | holds::UNSIZED) != 0
            || !may_be_padded(module.type_of(copy.target()).pointee().id))
    {
        module.expand_copy(copy.id);
        return;
    }
    let implied = if is_typed { target.alignment as u32 } else { 1 };
    let [write, read] = MemoryOperands::of_copy(copy);
    let sides = [(copy.target(), write), (copy.source(), read)].map(|(pointer, operands)| Side {
        pointer,
        operands,
        alignment: operands.alignment.unwrap_or(implied).max(1),
    });
    let size_type = module.int_type(types.pointer_bytes * 8, false);
    let size = match is_typed {
        true => module.constant(size_type, &[target.size]),
        false => style.before(module, copy.id).resize(copy.size(), size_type, false),
    };
    let (zero, slot) = (module.zero(size_type), u64::from(SLOT_BYTES));
    let Some(size) = module.scalar(size).map(|size| size.bits) else {
        let whole = style.before(module, copy.id).with(Op::BitwiseAnd, size, !(slot - 1));
        copy_in_loop(module, style, copy.id, sides, [zero, whole], SLOT_BYTES);
        copy_in_loop(module, style, copy.id, sides, [whole, size], 1);
        return module.remove(copy.id);
    };
    let mut done = 0;
    if size > MAX_UNROLLED_BYTES {
        done = size - size % slot;
        let end = module.constant(size_type, &[done]);
        copy_in_loop(module, style, copy.id, sides, [zero, end], SLOT_BYTES);
    }
    while done < size {
        let (bytes, mut code) = (1 << (size - done).min(slot).ilog2(), style.before(module, copy.id));
        let index = code.constant(size_type, &[done / u64::from(bytes)]);
        copy_piece(&mut code, sides, index, bytes);
        done += u64::from(bytes);
    }
    module.remove(copy.id);
}

/// Copies piece number `index` of those of this size.
fn copy_piece(code: &mut Code<'_>, sides: [Side; 2], index: Id, bytes: u32) {
    let piece = code.unsigned_type(bytes.min(4) * 8, bytes.div_ceil(4));
    let [(target, write), (source, read)] = sides.map(|side| {
        let class = code.type_of(side.pointer).class().unwrap_or(StorageClass::Generic);
        let ty = code.pointer_type(class, piece);
        let first = code.bitcast(ty, side.pointer);
        let pointer = if code.index(index) == Some(0) {
            first
        } else {
            code.emit(Op::PtrAccessChain, ty, &[first, index], &[])
        };
        (pointer, side.operands.aligned(Some(side.alignment.min(bytes))))
    });
    let value = read.load(code, source);
    write.store(code, target, value);
}

/// Puts a loop over the bytes from `start` to `end` before `copy`.
fn copy_in_loop(
    module: &mut Module,
    style: Style,
    copy: Id,
    sides: [Side; 2],
    [start, end]: [Id; 2],
    bytes: u32,
) {
    style.before(module, copy).counted_loop(start, end, bytes.into(), &[], |b, offset, _| {
        let at = b.position();
        let mut code = style.at(b, at, copy);
        let index = code.shr(offset, bytes.ilog2());
        copy_piece(&mut code, sides, index, bytes);
        []
    });
}
