//! Making instructions in place of others.

use std::ops::{Deref, DerefMut};

use spvforge_grammar::{ExtSet, Op, Operands};

use crate::module::Heritage;
use crate::{Args, At, Id, Kind, Math, Module, OwnedInst, Result, flag};

/// Inserts instructions at one place, in order. They get the source location of the instruction that they stand in
/// for, and [inherit](Module::inherit) its decorations. One whose operands are all constants is folded instead.
pub struct Builder<'m> {
    module: &'m mut Module,
    pub(crate) at: At,
    pub(crate) origin: Id,
    pub(crate) heritage: Heritage,
}

/// What becomes of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rewrite {
    /// It stays, with any edits that were made to it.
    Keep,
    /// Its uses get this value, and it is removed.
    Replace(Id),
    /// It goes. Nothing may use its result.
    Remove,
}

impl Module {
    /// A builder just before `inst`, standing in for it.
    #[inline]
    pub fn before(&mut self, inst: Id) -> Builder<'_> {
        self.builder(At::Before(inst), inst)
    }

    /// A builder that stands in for `origin`, which may be none.
    #[inline]
    pub fn builder(&mut self, at: At, origin: Id) -> Builder<'_> {
        Builder { heritage: self.heritage(origin), module: self, at, origin }
    }

    /// Offers `decide` each instruction in a function that has one of these opcodes, with a builder just
    /// before it. What `decide` makes is not offered.
    pub fn rewrite(
        &mut self,
        ops: impl AsRef<[Op]>,
        mut decide: impl FnMut(&mut Builder<'_>, &OwnedInst) -> Result<Rewrite>,
    ) -> Result<()> {
        let chosen: Vec<Id> =
            self.code().filter(|inst| ops.as_ref().contains(&inst.op)).map(|inst| inst.id).collect();
        for id in chosen {
            let inst = self.inst(id).to_owned();
            if inst.has(flag::REMOVED) {
                continue;
            }
            let at = match inst.op {
                Op::Phi | Op::Variable => self.after_head(inst.parent),
                _ if inst.has(flag::TERMINATOR) => self.before_exit(inst.parent),
                _ => At::Before(id),
            };
            match decide(&mut self.builder(at, id), &inst)? {
                Rewrite::Replace(value) if value != id => self.replace(id, value),
                Rewrite::Remove => self.remove(id),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Deref for Builder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl Builder<'_> {
    /// Takes the decorations to hand on from these [`flag`]s, not from the origin.
    pub fn with_decorations(self, flags: u32) -> Self {
        Self { heritage: self.heritage.reduced_to(flags, self.module), ..self }
    }

    /// Where the next instruction goes.
    pub fn position(&self) -> At {
        self.at
    }

    /// An instruction that a drop's grammar declares, by its name without `Op`. The module gets the capability, the
    /// extension and the import that it needs.
    pub fn emit_declared(&mut self, name: &str, ty: Id, args: &[Id], literals: &[u32]) -> Result<Id> {
        self.enable_instruction(name)?;
        let declared = self.declared(name).expect("it has been enabled");
        let (number, Some(set)) = (declared.number, declared.set.map(str::to_owned)) else {
            let op = Op(declared.number as u16);
            return Ok(self.emit(op, ty, args, literals));
        };
        let args: Args = [self.import(&set)].iter().chain(args).copied().collect();
        let ty = if ty.is_none() { self.void_type() } else { ty };
        Ok(self.emit(Op::ExtInst, ty, &args, &[&[number], literals].concat()))
    }

    /// Any instruction. `ty` is none if it has no result.
    pub fn emit(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        if let Some(constant) = self.module.fold(op, ty, args, literals) {
            return constant;
        }
        let id = self.module.insert(self.at, self.origin, op, ty, args, literals);
        if matches!(self.at, At::After(_) | At::StartOf(_)) {
            self.at = At::After(id);
        }
        if !ty.is_none() {
            self.module.hand_on(self.heritage, id);
        }
        id
    }

    /// An operation whose result has the type of its operand.
    pub fn unary(&mut self, op: Op, value: Id) -> Id {
        self.emit(op, self.ty(value), &[value], &[])
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, a: Id, b: Id) -> Id {
        self.emit(op, self.ty(a), &[a, b], &[])
    }

    /// A comparison, lane by lane.
    pub fn compare(&mut self, op: Op, a: Id, b: Id) -> Id {
        let (lanes, boolean) = (self.part_count(self.ty(a)).unwrap_or(1), self.bool_type());
        let ty = self.vector_type(boolean, lanes);
        self.emit(op, ty, &[a, b], &[])
    }

    /// The value itself if it has that type.
    pub fn bitcast(&mut self, ty: Id, value: Id) -> Id {
        if self.ty(value) == ty { value } else { self.emit(Op::Bitcast, ty, &[value], &[]) }
    }

    /// An integer as one of another type with as many lanes. If that is wider, it gets copies of the sign or zeros.
    ///
    /// # Panics
    /// If either type is no scalar or vector.
    pub fn resize(&mut self, value: Id, ty: Id, extends_sign: bool) -> Id {
        let [from, to] = [self.ty(value), ty].map(|ty| self.numeric(ty).expect("the type is an integer's"));
        if from.width == to.width {
            return self.bitcast(ty, value);
        }
        if extends_sign && from.width < to.width || to.is_signed && from.width > to.width {
            return self.emit(Op::SConvert, ty, &[value], &[]);
        }
        // In a shader the result of an `OpUConvert` must be unsigned.
        let lane = self.int_type(to.width, false);
        let unsigned = self.vector_type(lane, to.lanes);
        let resized = self.emit(Op::UConvert, unsigned, &[value], &[]);
        self.bitcast(ty, resized)
    }

    /// A composite from one value for each of its parts.
    ///
    /// In a kernel they are inserted one by one: llvm-spirv 15, through which drivers read kernels, crashes on
    /// an `OpCompositeConstruct` of anything but constants.
    pub fn construct(&mut self, ty: Id, parts: &[Id]) -> Id {
        if self.is_shader() || parts.iter().all(|&part| self.is_constant(part)) || !self.is_plain_data(ty) {
            return self.emit(Op::CompositeConstruct, ty, parts, &[]);
        }
        let empty = self.undef(ty);
        parts.iter().zip(0..).fold(empty, |whole, (&part, index)| self.insert_part(whole, &[index], part))
    }

    /// A scalar in every lane of a vector.
    pub fn broadcast(&mut self, value: Id, lanes: u32) -> Id {
        let scalar = self.ty(value);
        let ty = self.vector_type(scalar, lanes);
        if lanes == 1 {
            return value;
        }
        if self.is_shader() || self.is_constant(value) {
            return self.construct(ty, &Args::from_elem(value, lanes as usize));
        }
        let empty = self.undef(ty);
        let first = self.insert_part(empty, &[0], value);
        self.emit(Op::VectorShuffle, ty, &[first, first], &vec![0; lanes as usize])
    }

    /// Before SPIR-V 1.4, a scalar condition is spread over a vector's lanes.
    pub fn select(&mut self, mut condition: Id, if_true: Id, if_false: Id) -> Id {
        let ty = self.ty(if_true);
        if self.version() < (1, 4)
            && self.op(ty) == Op::TypeVector
            && self.type_of(condition).op == Op::TypeBool
        {
            let heritage = std::mem::take(&mut self.heritage);
            condition = self.broadcast(condition, self.inst(ty).component_count());
            self.heritage = heritage;
        }
        self.emit(Op::Select, ty, &[condition, if_true, if_false], &[])
    }

    /// The part at `path`; with an empty path, the whole.
    ///
    /// # Panics
    /// If the type has no such part.
    pub fn extract(&mut self, composite: Id, path: &[u32]) -> Id {
        let ty = self.type_at(self.ty(composite), path).expect("the path leads to no part of the composite");
        if path.is_empty() { composite } else { self.emit(Op::CompositeExtract, ty, &[composite], path) }
    }

    /// The composite with `part` at `path`.
    pub fn insert_part(&mut self, composite: Id, path: &[u32], part: Id) -> Id {
        if path.is_empty() {
            part
        } else {
            self.emit(Op::CompositeInsert, self.ty(composite), &[part, composite], path)
        }
    }

    /// What the pointer points to.
    ///
    /// # Panics
    /// If the pointer is untyped.
    pub fn load(&mut self, pointer: Id) -> Id {
        let ty = self.pointee(self.ty(pointer)).expect("only a typed pointer says what it loads");
        self.emit(Op::Load, ty, &[pointer], &[])
    }

    /// An `OpStore` with no memory operands.
    pub fn store(&mut self, pointer: Id, value: Id) -> Id {
        self.emit(Op::Store, Id::NONE, &[pointer, value], &[])
    }

    /// An extended instruction from the set that suits the module. `None` if that set lacks it.
    pub fn call_math(&mut self, function: Math, ty: Id, operands: &[Id]) -> Option<Id> {
        let set = if self.is_shader() { ExtSet::Glsl } else { ExtSet::OpenCl };
        let number = function.number(set)?;
        let args: Args = [self.import(set.import_name()?)].iter().chain(operands).copied().collect();
        Some(self.emit(Op::ExtInst, ty, &args, &[number]))
    }

    fn in_both_sets(&mut self, function: Math, a: Id, b: Id) -> Id {
        debug_assert!(self.type_of(a).numeric().is_some_and(|numeric| numeric.kind == Kind::Int));
        self.call_math(function, self.ty(a), &[a, b]).expect("both sets have integer minima and maxima")
    }

    /// The smaller, read as unsigned.
    pub fn umin(&mut self, a: Id, b: Id) -> Id {
        self.in_both_sets(Math::UMin, a, b)
    }

    /// The larger, read as unsigned.
    pub fn umax(&mut self, a: Id, b: Id) -> Id {
        self.in_both_sets(Math::UMax, a, b)
    }

    /// The smaller, read as signed.
    pub fn smin(&mut self, a: Id, b: Id) -> Id {
        self.in_both_sets(Math::SMin, a, b)
    }

    /// The larger, read as signed.
    pub fn smax(&mut self, a: Id, b: Id) -> Id {
        self.in_both_sets(Math::SMax, a, b)
    }
}
