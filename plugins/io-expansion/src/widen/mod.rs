//! Computes 8- and 16-bit values in 32 bits.
//!
//! Every such scalar lives as its bits, zero-extended in a word: a half too, so that one that is only copied
//! keeps them all. Instructions that merely move values change their type in place. The others are replaced.
//! Where a narrow type must stay, as in a kernel's memory and signatures, the value is converted at the border.

mod bitcasts;
mod borders;
mod conversions;
mod dot_products;
mod extended;
mod float_controls;
mod halves;
mod integers;
mod spec_constants;
mod values;

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::code::{Code, Style, low_mask};
use crate::support::pointers;
use crate::support::type_map::{Form, TypeMap};
use crate::support::types::{Types, holds};
use float_controls::HalfControls;
use values::{Extension, Notes};

/// Whether it passes data between stages, in a layout that the host never sees.
pub fn is_payload(class: StorageClass) -> bool {
    use StorageClass as S;
    matches!(
        class,
        S::CallableDataKHR
            | S::IncomingCallableDataKHR
            | S::RayPayloadKHR
            | S::IncomingRayPayloadKHR
            | S::HitAttributeKHR
            | S::HitObjectAttributeNV
            | S::HitObjectAttributeEXT
            | S::TaskPayloadWorkgroupEXT
    )
}

/// Whether a shader's variables of this class are widened with the values that they hold.
pub fn follows_values(class: StorageClass) -> bool {
    is_payload(class)
        || matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Workgroup)
}

pub fn widen(module: &mut Module, family: &Family, types: &Types) -> Result<()> {
    let scalars =
        module.insts(section::GLOBALS).filter(|inst| matches!(inst.op, Op::TypeInt | Op::TypeFloat));
    let declared = scalars.fold(0, |held, scalar| held | types.holds(module, scalar.id));
    if declared & family.widened == 0 {
        return Ok(());
    }
    let follows = if types.is_kernel { |_| false } else { follows_values };
    let mut widener = Widener {
        family,
        types,
        style: Style::new(module, family),
        controls: HalfControls::take(module, family, declared & family.widened & holds::HALF != 0)?,
        bits: TypeMap::new(Form::Bits, family.widened, follows),
        numbers: TypeMap::new(Form::Number, family.widened, |_| false),
        narrow_types: IdMap::default(),
        wide: IdMap::default(),
        notes: Notes::default(),
        replaced: Vec::new(),
    };
    spec_constants::demote(module, family, types)?;
    widener.widen_globals(module);
    module
        .children(section::FUNCTIONS)
        .into_iter()
        .try_for_each(|function| widener.widen_function(module, function))
}

struct Widener<'a> {
    family: &'a Family,
    types: &'a Types,
    style: Style,
    controls: HalfControls,
    bits: TypeMap,
    numbers: TypeMap,
    /// The input's type of each value that is widened.
    narrow_types: IdMap<Id>,
    /// What stands for each of those that has been visited.
    wide: IdMap<Id>,
    notes: Notes,
    /// The instructions to remove when their function is done, each with what replaces it.
    replaced: Vec<(Id, Id)>,
}

impl Widener<'_> {
    fn mark(&mut self, module: &mut Module, id: Id, ty: Id) {
        if !ty.is_none() && self.bits.map(module, ty) != ty {
            self.narrow_types.insert(id, ty);
            // It meant nothing for a narrow type, and would let a driver lose bits of the word.
            module.undecorate(id, Decoration::RelaxedPrecision);
        }
    }

    fn refusal(&self, module: &Module, inst: &OwnedInst, cause: &str) -> Error {
        let values = inst.args.iter().chain([&inst.id]).filter_map(|&value| self.narrow_types.get(value));
        let held =
            values.fold(0, |held, &ty| held | self.types.holds(module, module.pointee(ty).unwrap_or(ty)));
        self.family.refusal(inst.id, self.family.arithmetic_key(held), cause)
    }

    fn widen_globals(&mut self, module: &mut Module) {
        for id in module.children(section::GLOBALS) {
            let Inst { op, ty, .. } = module.inst(id);
            self.mark(module, id, ty);
            if op == Op::Variable && self.narrow_types.contains(id) {
                let inst = module.inst(id).to_owned();
                self.retype(&mut self.style.before(module, id), &inst);
            }
        }
    }

    fn widen_function(&mut self, module: &mut Module, function: Id) -> Result<()> {
        let insts = module.function(function).body_in_order();
        for &id in module.parameters(function).iter().chain(&insts) {
            let Inst { op, ty, .. } = module.inst(id);
            self.mark(module, id, ty);
            if self.types.is_kernel
                && op == Op::Variable
                && self.types.target(module, id).holds & self.family.widened != 0
                && pointers::is_register(module, id)
            {
                self.narrow_types.insert(id, ty);
            }
        }
        self.widen_signature(module, function)?;
        let mut phis = Vec::new();
        for id in insts {
            let inst = module.inst(id);
            let is_narrow = |&value: &Id| self.narrow_types.contains(value);
            // A variable that stays narrow keeps its initializer as it is.
            let stays = inst.op == Op::Variable && !is_narrow(&id);
            if stays || inst.has(flag::WEAK) || !(is_narrow(&id) || inst.args.iter().any(is_narrow)) {
                continue;
            }
            let inst = inst.to_owned();
            if inst.op == Op::Phi {
                let ty = self.bits.map(module, inst.ty);
                module.update(id, Op::Phi, ty, &inst.args, &[]);
                self.wide.insert(id, id);
                phis.push(inst);
                continue;
            }
            self.notes.enter(inst.parent);
            let at =
                if inst.has(flag::TERMINATOR) { module.before_exit(inst.parent) } else { At::Before(id) };
            if let Some(value) = self.widen_instruction(&mut self.style.at(module, at, id), &inst)? {
                if self.narrow_types.contains(id) {
                    self.wide.insert(id, value);
                }
                self.replaced.push((id, value));
            }
        }
        for phi in phis {
            let args: Args = phi.args.iter().map(|&arg| self.bits_of(module, arg)).collect();
            module.set_args(phi.id, &args);
        }
        // Not sooner, or a user would take a word for the narrow value that was retyped into it. And backwards,
        // since what replaces one may be an earlier one.
        self.replaced.drain(..).rev().for_each(|(old, new)| module.replace(old, new));
        Ok(())
    }

    /// Returns what replaces it, unless it was changed in place.
    fn widen_instruction(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Result<Option<Id>> {
        if self.is_border(code, inst) {
            return self.cross_border(code, inst).map(|()| None);
        }
        let is_exotic = |ty| self.types.holds(code, ty) & holds::EXOTIC != 0;
        let replacement = match inst.op {
            Op::Bitcast if is_exotic(inst.ty) || is_exotic(self.type_of(code, inst.operand())) => {
                return Err(self.refusal(code, inst, "its other side cannot be taken apart"));
            }
            Op::Bitcast
                if code.numeric(inst.ty).is_some()
                    || code.numeric(self.type_of(code, inst.operand())).is_some() =>
            {
                self.bitcast(code, inst)
            }
            Op::CompositeExtract if self.has_words(code, inst.composite()) => self.lane_of_words(code, inst),
            Op::Switch => {
                let width = self.narrow_shape(code, inst.selector()).map_or(32, |shape| shape.width);
                let mut switch = inst.clone();
                switch.literals.iter_mut().for_each(|literal| *literal &= low_mask(width));
                self.retype(code, &switch);
                return Ok(None);
            }
            _ if only_moves(inst.op) => {
                self.retype(code, inst);
                return Ok(None);
            }
            Op::ExtInst => self.extended(code, inst)?,
            op if dot_products::handles(op) => self.dot_product(code, inst),
            op if conversions::handles(op) => self.conversion(code, inst),
            _ => match self.half_operation(code, inst).or_else(|| self.integer_operation(code, inst)) {
                Some(value) => value,
                None => return Err(self.refusal(code, inst, "this instruction has no 32-bit form")),
            },
        };
        Ok(Some(replacement))
    }

    /// Gives the instruction the wide forms of its type and its operands.
    fn retype(&mut self, code: &mut Code<'_>, inst: &OwnedInst) {
        let is_chain = inst.op.is_access_chain();
        let operand = |&arg: &Id| {
            let shape = self.narrow_shape(code, arg).filter(|_| is_chain);
            // An index is signed, but a logical one cannot be negative.
            let is_signed = shape
                .is_some_and(|shape| shape.is_signed || self.types.is_kernel || !inst.op.is_inner_chain());
            if is_signed { self.number(code, arg, Extension::Sign) } else { self.bits_of(code, arg) }
        };
        let args: Args = inst.args.iter().map(operand).collect();
        let ty = match code.pointee(inst.ty) {
            Some(held) if inst.op == Op::Variable && self.types.is_kernel => {
                let held = self.bits.map(code, held);
                code.pointer_type(StorageClass::Function, held)
            }
            _ if inst.ty.is_none() => Id::NONE,
            _ => self.bits.map(code, inst.ty),
        };
        // Types that differed only in their layout have become one.
        let op = if inst.op == Op::CopyLogical && args.iter().all(|&arg| code.ty(arg) == ty) {
            Op::CopyObject
        } else {
            inst.op
        };
        code.update(inst.id, op, ty, &args, &inst.literals);
        if self.narrow_types.contains(inst.id) {
            self.wide.insert(inst.id, inst.id);
        }
    }
}

/// Whether it does the right thing to zero-extended bits, and gives such bits.
fn only_moves(op: Op) -> bool {
    op.is_access_chain()
        || op.class() == OpClass::Composite && op != Op::Transpose
        || matches!(
            op,
            Op::Undef
                | Op::Variable
                | Op::Load
                | Op::Store
                | Op::CopyMemory
                | Op::LifetimeStart
                | Op::LifetimeStop
                | Op::PtrEqual
                | Op::PtrNotEqual
                | Op::PtrDiff
                | Op::FunctionCall
                | Op::ReturnValue
                | Op::Select
                | Op::BitwiseAnd
                | Op::BitwiseOr
                | Op::BitwiseXor
                | Op::ShiftRightLogical
                | Op::BitCount
                | Op::UDiv
                | Op::UMod
                | Op::IEqual
                | Op::INotEqual
                | Op::UGreaterThan
                | Op::UGreaterThanEqual
                | Op::ULessThan
                | Op::ULessThanEqual
                | Op::ExpectKHR
                | Op::GroupBroadcast
                | Op::GroupNonUniformBroadcast
                | Op::GroupNonUniformBroadcastFirst
                | Op::GroupNonUniformShuffle
                | Op::GroupNonUniformShuffleXor
                | Op::GroupNonUniformShuffleUp
                | Op::GroupNonUniformShuffleDown
                | Op::GroupNonUniformRotateKHR
                | Op::GroupNonUniformQuadBroadcast
                | Op::GroupNonUniformQuadSwap
                | Op::SubgroupFirstInvocationKHR
                | Op::SubgroupReadInvocationKHR
                | Op::TraceRayKHR
                | Op::ExecuteCallableKHR
                | Op::EmitMeshTasksEXT
        )
}
