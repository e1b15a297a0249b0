//! Types that differ only in their layout.

use spvforge_plugin_api::prelude::*;

/// The most parts that one conversion may take a value into.
const MAX_CONVERTED_PARTS: usize = 60_000;

/// Whether both have the same parts, down to the same scalars. Very large ones count as different.
pub fn are_alike(module: &Module, a: Id, b: Id) -> bool {
    let mut pending = vec![(a, b)];
    for _ in 0..MAX_CONVERTED_PARTS {
        let Some((a, b)) = pending.pop() else { return true };
        let (x, y) = (module.inst(a), module.inst(b));
        match x.op {
            _ if a == b => {}
            _ if x.op != y.op
                || module.part_count(a).is_none_or(|count| module.part_count(b) != Some(count)) =>
            {
                return false;
            }
            Op::TypeStruct => {
                pending.extend(x.member_types().iter().copied().zip(y.member_types().iter().copied()))
            }
            Op::TypeArray => pending.push((x.element_type(), y.element_type())),
            _ => return false,
        }
    }
    false
}

/// An aggregate that is being rebuilt as another type.
struct Rebuilding {
    source: Id,
    ty: Id,
    count: u32,
    parts: Args,
}

/// The value as one of a type that is alike. A pointer or an image stays as it is: legalisation repairs its users once
/// it has reached them. `can_copy` allows `OpCopyLogical`.
pub fn convert(module: &mut Module, user: Id, value: Id, ty: Id, can_copy: bool) -> Result<Id> {
    let can_copy = can_copy && module.version() >= (1, 4);
    let (mut b, mut open, mut next) = (module.before(user), Vec::<Rebuilding>::new(), (value, ty));
    for _ in 0..MAX_CONVERTED_PARTS {
        let (source, ty) = next;
        let mut finished = None;
        if b.ty(source) == ty || matches!(b.op(ty), Op::TypePointer | Op::TypeImage) {
            finished = Some(source);
        } else if can_copy {
            finished = Some(b.emit(Op::CopyLogical, ty, &[source], &[]));
        } else {
            let Some(count) = b.part_count(ty).filter(|&count| b.part_count(b.ty(source)) == Some(count))
            else {
                break;
            };
            open.push(Rebuilding { source, ty, count, parts: Args::new() });
        }
        loop {
            let Some(top) = open.last_mut() else { return Ok(finished.unwrap_or(value)) };
            top.parts.extend(finished);
            let index = top.parts.len() as u32;
            if index < top.count {
                next = (b.extract(top.source, &[index]), b.part_type(top.ty, index).unwrap_or_default());
                break;
            }
            finished = Some(b.emit(Op::CompositeConstruct, top.ty, &top.parts, &[]));
            open.pop();
        }
    }
    Err(Error::at(user, "its value is too large, or of too uncertain a size, to convert to another layout"))
}
