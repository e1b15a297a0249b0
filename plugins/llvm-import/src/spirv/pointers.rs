//! Gives pointers the types that their uses need, and computes addresses.
//!
//! A pointer keeps the type that it was made with, and even its storage class when LLVM makes it generic.
//! Each use converts it, by an access chain where that serves, since casts keep variables in memory.

use anyhow::{Context, Result, bail};
use smallvec::SmallVec;
use spvforge_plugin_api::grammar::{MemoryAccess, Op, StorageClass};

use super::{Origin, Ty, Val, Writer};

impl Writer {
    /// The value as the wanted type, which for a pointer may differ from its own.
    pub fn coerce(&self, value: Val, wanted: Ty) -> Result<Val> {
        use StorageClass as S;
        let is_address = |ty: Ty| ty.storage().is_some() || ty.is_handle();
        Ok(match (value.ty, wanted) {
            _ if value.ty == wanted => value,
            _ if value.origin == Origin::Null && is_address(value.ty) && is_address(wanted) => {
                self.zero(wanted)
            }
            _ if value.origin == Origin::Undefined && is_address(value.ty) && is_address(wanted) => {
                self.undefined(wanted)
            }
            (Ty::Pointer(from, _), Ty::Pointer(to, pointee)) if from == to => {
                self.repoint(value, *pointee)?
            }
            (
                Ty::Pointer(S::Function | S::Workgroup | S::CrossWorkgroup, _),
                Ty::Pointer(S::Generic, pointee),
            ) => self.op(Op::PtrCastToGeneric, wanted, &[self.repoint(value, *pointee)?]),
            // SPIR 1.2 has no type for samplers.
            (Ty::INT, Ty::Sampler) => value
                .literal()
                .and_then(|bits| self.sampler(bits))
                .context("a sampler must be an argument or a constant")?,
            _ => bail!("{} is used as {wanted}", value.ty),
        })
    }

    /// The same address and storage class, with another pointee.
    pub fn repoint(&self, pointer: Val, wanted: Ty) -> Result<Val> {
        let (_, pointee) = pointer.pointer_parts()?;
        Ok(match pointee.leading_parts().position(|part| part == wanted) {
            Some(0) => pointer,
            Some(depth) if pointer.origin != Origin::Null => {
                self.chain(pointer, self.int(0), &vec![self.int(0); depth], wanted, true)?
            }
            _ => self.cast_pointer(pointer, wanted)?,
        })
    }

    /// Like [`repoint`](Self::repoint), for a use that may reach past the first part.
    pub fn cast_pointer(&self, pointer: Val, pointee: Ty) -> Result<Val> {
        let ty = Ty::pointer(pointer.pointer_parts()?.0, pointee);
        Ok(if pointer.origin == Origin::Null { self.zero(ty) } else { self.bitcast(ty, pointer) })
    }

    /// The pointer in a storage class that includes its own.
    pub fn in_storage(&self, pointer: Val, storage: StorageClass) -> Result<Val> {
        self.coerce(pointer, Ty::pointer(storage, pointer.pointer_parts()?.1))
    }

    /// Steps over `element` whole objects, then follows `path` to a part of the type `reached`.
    pub fn chain(
        &self,
        base: Val,
        element: Val,
        path: &[Val],
        reached: Ty,
        is_in_bounds: bool,
    ) -> Result<Val> {
        let ty = Ty::pointer(base.pointer_parts()?.0, reached);
        let (ops, head) = match element.literal() {
            Some(0) if path.is_empty() => return Ok(base),
            Some(0) => ([Op::AccessChain, Op::InBoundsAccessChain], &[base.id][..]),
            _ => ([Op::PtrAccessChain, Op::InBoundsPtrAccessChain], &[base.id, element.id][..]),
        };
        Ok(self.emit_around(ops[usize::from(is_in_bounds)], ty, head, path, &[]))
    }

    /// The address `bytes` further on, as a part of the pointee if one starts there.
    pub fn offset(&self, base: Val, bytes: i64, is_in_bounds: bool) -> Result<Val> {
        let (_, pointee) = base.pointer_parts()?;
        if let Ok(size @ 1..) = i64::try_from(self.size_of(pointee))
            && let Some((path, reached)) = self.part_at(pointee, bytes.rem_euclid(size) as u64)
        {
            // A step back may leave the object before the path returns to it.
            let is_in_bounds = is_in_bounds && (bytes >= 0 || path.is_empty());
            return self.chain(base, self.index(bytes.div_euclid(size)), &path, reached, is_in_bounds);
        }
        self.chain(self.cast_pointer(base, Ty::BYTE)?, self.index(bytes), &[], Ty::BYTE, is_in_bounds)
    }

    /// The outermost part that starts at the offset.
    fn part_at(&self, mut ty: Ty, mut offset: u64) -> Option<(Vec<Val>, Ty)> {
        let mut path = Vec::new();
        while offset != 0 {
            let (index, start) = match ty {
                Ty::Struct(inner) => {
                    let index = inner.offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                    (index as u64, inner.offsets[index])
                }
                _ => {
                    let size = self.size_of(ty.part(0)?);
                    (offset.checked_div(size)?, offset - offset.checked_rem(size)?)
                }
            };
            ty = ty.part(index.try_into().ok()?)?;
            offset -= start;
            path.push(index as i64);
        }
        Some((path.into_iter().map(|index| self.index(index)).collect(), ty))
    }

    /// The memory operands of an access. The natural alignment goes without saying.
    pub fn access(&self, ty: Ty, alignment: u32, is_volatile: bool) -> SmallVec<[u32; 2]> {
        let volatile = if is_volatile { MemoryAccess::Volatile.0 } else { 0 };
        let natural = self.layout_of(ty).alignment;
        // It must hold for each lane of a split vector.
        if alignment != 0
            && u64::from(alignment) != natural
            && !(ty.is_split() && u64::from(alignment) > natural)
        {
            return [volatile | MemoryAccess::Aligned.0, alignment].into();
        }
        is_volatile.then_some(volatile).into_iter().collect()
    }

    pub fn load(&self, ty: Ty, pointer: Val, access: &[u32]) -> Result<Val> {
        let pointer = self.repoint(pointer, ty)?;
        if ty.is_split() {
            let lane = |index| self.load(ty.scalar(), self.lane_place(pointer, ty, index)?, access);
            return Ok(self.construct(ty, &(0..ty.lanes()).map(lane).collect::<Result<Vec<_>>>()?));
        }
        Ok(self.emit_around(Op::Load, ty, &[], &[pointer], access))
    }

    /// A split vector is moved in lanes, since its array may be longer than what is there.
    fn lane_place(&self, vector: Val, ty: Ty, index: u32) -> Result<Val> {
        self.chain(vector, self.int(0), &[self.int(index)], ty.scalar(), true)
    }

    pub fn store(&self, pointer: Val, value: Val, access: &[u32]) -> Result<Val> {
        let pointer = self.repoint(pointer.writable()?, value.ty)?;
        if value.ty.is_split() {
            let lane = |index| {
                self.store(self.lane_place(pointer, value.ty, index)?, self.lane(value, index), access)
            };
            return (0..value.ty.lanes()).try_fold(Val::VOID, |_, index| lane(index));
        }
        Ok(self.effect(Op::Store, &[&[pointer.id, value.id], access].concat()))
    }
}

impl Val {
    pub fn pointer_parts(self) -> Result<(StorageClass, Ty)> {
        match self.ty {
            Ty::Pointer(storage, pointee) => Ok((storage, *pointee)),
            other => bail!("{other} is used as a pointer"),
        }
    }

    pub fn writable(self) -> Result<Val> {
        match self.pointer_parts()?.0 {
            StorageClass::UniformConstant | StorageClass::Input => bail!("it writes to constant memory"),
            _ => Ok(self),
        }
    }
}
