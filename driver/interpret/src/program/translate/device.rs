//! Instructions whose meaning is the device's, and those that the interpreter knows nothing about.

use spvforge_ir::grammar::{
    Decoration, ExtSet, Op, OpClass, OpenCl, Operand, Operands, StorageClass, Types as _, decode_text,
};
use spvforge_ir::{Id, Inst, flag};

use super::{Done, MISTYPED};
use crate::fault::Stop;
use crate::program::Builder;
use crate::program::notes::Notes;
use crate::program::steps::{Access, Action, Device, DeviceOperand, Slots};
use crate::random::Seed;

const UNKNOWN: Stop = Stop::Unsupported("an instruction that the grammar lacks");

struct Nature {
    is_effect: bool,
    is_collective: bool,
    /// Whether it may write through its pointers.
    writes: bool,
    /// Whether its pointers to constant memory are strings.
    takes_text: bool,
}

impl Builder<'_> {
    pub(super) fn device(&mut self, inst: Inst<'_>) -> Done {
        let module = self.module;
        let set = inst.get(Operand::Set).map(|set| module.import_set(set));
        let is_printf = set == Some(ExtSet::DebugPrintf)
            || set == Some(ExtSet::OpenCl) && inst.instruction() == OpenCl::printf.0;
        let declared = |effect: u32| module.declared(self.current).is_some_and(|it| it.effects & effect != 0);
        let is_effect = is_printf
            || declared(flag::WRITES)
            || self.program.types[self.type_of(self.current)].cells == 0
            || set == Some(ExtSet::AmdGcnShader) && inst.ext_operands().is_empty()
            || matches!(inst.op.class(), OpClass::Pipe | OpClass::DeviceSideEnqueue)
            || matches!(
                inst.op,
                Op::RayQueryProceedKHR | Op::ReportIntersectionKHR | Op::ReadClockKHR | Op::FunctionCall
            );
        let is_cooperative = inst.op.name().is_some_and(|name| name.starts_with("CooperativeMatrix"));
        let is_collective = is_cooperative
            || declared(flag::CONVERGENT)
            || matches!(inst.op.class(), OpClass::Group | OpClass::NonUniform)
            || set == Some(ExtSet::AmdShaderBallot);
        self.program.traits.has_cooperative_matrices |= is_cooperative;
        self.program.traits.has_group_operations |= is_collective;

        let mut operands = inst.args.to_vec();
        operands.extend(self.implied_operand(inst));
        let only_reads = is_printf || matches!(inst.op, Op::ReportIntersectionKHR | Op::EmitMeshTasksEXT);
        let kind = inst.literals.iter().copied().fold(Seed(inst.op.0.into()), Seed::with);
        self.finish_device(
            kind,
            &operands,
            Nature { is_effect, is_collective, writes: is_effect && !only_reads, takes_text: is_printf },
        )
    }

    /// An extended instruction of a set that the grammar lacks may do anything with what it is given.
    pub(super) fn undeclared(&mut self, inst: Inst<'_>) -> Done {
        let &[first, _, _, _, number, ..] = inst.literals else { return Err(UNKNOWN) };
        if Op(first as u16) != Op::ExtInst {
            return Err(UNKNOWN);
        }
        self.finish_device(
            Seed(number.into()),
            inst.args,
            Nature { is_effect: true, is_collective: false, writes: true, takes_text: false },
        )
    }

    /// A variable that the instruction uses without naming it.
    fn implied_operand(&self, inst: Inst<'_>) -> Option<Id> {
        let (class, location) = match inst.op {
            Op::ReportIntersectionKHR => (StorageClass::HitAttributeKHR, None),
            Op::TraceNV | Op::TraceMotionNV => (StorageClass::RayPayloadKHR, self.integer(inst.payload_id())),
            Op::ExecuteCallableNV => (StorageClass::CallableDataKHR, self.integer(inst.callable_data_id())),
            _ => return None,
        };
        self.ray_variables.iter().copied().find(|&variable| {
            let own = self.module.number(variable, Decoration::Location).map(u64::from);
            self.module.inst(variable).storage_class() == class
                && location.is_none_or(|wanted| own == Some(wanted))
        })
    }

    fn finish_device(&mut self, mut kind: Seed, ids: &[Id], nature: Nature) -> Done {
        let Nature { is_effect, is_collective, writes, takes_text } = nature;
        let (module, mut operands, mut args) = (self.module, Vec::new(), Slots::new());
        for &id in ids {
            let operand = match (module.op(id), module.storage_class(module.ty(id))) {
                (Op::String | Op::ExtInstImport, _) => {
                    kind = kind.with_text(&decode_text(module.literals(id)).ok_or(MISTYPED)?);
                    continue;
                }
                (Op::Function, _) => {
                    kind = module.linkage(id).map_or(kind, |(name, _)| kind.with_text(&name));
                    continue;
                }
                _ if module.ty(id).is_none() => continue,
                (_, Some(StorageClass::UniformConstant)) if takes_text => DeviceOperand::Text,
                (_, Some(class)) => {
                    let is_data = !matches!(
                        class,
                        StorageClass::Input
                            | StorageClass::UniformConstant
                            | StorageClass::Uniform
                            | StorageClass::PushConstant
                    );
                    let access = self.access(id, None).unwrap_or_else(|_| Access::of([].into()));
                    DeviceOperand::Pointer {
                        access: Access { is_volatile: false, ..access },
                        is_written: writes && is_data,
                    }
                }
                _ => DeviceOperand::Value(self.fields_of(id)?),
            };
            operands.push(operand);
            args.push(self.slot(id)?);
        }
        let result = self.fields_of(self.current)?;
        self.finish_with(
            Action::Device(Box::new(Device {
                kind,
                operands: operands.into(),
                result,
                is_effect,
                is_collective,
                is_commutative: module.declared(self.current).is_some_and(|it| it.is_commutative),
            })),
            &args,
        )
    }
}
