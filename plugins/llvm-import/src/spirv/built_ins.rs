//! The variables through which a work-item learns where it is.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{BuiltIn, Capability, Decoration, LinkageType, Op, StorageClass};

use super::{Ty, VERSION_1_3, Val, Writer};

/// Drivers that read SPIR-V into LLVM expect an import whose name begins so, and SYCL front ends declare one.
pub const BUILT_IN_PREFIX: &str = "__spirv_BuiltIn";

impl Writer {
    /// It has the type that OpenCL gives it. Only a vendor's has the `stated` one.
    pub fn built_in(&self, built_in: BuiltIn, stated: Ty) -> Result<Val> {
        if let Some(&(_, known)) = self.built_ins.borrow().iter().find(|(other, _)| *other == built_in) {
            return Ok(known);
        }
        let variable =
            self.global_variable(StorageClass::Input, self.enable_built_in(built_in, stated)?, None);
        self.decorate(variable.id, Decoration::BuiltIn, &[built_in.0]);
        self.decorate(variable.id, Decoration::Constant, &[]);
        self.link(variable.id, &format!("{BUILT_IN_PREFIX}{built_in}"), LinkageType::Import);
        self.built_ins.borrow_mut().push((built_in, variable));
        Ok(variable)
    }

    pub fn load_built_in(&self, built_in: BuiltIn, stated: Ty) -> Result<Val> {
        let variable = self.built_in(built_in, stated)?;
        Ok(self.op(Op::Load, variable.pointer_parts()?.1, &[variable]))
    }

    /// Declares what it needs, and returns its type.
    fn enable_built_in(&self, built_in: BuiltIn, stated: Ty) -> Result<Ty> {
        use BuiltIn as B;
        Ok(match built_in {
            B::GlobalInvocationId | B::LocalInvocationId | B::WorkgroupId | B::GlobalOffset => {
                self.size_type().with_lanes(3)
            }
            B::GlobalSize | B::WorkgroupSize | B::EnqueuedWorkgroupSize | B::NumWorkgroups => {
                self.size_type().with_lanes(3)
            }
            B::GlobalLinearId | B::LocalInvocationIndex => self.size_type(),
            B::WorkDim | B::SubgroupSize | B::SubgroupMaxSize | B::NumSubgroups => Ty::INT,
            B::NumEnqueuedSubgroups | B::SubgroupId | B::SubgroupLocalInvocationId => Ty::INT,
            B::SubgroupEqMask
            | B::SubgroupGeMask
            | B::SubgroupGtMask
            | B::SubgroupLeMask
            | B::SubgroupLtMask => {
                ensure!(
                    self.target.takes(VERSION_1_3),
                    "{built_in} needs a `--target-env` that takes SPIR-V 1.3"
                );
                self.raise_version(VERSION_1_3);
                self.require(Capability::GroupNonUniformBallot);
                Ty::INT.with_lanes(4)
            }
            _ if stated.number().is_some()
                && BuiltIn::KIND.enumerant(built_in.0).is_some_and(|one| one.min_version().is_none()) =>
            {
                self.enable_value(BuiltIn::KIND, built_in.0).map(|_| stated)?
            }
            _ => bail!("a kernel has no built-in {built_in}"),
        })
    }
}
