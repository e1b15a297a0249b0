//! Evaluates the instructions of any function. Scalar integers and conditions are exact, another pure
//! instruction is a hash of its operands, and anything else is arbitrary.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use spvforge_plugin_api::prelude::*;

fn hash(contents: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    hasher.finish()
}

pub fn is_commutative(op: Op) -> bool {
    matches!(
        op,
        Op::IAdd
            | Op::IMul
            | Op::FAdd
            | Op::FMul
            | Op::BitwiseAnd
            | Op::BitwiseOr
            | Op::BitwiseXor
            | Op::LogicalAnd
            | Op::LogicalOr
            | Op::LogicalEqual
            | Op::LogicalNotEqual
            | Op::IEqual
            | Op::INotEqual
            | Op::FOrdEqual
            | Op::FOrdNotEqual
            | Op::FUnordEqual
            | Op::FUnordNotEqual
            | Op::IAddCarry
            | Op::UMulExtended
            | Op::SMulExtended
    )
}

/// One invocation's values.
pub struct Machine<'m> {
    pub module: &'m Module,
    pub aliasing: &'m Aliasing,
    /// The same for the invocations of one work-group.
    pub group: u64,
    pub invocation: u64,
    pub values: HashMap<Id, u64>,
    pub steps: u64,
}

impl Machine<'_> {
    /// 1 for a condition, and 64 for what is no scalar integer.
    pub fn width(&self, value: Id) -> u32 {
        let ty = self.module.inst(self.module.ty(value));
        match ty.op {
            Op::TypeBool => 1,
            Op::TypeInt => ty.literals[0],
            _ => 64,
        }
    }

    pub fn wrap(&self, value: Id, bits: u64) -> u64 {
        bits & u64::MAX >> (64 - self.width(value))
    }

    pub fn get(&self, value: Id) -> u64 {
        self.values.get(&value).copied().unwrap_or_else(|| self.wrap(value, self.outside(value)))
    }

    pub fn signed(&self, value: Id) -> i64 {
        let unused = 64 - self.width(value);
        (self.get(value) << unused) as i64 >> unused
    }

    /// Mostly small, so that indices meet and loops end.
    fn arbitrary(&self, value: Id, seed: impl Hash) -> u64 {
        let bits = hash((self.group, seed));
        if self.module.op(self.module.ty(value)) == Op::TypeInt && bits >> 60 != 0 { bits % 4 } else { bits }
    }

    /// A global or a parameter.
    fn outside(&self, value: Id) -> u64 {
        use {BuiltIn as B, StorageClass as C};
        let (module, inst) = (self.module, self.module.inst(value));
        let differs = match (inst.op, module.storage_class(inst.ty)) {
            (Op::Constant, _) => {
                return inst.literals.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
            }
            (Op::ConstantTrue, _) => return 1,
            (Op::ConstantFalse | Op::ConstantNull, _) => return 0,
            _ if inst.has(flag::CONSTANT) => {
                return hash(inst.args.iter().map(|&part| self.get(part)).collect::<Vec<_>>());
            }
            (Op::FunctionParameter, class) => {
                let is_launch = |entry: Inst<'_>| {
                    entry.args[0] == inst.parent && entry.literals[0] == ExecutionModel::Kernel.0
                };
                class == Some(C::Function)
                    || !module.insts(section::ENTRY_POINTS).any(is_launch)
                    || module.uses(inst.parent).iter().any(|found| module.op(found.user) == Op::FunctionCall)
            }
            (Op::Variable, Some(C::Input)) => {
                module.decoration(value, Decoration::BuiltIn).is_none_or(|built_in| {
                    let name = B(built_in[0]).name().unwrap_or_default();
                    ![
                        "Workgroup",
                        "Num",
                        "Enqueued",
                        "GlobalSize",
                        "GlobalOffset",
                        "WorkDim",
                        "Draw",
                        "BaseV",
                        "BaseI",
                        "LaunchSize",
                    ]
                    .iter()
                    .any(|start| name.starts_with(start))
                })
            }
            (Op::Undef, _) | (Op::Variable, Some(C::Private | C::Output)) => true,
            _ => false,
        };
        self.arbitrary(value, (value, differs.then_some(self.invocation)))
    }

    pub fn evaluate(&mut self, inst: &Inst<'_>) -> u64 {
        self.steps += 1;
        let is_constant_load = inst.op == Op::Load
            && !inst.has(flag::WRITES)
            && self
                .aliasing
                .access(inst.args[0])
                .is_some_and(|access| self.aliasing.is_read_only(access.region));
        let is_pure = !inst.has(flag::READS | flag::WRITES | flag::CONVERGENT) && inst.op != Op::Undef;
        let bits = if is_pure || is_constant_load {
            self.exact(inst).unwrap_or_else(|| {
                let mut args: Vec<u64> = inst.args.iter().map(|&arg| self.get(arg)).collect();
                if is_commutative(inst.op) {
                    args.sort();
                }
                self.arbitrary(inst.id, (inst.op, inst.literals, args))
            })
        } else {
            self.arbitrary(inst.id, (self.invocation, self.steps))
        };
        self.wrap(inst.id, bits)
    }

    fn exact(&self, inst: &Inst<'_>) -> Option<u64> {
        let (&first, &last) = (inst.args.first()?, inst.args.last()?);
        let is_scalar = |id: Id| matches!(self.module.op(self.module.ty(id)), Op::TypeInt | Op::TypeBool);
        if !is_scalar(inst.id) || !is_scalar(first) {
            return None;
        }
        let (a, b, signed_a, signed_b) =
            (self.get(first), self.get(last), self.signed(first), self.signed(last));
        Some(match inst.op {
            Op::IAdd => a.wrapping_add(b),
            Op::ISub => a.wrapping_sub(b),
            Op::IMul => a.wrapping_mul(b),
            Op::SNegate => a.wrapping_neg(),
            Op::Not | Op::LogicalNot => !a,
            Op::ShiftLeftLogical => a << (b % 64),
            Op::CopyObject | Op::Bitcast | Op::UConvert => a,
            Op::SConvert => signed_a as u64,
            Op::IEqual => (a == b).into(),
            Op::INotEqual => (a != b).into(),
            Op::ULessThan => (a < b).into(),
            Op::ULessThanEqual => (a <= b).into(),
            Op::UGreaterThan => (a > b).into(),
            Op::UGreaterThanEqual => (a >= b).into(),
            Op::SLessThan => (signed_a < signed_b).into(),
            Op::SLessThanEqual => (signed_a <= signed_b).into(),
            Op::SGreaterThan => (signed_a > signed_b).into(),
            Op::SGreaterThanEqual => (signed_a >= signed_b).into(),
            _ => return None,
        })
    }

    /// The label that a terminator leads to.
    pub fn target(&self, terminator: &Inst<'_>) -> Option<Id> {
        let targets = terminator.targets();
        match terminator.op {
            Op::BranchConditional => Some(targets[usize::from(self.get(terminator.args[0]) == 0)]),
            Op::Switch => Some(targets[(self.get(terminator.args[0]) % targets.len() as u64) as usize]),
            _ => targets.first().copied(),
        }
    }
}
