//! Which pointers and images lead to memory that is decorated `Coherent` or `Volatile`.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

pub const COHERENT: u8 = 1;
pub const VOLATILE: u8 = 2;

pub fn bits_of(decoration: Decoration) -> u8 {
    match decoration {
        Decoration::Coherent => COHERENT,
        // Outside the Vulkan memory model, what is volatile is coherent.
        Decoration::Volatile => VOLATILE | COHERENT,
        _ => 0,
    }
}

#[derive(Default)]
pub struct Marks {
    members: FxHashMap<(Id, u32), u8>,
    /// Those of any member inside a type.
    inside: FxHashMap<Id, u8>,
    /// Those of what a value was derived from.
    values: FxHashMap<Id, u8>,
}

impl Marks {
    pub fn find(module: &Module, code: &[Id]) -> Self {
        let mut marks = Self::default();
        for ty in module.insts(section::GLOBALS).filter(|ty| ty.op == Op::TypeStruct || ty.op.is_array()) {
            let mut all = ty.args.iter().fold(0, |all, part| all | marks.inside.get(part).unwrap_or(&0));
            for (member, decoration, _) in module.member_decorations(ty.id) {
                *marks.members.entry((ty.id, member)).or_default() |= bits_of(decoration);
                all |= bits_of(decoration);
            }
            marks.inside.insert(ty.id, all);
        }
        let parameters = module.functions().into_iter().flat_map(|function| module.parameters(function));
        let all = [Op::Variable, Op::UntypedVariableKHR]
            .into_iter()
            .flat_map(|op| module.globals(op))
            .chain(parameters)
            .chain(code.iter().copied());
        let mut pending: Vec<(Id, u8)> =
            all.map(|id| (id, marks.own(module, &module.inst(id)))).filter(|&(_, bits)| bits != 0).collect();
        while let Some((value, bits)) = pending.pop() {
            let known = marks.values.entry(value).or_default();
            if bits & !*known != 0 {
                *known |= bits;
                pending.extend(
                    module
                        .uses(value)
                        .into_iter()
                        .filter_map(|found| heir(module, found))
                        .map(|heir| (heir, bits)),
                );
            }
        }
        marks
    }

    /// Those that an access through the pointer or image must honour.
    pub fn of(&self, module: &Module, value: Id) -> u8 {
        let is_own_copy =
            matches!(module.type_of(value).class(), Some(StorageClass::Function | StorageClass::Private));
        let inside = self.inside.get(&module.type_of(value).pointee().id).filter(|_| !is_own_copy);
        self.values.get(&value).unwrap_or(&0) | inside.unwrap_or(&0)
    }

    fn own(&self, module: &Module, inst: &Inst<'_>) -> u8 {
        let mut bits =
            module.decorations(inst.id).fold(0, |bits, (decoration, _)| bits | bits_of(decoration));
        // An untyped pointer counts as touching any member of the type that it was made with.
        if let Some(ty) = inst.get(Operand::DataType).or(inst.get(Operand::BaseType)) {
            bits |= self.inside.get(&ty).unwrap_or(&0);
        }
        if inst.op.is_access_chain() {
            let mut ty = module.type_of(inst.base()).pointee();
            for &index in inst.indexes() {
                bits |=
                    module.index(index).and_then(|member| self.members.get(&(ty.id, member))).unwrap_or(&0);
                ty = ty.indexed_by(&[index]);
            }
        }
        bits
    }
}

/// What leads to the same memory because of this use.
fn heir(module: &Module, found: Use) -> Option<Id> {
    let user = module.inst(found.user);
    let leads_to_memory = |ty: Type<'_>| ty.op.is_pointer() || ty.without_arrays().op.is_handle();
    match user.op {
        Op::FunctionCall if user.has_at(found.index, Operand::Function) => Some(user.id),
        Op::FunctionCall => {
            module.insts(user.function()).nth(found.index as usize - 1).map(|parameter| parameter.id)
        }
        Op::ReturnValue => module.function_of(user.id),
        Op::Store => {
            user.has_at(found.index, Operand::Object).then(|| module.pointer_root(user.pointer()).id)
        }
        _ => leads_to_memory(module.as_type(user.ty)).then_some(user.id),
    }
}
