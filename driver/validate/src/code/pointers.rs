//! Logical pointers: which instructions may take and make them, and what variable pointers may point to.

use rustc_hash::FxHashMap;
use spvforge_ir::grammar::{
    Address, Capability as C, Op, OpClass, Operand, Operands, StorageClass as S, Types,
};
use spvforge_ir::{Id, Inst};

use crate::Relaxation;
use crate::context::{Context, Type, holds};
use crate::fault::{Blame, Check, fail, require};
use crate::walk::Walk;

fn is_restricted(cx: &Context<'_>, class: S) -> bool {
    cx.is_logical(class) && !cx.rules.allows(Relaxation::LogicalPointers)
}

fn need_variable_pointers(cx: &Context<'_>, class: S) -> Check {
    match class {
        S::StorageBuffer => cx.need(&[C::VariablePointersStorageBuffer], "a variable pointer"),
        S::Workgroup => cx.need(&[C::VariablePointers], "a variable pointer into Workgroup"),
        _ => fail(format!(
            "a logical pointer into {class} cannot be selected, stored, returned, compared or offset"
        )),
    }
}

#[inline]
pub(super) fn check_operand(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>, at: usize, class: S) -> Check {
    let (cx, pointer) = (walk.cx, inst.args[at]);
    if !is_restricted(cx, class) {
        return Ok(());
    }
    if cx.has(C::VariablePointersStorageBuffer) {
        walk.flow.uses.push((pointer, id, at));
    }
    match inst.op {
        Op::Load | Op::AccessChain | Op::CopyObject => Ok(()),
        Op::Store if at == 0 => Ok(()),
        Op::Store | Op::Select | Op::Phi | Op::ReturnValue | Op::PtrAccessChain => {
            need_variable_pointers(cx, class)
        }
        Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => need_variable_pointers(cx, class),
        Op::FunctionCall => check_argument(cx, pointer, class),
        op => require(takes_pointers(inst, op), "it cannot take a logical pointer"),
    }
}

fn takes_pointers(inst: Inst<'_>, op: Op) -> bool {
    let names = [
        Operand::Pointer,
        Operand::RayQuery,
        Operand::HitObject,
        Operand::Payload,
        Operand::PayloadArray,
        Operand::CallableData,
    ];
    match op.class() {
        OpClass::Memory => op != Op::InBoundsPtrAccessChain,
        OpClass::Extension | OpClass::Graph | OpClass::Exclude => true,
        OpClass::Conversion => false,
        _ => {
            names.into_iter().any(|name| inst.get(name).is_some())
                || inst.get(Operand::MatrixOffset).is_some()
                || op == Op::ImageTexelPointer
                || op.name().is_some_and(|name| name.ends_with("INTEL"))
        }
    }
}

fn check_argument(cx: &Context<'_>, pointer: Id, class: S) -> Check {
    let is_whole = cx.is_variable(pointer) || cx.module.op(pointer) == Op::FunctionParameter;
    match class {
        S::UniformConstant | S::TileImageEXT | S::TileAttachmentQCOM => Ok(()),
        S::Function | S::Private | S::Workgroup | S::AtomicCounter if is_whole => Ok(()),
        S::StorageBuffer | S::Workgroup => need_variable_pointers(cx, class),
        S::Function | S::Private | S::AtomicCounter => {
            fail("a pointer argument must be a variable or a parameter")
        }
        _ => fail(format!("a pointer into {class} cannot be an argument")),
    }
}

#[inline]
pub(super) fn check_result(walk: &mut Walk<'_, '_>, id: Id, inst: Inst<'_>, class: S) -> Check {
    let cx = walk.cx;
    match inst.op {
        Op::Variable | Op::AccessChain => Ok(()),
        _ if !is_restricted(cx, class) => Ok(()),
        Op::Function => need_variable_pointers(cx, class),
        Op::Select | Op::Phi | Op::FunctionCall | Op::PtrAccessChain | Op::Load | Op::ConstantNull => {
            walk.flow.sources.push(id);
            need_variable_pointers(cx, class)
        }
        Op::UntypedPtrAccessChainKHR => {
            walk.flow.sources.push(id);
            Ok(())
        }
        op => require(
            op == Op::CopyObject || !matches!(op.class(), OpClass::Composite | OpClass::Conversion),
            "it cannot make a logical pointer",
        ),
    }
}

/// The variable or other origin that each pointer derives from, found once.
#[derive(Default)]
pub(crate) struct Roots(FxHashMap<Id, Id>);

impl Roots {
    pub fn of(&mut self, cx: &Context<'_>, pointer: Id) -> Id {
        let (mut path, mut at) = (Vec::new(), pointer);
        while let Some(base) = derived_from(cx.module.inst(at)) {
            if let Some(&root) = self.0.get(&at) {
                at = root;
                break;
            }
            // A cycle, which only a function that cannot be verified may have, ends here.
            self.0.insert(at, at);
            path.push(at);
            at = base;
        }
        self.0.extend(path.into_iter().map(|step| (step, at)));
        at
    }
}

fn derived_from(inst: Inst<'_>) -> Option<Id> {
    if inst.op.is_untyped_access_chain() { Some(inst.base()) } else { inst.pointer_source() }
}

/// How logical pointers move through a module that has variable pointers.
#[derive(Default)]
pub(crate) struct Flow {
    /// A pointer, its user, and its place among the user's operands.
    uses: Vec<(Id, Id, usize)>,
    /// The instructions that make a variable pointer.
    sources: Vec<Id>,
}

/// What may be true of a pointer. Each part only grows, so the search ends.
#[derive(Clone, Copy, Default, PartialEq)]
struct Origin {
    is_variable: bool,
    is_in_matrix: bool,
    variable: Option<Id>,
    has_several_variables: bool,
}

impl Origin {
    fn joined(self, other: Self) -> Self {
        let differ = self.variable.zip(other.variable).is_some_and(|(a, b)| a != b);
        Self {
            is_variable: self.is_variable || other.is_variable,
            is_in_matrix: self.is_in_matrix || other.is_in_matrix,
            variable: self.variable.or(other.variable),
            has_several_variables: self.has_several_variables || other.has_several_variables || differ,
        }
    }
}

impl Flow {
    pub fn check(&self, cx: &Context<'_>) -> Check {
        if self.sources.is_empty() {
            return Ok(());
        }
        let origins = self.origins(cx);
        let origin = |id: Id| origins.get(&id).copied().unwrap_or_default();
        for &source in &self.sources {
            let (op, pointee) = (cx.module.op(source), cx.pointee_of(source));
            let rule = "a variable pointer cannot point to an array of blocks";
            let is_of_blocks = |ty: &Type| ty.is_array() && cx.is_block(ty.element);
            let mut chosen = cx
                .module
                .args(source)
                .iter()
                .filter(|&&id| matches!(op, Op::Select | Op::Phi) && cx.is_variable(id));
            require(!is_of_blocks(pointee) && !chosen.any(|&id| is_of_blocks(cx.data_type(id))), rule)
                .at(source)?;
            require(!pointee.holds(holds::MATRIX) && !origin(source).is_in_matrix, NO_MATRIX).at(source)?;
            require(
                !(matches!(op, Op::Select | Op::Phi) && origin(source).has_several_variables)
                    || cx.has(C::VariablePointers),
                "without the capability VariablePointers it must choose among pointers into one buffer",
            )
            .at(source)?;
        }
        for &(pointer, user, at) in self.uses.iter().filter(|found| origin(found.0).is_variable) {
            let inst = cx.module.inst(user);
            let accessed = match inst.op {
                Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                    return fail("it cannot take a variable pointer").at(user);
                }
                Op::Load => cx.ty(inst.ty),
                Op::Store if inst.has_at(at as u32, Address) => cx.type_of(inst.object()),
                op if op.is_untyped_access_chain() => cx.ty(inst.base_type()),
                _ => cx.pointee_of(pointer),
            };
            require(!accessed.holds(holds::MATRIX), NO_MATRIX).at(user)?;
            let is_of_blocks = accessed.is_array() && cx.is_block(accessed.element);
            require(!is_of_blocks, "a variable pointer cannot point to an array of blocks").at(user)?;
        }
        Ok(())
    }

    fn origins(&self, cx: &Context<'_>) -> FxHashMap<Id, Origin> {
        let module = cx.module;
        let mut onward: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        let mut parameters: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        let variable = Origin { is_variable: true, ..Origin::default() };
        let mut pending: Vec<(Id, Origin)> = self.sources.iter().map(|&source| (source, variable)).collect();
        for &(pointer, user, at) in &self.uses {
            let inst = module.inst(user);
            if cx.is_variable(pointer) && cx.pointee_of(pointer).class.is_none() {
                pending.push((pointer, Origin { variable: Some(pointer), ..Origin::default() }));
            }
            if enters_matrix(cx, inst) {
                pending.push((user, Origin { is_in_matrix: true, ..Origin::default() }));
            }
            // A variable that holds pointers stands for what it holds, and a function for what it returns.
            let to = match inst.op {
                Op::FunctionCall => {
                    let list = || {
                        module.children(inst.function()).filter(|&id| module.op(id) == Op::FunctionParameter)
                    };
                    parameters
                        .entry(inst.function())
                        .or_insert_with(|| list().collect())
                        .get(at.wrapping_sub(1))
                        .copied()
                }
                Op::ReturnValue => module.function_of(user),
                Op::Store => Some(inst.pointer()).filter(|_| at != 0),
                _ => Some(user).filter(|_| cx.type_of(user).class.is_some()),
            };
            onward.entry(pointer).or_default().extend(to);
        }
        for &call in self.sources.iter().filter(|&&source| module.op(source) == Op::FunctionCall) {
            onward.entry(module.inst(call).function()).or_default().push(call);
        }
        let mut origins: FxHashMap<Id, Origin> = FxHashMap::default();
        while let Some((id, incoming)) = pending.pop() {
            let known = origins.entry(id).or_default();
            let joined = known.joined(incoming);
            if std::mem::replace(known, joined) != joined {
                pending.extend(onward.get(&id).into_iter().flatten().map(|&next| (next, joined)));
            }
        }
        origins
    }
}

const NO_MATRIX: &str = "a variable pointer cannot point to a matrix, into one, or to what holds one";

fn enters_matrix(cx: &Context<'_>, inst: Inst<'_>) -> bool {
    let mut ty = match inst.op {
        op if op.is_access_chain() => cx.pointee_of(inst.base()).id,
        op if op.is_untyped_access_chain() => inst.base_type(),
        _ => return false,
    };
    inst.indexes().iter().any(|&index| {
        let is_matrix = cx.module.op(ty) == Op::TypeMatrix;
        ty = cx.module.part_type(ty, cx.integer(index).unwrap_or(0)).unwrap_or_default();
        is_matrix
    })
}
