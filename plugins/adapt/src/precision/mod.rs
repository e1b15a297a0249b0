//! Relaxed precision: asking for it, and spelling it out as half floats.

mod clusters;
pub mod pairs;

use spvforge_plugin_api::grammar::Glsl;
use spvforge_plugin_api::prelude::*;

use crate::support::code_in_order;

/// Marks every operation on 32-bit floats `RelaxedPrecision`. Variables stay as they are.
#[pass(preserves = ControlFlow)]
pub fn relax_floats(module: &mut Module) -> Result<()> {
    let is_relaxable = |inst: &Inst<'_>| {
        let only_results = matches!(inst.op, Op::Load | Op::FConvert)
            || matches!(inst.op.class(), OpClass::Image | OpClass::Derivative);
        let takes_floats =
            inst.op.is_float_comparison() && inst.args.iter().all(|&arg| is_single(module, module.ty(arg)));
        takes_floats
            || is_single(module, inst.ty) && (only_results || computes(module, inst) || moves(inst.op))
    };
    for id in Vec::from_iter(
        module.code().filter(|inst| module.is_shader() && is_relaxable(inst)).map(|inst| inst.id),
    ) {
        module.inherit_decorations(id, flag::RELAXED_PRECISION);
    }
    Ok(())
}

/// Does relaxed arithmetic in 16-bit floats wherever that is worth its conversions, and removes every
/// `RelaxedPrecision`.
#[pass(preserves = ControlFlow)]
pub fn relaxed_to_half(
    module: &mut Module,
    /// Convert even what needs more conversions than it has operations.
    always: bool,
) -> Result<()> {
    let (code, mut narrower) = (code_in_order(module), Narrower::default());
    if !always {
        let is_candidate = |&id: &Id| {
            module.has(id, flag::RELAXED_PRECISION) && narrower.is_chosen(module, &module.inst(id))
        };
        let unprofitable =
            clusters::unprofitable(module, &Vec::from_iter(code.iter().copied().filter(is_candidate)));
        unprofitable.into_iter().for_each(|id| module.undecorate(id, Decoration::RelaxedPrecision));
    }
    let mut phis = Vec::new();
    for &id in &code {
        let inst = module.inst(id).to_owned();
        if !narrower.is_chosen(module, &module.inst(id)) {
            continue;
        }
        module.add_capability(Capability::Float16);
        if inst.op == Op::Phi {
            phis.push(id);
        } else {
            let args: Args = inst.args.iter().map(|&arg| narrower.narrow(module, id, arg)).collect();
            module.set_args(id, &args);
        }
        if is_single(module, inst.ty) {
            narrower.retype(module, &inst);
        }
    }
    for phi in phis {
        let pairs: Vec<(Id, Id)> = module.inst(phi).incoming().collect();
        let args: Args = pairs
            .into_iter()
            .flat_map(|(value, from)| [narrower.narrow(module, module.terminator(from).id, value), from])
            .collect();
        module.set_args(phi, &args);
    }
    module.remove_unused(&Vec::from_iter(narrower.halves.iter().map(|(wide, _)| wide)), |_, _| ());

    let functions = module.functions();
    let parameters = functions.iter().flat_map(|&function| module.parameters(function));
    let all =
        [module.children(section::GLOBALS), parameters.collect(), code_in_order(module), functions].concat();
    for id in all {
        if module.has(id, flag::RELAXED_PRECISION) {
            module.undecorate(id, Decoration::RelaxedPrecision);
        }
    }
    Ok(())
}

/// Whether it is a scalar, vector or matrix of 32-bit floats.
fn is_single(module: &Module, ty: Id) -> bool {
    let column = module.inst(ty).get(Operand::ColumnType).unwrap_or(ty);
    module.numeric(column).is_some_and(|numeric| (numeric.kind, numeric.width) == (Kind::Float, 32))
}

fn computes(module: &Module, inst: &Inst<'_>) -> bool {
    match inst.op {
        Op::ExtInst if module.import_set(inst.set()) == ExtSet::Glsl => {
            // The others take pointers, or are defined for one width.
            let function = Glsl(inst.instruction());
            let is_lanewise = function <= Glsl::Ldexp && !matches!(function, Glsl::Modf | Glsl::Frexp);
            is_lanewise
                || (Glsl::Length..=Glsl::Refract).contains(&function)
                || (Glsl::NMin..=Glsl::NClamp).contains(&function)
        }
        Op::ConvertSToF | Op::ConvertUToF => true,
        op => op.class() == OpClass::Arithmetic,
    }
}

fn moves(op: Op) -> bool {
    op.class() == OpClass::Composite || matches!(op, Op::Phi | Op::Select)
}

#[derive(Default)]
struct Narrower {
    /// For each conversion back to 32 bits, what it converts.
    halves: IdMap<Id>,
    /// The one conversion of each value that stays wide.
    narrowed: IdMap<Id>,
}

impl Narrower {
    fn is_chosen(&self, module: &Module, inst: &Inst<'_>) -> bool {
        let is_compared = inst.op.is_float_comparison();
        if !(is_compared || is_single(module, inst.ty) && (computes(module, inst) || moves(inst.op)))
            || inst.has(flag::OTHER_DECORATION)
        {
            return false;
        }
        let is_neutral = |&arg: &Id| {
            module.ty(arg).is_none()
                || module.type_of(arg).numeric().is_some_and(|numeric| numeric.kind != Kind::Float)
        };
        let floats = || inst.args.iter().filter(|arg| !is_neutral(arg));
        // Moving or comparing what is half already loses nothing.
        let is_exact = (is_compared || moves(inst.op)) && floats().all(|&arg| self.halves.contains(arg));
        floats().all(|&arg| is_single(module, module.ty(arg)))
            && (inst.has(flag::RELAXED_PRECISION) || is_exact)
    }

    fn narrow(&mut self, module: &mut Module, user: Id, value: Id) -> Id {
        if let Some(&half) = self.halves.get(value).or(self.narrowed.get(value)) {
            return half;
        }
        if !is_single(module, module.ty(value)) {
            return value;
        }
        let (op, home) = (module.op(value), module.parent(value));
        if module.is_global(value) || op == Op::FunctionParameter {
            return convert(&mut module.before(user), value, 16);
        }
        let at = if op == Op::Phi { module.after_head(home) } else { At::After(value) };
        let half = convert(&mut module.builder(at, value), value, 16);
        self.narrowed.insert(value, half);
        half
    }

    fn retype(&mut self, module: &mut Module, inst: &OwnedInst) {
        let uses = [module.uses(inst.id), module.weak_uses(inst.id)].concat();
        let half = with_width(module, inst.ty, 16);
        module.set_type(inst.id, half);
        let after = if inst.op == Op::Phi { module.after_head(inst.parent) } else { At::After(inst.id) };
        let wide = convert(&mut module.builder(after, inst.id), inst.id, 32);
        uses.into_iter().for_each(|found| module.set_arg(found.user, found.index, wide));
        self.halves.insert(wide, inst.id);
    }
}

fn with_width(module: &mut Module, ty: Id, width: u32) -> Id {
    let whole = module.inst(ty).to_owned();
    let lanes =
        module.numeric(whole.get(Operand::ColumnType).unwrap_or(ty)).map_or(1, |numeric| numeric.lanes);
    let scalar = module.float_type(width);
    let column = module.vector_type(scalar, lanes);
    if whole.op == Op::TypeMatrix {
        module.intern(Op::TypeMatrix, Id::NONE, &[column], &whole.literals)
    } else {
        column
    }
}

fn convert(b: &mut Builder<'_>, value: Id, width: u32) -> Id {
    let from = b.ty(value);
    let ty = with_width(b, from, width);
    let Some(column) = b.inst(ty).get(Operand::ColumnType) else {
        return b.emit(Op::FConvert, ty, &[value], &[]);
    };
    let columns: Args = (0..b.inst(ty).column_count())
        .map(|at| {
            let old = b.extract(value, &[at]);
            b.emit(Op::FConvert, column, &[old], &[])
        })
        .collect();
    b.construct(ty, &columns)
}
