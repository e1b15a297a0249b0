//! Tables that are never written. A known entry becomes a constant, and a shader reads the others from a
//! `Private` variable with an initializer, which nothing has to fill at run time.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::support::pointers::Tree;

pub fn gather(module: &mut Module) {
    let is_shader = module.is_shader();
    let mut variables = module.globals(Op::Variable);
    if is_shader {
        variables.extend(
            module.functions().into_iter().flat_map(|function| module.function(function).variables()),
        );
    }
    let mut pool = FxHashMap::default();
    for variable in variables {
        if module.type_of(variable).pointee().op != Op::TypeArray {
            continue;
        }
        let table = if is_shader { shader_table(module, variable) } else { kernel_table(module, variable) };
        let Some((contents, tree)) = table else { continue };
        fold_known_entries(module, contents, &tree);
        if !is_shader {
            continue;
        }
        // A read before the first store was undefined, and may as well see the table.
        for found in &tree.ends {
            if module.op(found.user) == Op::Store {
                module.remove(found.user);
            }
        }
        for &pointer in tree.pointers[1..].iter().rev() {
            if module.use_count(pointer) == 0 {
                module.remove(pointer);
            }
        }
        if module.is_global(variable) {
            module.set_args(variable, &[contents]);
            continue;
        }
        if module.use_count(variable) > 0 {
            let pooled = *pool.entry(contents).or_insert_with(|| add_private(module, contents));
            redirect(module, &tree, pooled);
        }
        module.remove(variable);
    }
}

/// The one constant that the variable ever holds.
fn shader_table(module: &Module, variable: Id) -> Option<(Id, Tree)> {
    let is_private =
        matches!(module.type_of(variable).class()?, StorageClass::Private | StorageClass::Function);
    let is_watched = [Decoration::LinkageAttributes, Decoration::Volatile]
        .into_iter()
        .any(|decoration| module.has_decoration(variable, decoration));
    let tree = (is_private && !is_watched).then(|| Tree::of(module, variable))?;
    let mut contents = module.inst(variable).initializer();
    for found in &tree.ends {
        let inst = module.inst(found.user);
        let keeps_contents = match inst.op {
            _ if !inst.has_at(found.index, Operand::Pointer) => false,
            Op::Load => true,
            Op::Store if !MemoryOperands::of(&inst).is_volatile() => {
                inst.pointer() == variable && *contents.get_or_insert(inst.object()) == inst.object()
            }
            _ => false,
        };
        keeps_contents.then_some(())?;
    }
    contents.filter(|&contents| module.is_constant(contents)).map(|contents| (contents, tree))
}

fn kernel_table(module: &Module, variable: Id) -> Option<(Id, Tree)> {
    let is_fixed = module.type_of(variable).class()? == StorageClass::UniformConstant
        && module.linkage(variable).is_none_or(|kind| kind == LinkageType::Export);
    let contents = module.inst(variable).initializer()?;
    (is_fixed && module.is_constant(contents)).then(|| (contents, Tree::of(module, variable)))
}

fn fold_known_entries(module: &mut Module, contents: Id, tree: &Tree) {
    let mut known = FxHashMap::from_iter([(tree.pointers[0], contents)]);
    for &pointer in &tree.pointers[1..] {
        let inst = module.inst(pointer).to_owned();
        if let Some(entry) =
            inst.pointer_source().and_then(|source| entry_at(module, *known.get(&source)?, &inst))
        {
            known.insert(pointer, entry);
        }
    }
    for found in &tree.ends {
        let inst = module.inst(found.user).to_owned();
        if inst.op == Op::Load
            && !MemoryOperands::of(&inst).is_volatile()
            && let Some(&entry) = known.get(&inst.pointer())
        {
            module.replace(inst.id, entry);
        }
    }
}

fn entry_at(module: &mut Module, whole: Id, chain: &OwnedInst) -> Option<Id> {
    let path: Literals = module
        .inner_indexes(&module.inst(chain.id))?
        .iter()
        .map(|&index| module.index(index))
        .collect::<Option<_>>()?;
    module.fold(Op::CompositeExtract, module.pointee(chain.ty)?, &[whole], &path)
}

fn add_private(module: &mut Module, contents: Id) -> Id {
    let ty = module.pointer_type(StorageClass::Private, module.ty(contents));
    module.add_global(Op::Variable, ty, &[contents], &[StorageClass::Private.0])
}

fn redirect(module: &mut Module, tree: &Tree, pooled: Id) {
    for found in module.uses(tree.pointers[0]) {
        module.set_arg(found.user, found.index, pooled);
    }
    for &pointer in &tree.pointers[1..] {
        if let Some(pointee) = module.pointee(module.ty(pointer)) {
            let ty = module.pointer_type(StorageClass::Private, pointee);
            module.set_type(pointer, ty);
        }
    }
}
