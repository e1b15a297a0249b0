//! `__attribute__((annotate(…)))`, as the decoration `UserSemantic`.

use spvforge_plugin_api::grammar::{Decoration, Op};

use super::inference::pointed_at;
use super::{MAX_DEPTH, Translator};
use crate::llvm::{Opcode, TypeKind, Value, ValueKind};
use crate::spirv::{Section, Ty, VERSION_1_4};

impl Translator<'_> {
    pub(super) fn annotate_globals(&self) {
        let list = self.llvm.variables().find(|variable| variable.name() == "llvm.global.annotations");
        for entry in list.and_then(Value::initializer).into_iter().flat_map(Value::operands) {
            let Some((target, text)) = entry.element(0).map(pointed_at).zip(entry.element(1)) else {
                continue;
            };
            let variable = self.variables.borrow().get(&target).map(|defined| defined.id);
            let id = variable.or(self.signatures.borrow().get(&target).map(|signature| signature.id));
            id.into_iter().for_each(|id| self.annotate(id, text));
        }
    }

    /// Of a variable, or of the member that an address is of. Nothing else can have one.
    pub(super) fn annotate_place(&self, pointer: Value, text: Value) {
        let annotated = |one: &Value| {
            let is_annotation =
                one.opcode() == Opcode::Call && one.callee().name().starts_with("llvm.ptr.annotation");
            is_annotation.then(|| one.operand(0))
        };
        let pointer =
            std::iter::successors(Some(pointer), annotated).take(MAX_DEPTH).last().unwrap_or(pointer);
        let variable = pointed_at(pointer);
        if pointer.opcode() == Opcode::GetElementPtr && pointer.operand_count() == 3 {
            let holder = self.inference.held_type(pointer.operand(0), pointer.element_type());
            if let (Ok(holder @ Ty::Struct(_)), Some(member)) = (holder, pointer.operand(2).bits())
                && let Some(text) = self.annotation(text)
            {
                let operands =
                    [vec![self.w.ty(holder), member as u32, Decoration::UserSemantic.0], text].concat();
                self.w.add_once(Section::Decorations, Op::MemberDecorate, &operands);
            }
        } else if let Some(defined) =
            self.value(variable).ok().filter(|_| variable.opcode() == Opcode::Alloca)
        {
            self.annotate(defined.id, text);
        }
    }

    fn annotate(&self, id: u32, text: Value) {
        self.annotation(text)
            .into_iter()
            .for_each(|words| self.w.decorate(id, Decoration::UserSemantic, &words));
    }

    /// The words of its string, if the target can have the decoration.
    fn annotation(&self, text: Value) -> Option<Vec<u32>> {
        let bytes = string_at(text).filter(|_| self.w.target.takes(VERSION_1_4))?.initializer()?;
        let bytes = (0..).map_while(|index| bytes.element(index)?.bits().filter(|&byte| byte != 0));
        self.w.raise_version(VERSION_1_4);
        Some(self.w.string(&String::from_utf8_lossy(&bytes.map(|byte| byte as u8).collect::<Vec<_>>())))
    }
}

/// The constant array of bytes that the pointer is the address of.
pub fn string_at(pointer: Value) -> Option<Value> {
    let variable = Some(pointed_at(pointer)).filter(|one| one.kind() == ValueKind::Variable)?;
    let TypeKind::Array(element, _) = variable.value_type().kind() else { return None };
    let is_string = matches!(element.kind(), TypeKind::Integer(8)) && variable.is_read_only();
    (is_string && !variable.is_declaration()).then_some(variable)
}
