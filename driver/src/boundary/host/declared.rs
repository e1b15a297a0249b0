//! `instruction-sets/1`. The module keeps its vocabulary alive.

use spvforge_abi::{Declaration, Id, InstructionSetsTable, ModuleRef, Str, section};
use spvforge_grammar::{Capability, Op, OperandKind, Quantifier, encode_string};
use spvforge_ir::{Declared, DeclaredEnumerant, EditError, Inst, Module, Needs, Vocabulary};

use super::{Workpiece, serve};

table! {
    TABLE: InstructionSetsTable;

    fn named(work, name: Str, out: *mut Declaration) -> bool, or false => {
        Ok(work.module.vocabulary().named(&name.to_text()).map(|found| out.write(describe(found))).is_some())
    };
    fn of_instruction(work, id: Id, out: *mut Declaration) -> bool, or false => {
        work.module.check(id)?;
        Ok(work.module.declared(id).map(|found| out.write(describe(found))).is_some())
    };
    fn enumerant(work, kind: Str, name: Str, out: *mut u32) -> bool, or false => {
        let found = find_enumerant(work.module.vocabulary(), &kind.to_text(), &name.to_text());
        Ok(found.map(|found| out.write(found.value)).is_some())
    };
    fn enable(work, kind: Str, name: Str) -> bool, or false => {
        enable_named(&mut work.module, &kind.to_text(), &name.to_text())
    };
    fn operand(work, name: Str, position: u32) -> Str, or Str::EMPTY => {
        let found = work.module.vocabulary().named(&name.to_text());
        work.scratch.text = found.and_then(|found| found.operands.get(position as usize)).map_or(String::new(), |operand| {
            let mark = match operand.quantifier { Quantifier::One => "", Quantifier::Optional => "?", Quantifier::Many => "*" };
            [operand.kind.name(), mark].concat()
        });
        Ok(Str::text(&work.scratch.text))
    };
}

fn describe(declared: &Declared) -> Declaration {
    let &Declared { number, effects, has_result, is_commutative, .. } = declared;
    let (name, set) = (Str::text(&declared.name), declared.set.as_deref().map_or(Str::EMPTY, Str::text));
    Declaration { name, set, number, effects, has_result, is_commutative }
}

fn find_enumerant<'v>(vocabulary: &'v Vocabulary, kind: &str, name: &str) -> Option<&'v DeclaredEnumerant> {
    let kind = OperandKind::ALL.into_iter().find(|known| known.name() == kind)?;
    vocabulary.enumerants(kind).find(|found| found.name == name)
}

fn enable_named(module: &mut Module, kind: &str, name: &str) -> Result<bool, EditError> {
    let vocabulary = module.vocabulary().clone();
    let needs = match find_enumerant(&vocabulary, kind, name) {
        Some(found) if found.kind == Capability::KIND => {
            &Needs { capabilities: vec![Capability(found.value)], extensions: Vec::new() }
        }
        Some(found) => &found.needs,
        None => match vocabulary.named(name).filter(|_| kind.is_empty()) {
            Some(found) => &found.needs,
            None => return Ok(false),
        },
    };
    add_any_extension(module, &needs.extensions)?;
    if let Some(&first) = needs.capabilities.first()
        && !needs.capabilities.iter().any(|&capability| module.has_capability(capability))
    {
        module.intern(Inst { op: Op::Capability, ty: Id::NONE, args: &[], literals: &[first.0] })?;
        let declared = vocabulary.enumerant(Capability::KIND, first.0);
        add_any_extension(module, declared.map_or(&[], |declared| &declared.needs.extensions))?;
    }
    Ok(true)
}

fn add_any_extension(module: &mut Module, names: &[String]) -> Result<(), EditError> {
    let names = Vec::from_iter(names.iter().map(|name| encode_string(name)));
    let is_named = |id: Id| names.iter().any(|name| module.literals(id) == &name[..]);
    match names.first().filter(|_| !module.children(section::EXTENSIONS).any(is_named)) {
        Some(literals) => {
            module.intern(Inst { op: Op::Extension, ty: Id::NONE, args: &[], literals }).map(drop)
        }
        None => Ok(()),
    }
}
