//! The one walk over the module, which takes each instruction to its rules.

use rustc_hash::FxHashMap;
use spvforge_ir::grammar::{Op, OpClass};
use spvforge_ir::{Id, Inst, Module, flag, section};

use crate::availability::Passed;
use crate::code::{self, Flow, Roots};
use crate::context::Context;
use crate::declarations::{constants, decorations, functions, types, variables};
use crate::entry_points::{self, Reach};
use crate::fault::{Blame, Check};
use crate::layout::Layouts;
use crate::{Rules, environment, graphs, limits};

pub(crate) struct Walk<'c, 'm> {
    pub cx: &'c Context<'m>,
    pub reach: Reach,
    pub flow: Flow,
    pub roots: Roots,
    pub layouts: Layouts,
    passed: Passed,
    unique_types: FxHashMap<Inst<'m>, Id>,
}

pub(crate) fn check(module: &Module, rules: &Rules) -> Check {
    let cx = &Context::new(module, rules);
    let mut walk = Walk {
        cx,
        reach: Reach::new(cx),
        flow: Flow::default(),
        roots: Roots::default(),
        layouts: Layouts::default(),
        passed: Passed::new(),
        unique_types: FxHashMap::default(),
    };
    for section in (section::CAPABILITIES.0..=section::GLOBALS.0).map(Id) {
        module.children(section).try_for_each(|id| walk.visit(id))?;
    }
    walk.layouts.check_addressed(cx)?;
    for function in module.children(section::FUNCTIONS) {
        cx.ruled_out.set(0);
        walk.reach.enter(function);
        walk.visit(function)?;
        for child in module.children(function) {
            walk.visit(child)?;
            module.children(child).try_for_each(|id| walk.visit(id))?;
        }
        walk.reach.leave();
        code::check_reconvergence(cx, function);
    }
    module
        .children(section::TRAILER)
        .chain(module.children(section::LOCATIONS))
        .try_for_each(|id| walk.visit(id))?;
    walk.flow.check(cx)?;
    graphs::check(cx)?;
    entry_points::check(cx, &mut walk.reach)?;
    limits::check(cx)
}

impl<'m> Walk<'_, 'm> {
    #[inline(always)]
    fn visit(&mut self, id: Id) -> Check {
        let (cx, flags) = (self.cx, self.cx.module.flags(id));
        if flags & flag::OPAQUE != 0 {
            return crate::availability::check_partly_known(cx, id).at(id);
        }
        let inst = cx.module.inst(id);
        cx.current.set(id);
        self.passed.check(cx, id, inst.op, inst.literals).at(id)?;
        if let Err(fault) = self.check_instruction(id, inst)
            && !cx.touches_unknown(id)
        {
            return Err(fault).at(id);
        }
        if flags
            & (flag::OTHER_DECORATION | flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM)
            != 0
        {
            self.check_decorations(id)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn check_decorations(&mut self, target: Id) -> Check {
        let module = self.cx.module;
        for note in module.notes_newest_first(target) {
            self.passed.check(self.cx, note, module.op(note), module.literals(note)).at(note)?;
        }
        decorations::check(self.cx, target)
            .or_else(|fault| if self.cx.touches_unknown(target) { Ok(()) } else { Err(fault) })
    }

    #[inline(always)]
    fn check_instruction(&mut self, id: Id, inst: Inst<'m>) -> Check {
        let cx = self.cx;
        match inst.op.class() {
            OpClass::ModeSetting | OpClass::Debug => environment::check(cx, id, inst),
            OpClass::Extension if inst.ty.is_none() => environment::check(cx, id, inst),
            _ if inst.op == Op::SamplerImageAddressingModeNV => environment::check(cx, id, inst),
            _ if inst.op.is_type() => {
                self.layouts.add_type(cx, id);
                types::check(cx, id, inst)?;
                types::check_is_unique(cx, id, inst, &mut self.unique_types)
            }
            class => {
                code::check_operands(self, id, inst)?;
                match inst.op {
                    _ if class == OpClass::ConstantCreation => constants::check(self, id, inst),
                    Op::Variable | Op::UntypedVariableKHR => {
                        variables::check(cx, id, inst)?;
                        self.layouts.check_variable(cx, id)
                    }
                    Op::Function => functions::check(cx, id),
                    _ => code::check(self, id, inst),
                }
            }
        }
    }
}
