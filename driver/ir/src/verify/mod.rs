//! The verifier: checks what passes take for granted. It is no replacement for `spirv-val`, which also
//! knows the rules of capabilities, layouts and client APIs.

mod function;
mod globals;
mod lenient;
mod structure;
mod types;
mod typing;

use smallvec::SmallVec;
use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{Capability, Op, OperandCursor, Operands};

use crate::encode::{interleave, is_plain};
use crate::{Inst, Module, Result};

/// Why an instruction is wrong.
type Check = std::result::Result<(), std::borrow::Cow<'static, str>>;

#[inline]
fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule.into()) }
}

/// Takes time in proportion to the module, and reports the first fault.
pub fn verify(module: &mut Module) -> Result<()> {
    check(module, false)
}

/// Like [`verify`], but allows the pointer types that an HLSL front end leaves for legalisation to repair.
pub fn verify_leniently(module: &mut Module) -> Result<()> {
    check(module, true)
}

fn check(module: &mut Module, is_lenient: bool) -> Result<()> {
    let is_defined = vec![false; module.id_bound() as usize];
    let has_long_vectors =
        module.has_capability(Capability::LongVectorEXT) || module.has_capability(Capability::VectorAnyINTEL);
    let mut state = State { is_defined, cursor: OperandCursor::default(), is_lenient, has_long_vectors };
    globals::check(module, &mut state)?;
    let functions: Vec<Id> = module.children(section::FUNCTIONS).collect();
    functions.into_iter().try_for_each(|function| function::check(module, function, &mut state))
}

struct State {
    /// By handle: whether the walk has passed the instruction.
    is_defined: Vec<bool>,
    cursor: OperandCursor,
    is_lenient: bool,
    has_long_vectors: bool,
}

impl State {
    /// What holds for any instruction: its operands exist and fit its opcode, and so do its notes'.
    #[inline(always)]
    fn check_form(&mut self, module: &Module, id: Id) -> Check {
        let node = module.node(id);
        let args = &module.args[node.arg_range()];
        // What was removed looks like an `OpNop`.
        let is_surely_right =
            (if node.op.has_type() { module.op(node.ty).is_type() } else { node.ty.is_none() })
                && args.iter().all(|&arg| module.op(arg).has_result())
                && (module.clock() == 0
                    || is_plain(node.op, args.len(), &module.literals[node.literal_range()]));
        if !is_surely_right {
            self.check_operands(module, id)?;
        }
        if node.last_note.is_none() || node.has(flag::OPAQUE) { Ok(()) } else { self.check_notes(module, id) }
    }

    #[inline(never)]
    fn check_notes(&mut self, module: &Module, id: Id) -> Check {
        module.notes_newest_first(id).try_for_each(|note| self.check_note(module, id, note))
    }

    #[inline(never)]
    fn check_operands(&mut self, module: &Module, id: Id) -> Check {
        let inst = module.inst(id);
        if let Some(removed) =
            inst.args.iter().chain(&[inst.ty]).find(|&&used| module.has(used, flag::REMOVED))
        {
            return Err(format!("it uses {}, which was removed", module.spell(*removed)).into());
        }
        if module.has(id, flag::OPAQUE) {
            return Ok(());
        }
        // The reader has seen to the rest.
        if module.clock() != 0 {
            require(
                module.vocabulary.results_of(inst.op).0 != inst.ty.is_none(),
                "it must have a result type just if its opcode has",
            )?;
            require(inst.args.iter().all(|&arg| defines_id(module, arg)), "an operand has no result")?;
            interleave(module, inst, &mut self.cursor, |_| {})?;
        }
        require(inst.ty.is_none() || types::is_type(module, inst.ty), "its result type is no type")
    }

    fn check_note(&mut self, module: &Module, target: Id, note: Id) -> Check {
        let inst = module.inst(note);
        require(
            inst.args.iter().all(|&arg| module.is_live(arg)),
            "a decoration of it uses something removed",
        )?;
        require(
            inst.args.iter().all(|&arg| is_global(module, arg)),
            "a decoration of it uses a local value",
        )?;
        // No edit changes the form of a note that was read.
        if note.index() >= module.origins.len() {
            let args: SmallVec<[Id; 4]> = [target].iter().chain(inst.args).copied().collect();
            interleave(module, Inst { args: &args, ..inst }, &mut self.cursor, |_| {})
                .map_err(|cause| format!("its {}: {cause}", inst.op))?;
        }
        if matches!(inst.op, Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString) {
            let is_member =
                module.op(target) == Op::TypeStruct && (inst.member() as usize) < module.args(target).len();
            let is_exempt = module.has(target, flag::OPAQUE) || module.has(section::GLOBALS, flag::FROZEN);
            require(is_member || is_exempt, "it has a name or decoration for a member that it lacks")?;
        }
        Ok(())
    }
}

#[inline]
fn defines_id(module: &Module, id: Id) -> bool {
    module.has_result(id) || module.has(id, flag::OPAQUE)
}

#[inline]
fn is_global(module: &Module, id: Id) -> bool {
    let parent = module.parent(id);
    crate::module::is_section(parent) && parent != section::LOCATIONS
}
