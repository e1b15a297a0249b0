//! The values that nothing may branch on: to multiply an undefined value is harmless, and to test it is not.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

/// Those of the function that derive from `OpUndef`, or from memory that starts out undefined.
pub fn doubtful_values(module: &Module, function: Id) -> FxHashSet<Id> {
    use StorageClass as Class;
    let is_source = |inst: &Inst<'_>| {
        inst.args.iter().any(|&arg| module.op(arg) == Op::Undef)
            || inst.op == Op::Load
                && matches!(
                    module.type_of(inst.pointer()).class(),
                    Some(Class::Function | Class::Private | Class::Workgroup | Class::Output)
                )
    };
    let mut pending: Vec<Id> =
        module.function(function).body().filter(is_source).map(|inst| inst.id).collect();
    let mut doubtful = FxHashSet::from_iter(pending.iter().copied());
    while let Some(value) = pending.pop() {
        pending.extend(module.users(value).map(|user| user.id).filter(|&user| doubtful.insert(user)));
    }
    doubtful
}
