//! The limits that the user sets. There are none by default: those of the specification are only what every
//! consumer must take.

use spvforge_ir::grammar::{Op, Operands};
use spvforge_ir::{Id, section};

use crate::context::Context;
use crate::fault::{Blame, Check, fail};
use crate::{Limit, Rules};

pub(crate) fn within(rules: &Rules, limit: Limit, count: usize) -> Check {
    match rules.limits.get(&limit) {
        Some(&most) if count > most as usize => {
            fail(format!("{count} is more than --{} {most}", limit.name()))
        }
        _ => Ok(()),
    }
}

pub(crate) fn check(cx: &Context<'_>) -> Check {
    if cx.rules.limits.is_empty() {
        return Ok(());
    }
    let module = cx.module;
    check_scope(cx, module.children(section::GLOBALS), Limit::GlobalVariables)?;
    module.children(section::FUNCTIONS).try_for_each(|function| {
        check_scope(
            cx,
            module.blocks(function).flat_map(|block| module.children(block)),
            Limit::LocalVariables,
        )
    })
}

fn check_scope(cx: &Context<'_>, insts: impl Iterator<Item = Id>, of_variables: Limit) -> Check {
    let mut variables = 0;
    for id in insts {
        let inst = cx.module.inst(id);
        let (limit, count) = match inst.op {
            Op::TypeStruct => {
                within(cx.rules, Limit::StructDepth, cx.ty(id).struct_depth as usize).at(id)?;
                (Limit::StructMembers, inst.member_types().len())
            }
            Op::TypeFunction => (Limit::FunctionArguments, inst.parameter_types().len()),
            Op::Switch => (Limit::SwitchBranches, cx.module.targets(id).len() - 1),
            Op::Variable | Op::UntypedVariableKHR => {
                variables += 1;
                (of_variables, variables)
            }
            op if op.is_access_chain() || op.is_untyped_access_chain() => {
                (Limit::AccessChainIndexes, inst.indexes().len())
            }
            _ => continue,
        };
        within(cx.rules, limit, count).at(id)?;
    }
    Ok(())
}
