//! Declares the version, extensions and capabilities that Khronos' grammar gives an instruction or an enumerant.

use anyhow::{Result, bail};
use spvforge_plugin_api::grammar::{Availability, Capability, Enumerant, Op, OperandKind};

use super::Writer;

impl Writer {
    pub fn enable_op(&self, op: Op) -> Result<()> {
        self.enable(op.availability(), op.capabilities())
    }

    /// For a mask, `value` is one bit.
    pub fn enable_value(&self, kind: OperandKind, value: u32) -> Result<Enumerant> {
        let Some(known) = kind.enumerant(value) else { bail!("{value} is no {kind}") };
        self.enable(Some(known.availability()), known.capabilities()).map(|()| known)
    }

    pub fn enable_capability(&self, capability: Capability) -> Result<()> {
        self.enable(None, &[capability])
    }

    /// For what has another translation: whether the user has asked for its extension, or for its version.
    pub fn is_asked_for(&self, capability: Capability) -> bool {
        availability(capability).is_some_and(|one| {
            one.extensions().any(|name| self.target.allows(name))
                || one.first_version().is_some_and(|version| self.target.asks_for(version))
        })
    }

    /// Any one of the capabilities will do. After a failure the module is as it was.
    fn enable(&self, own: Option<Availability>, capabilities: &[Capability]) -> Result<()> {
        let declared = Capability::with_implied(self.capabilities.borrow().iter().copied());
        let is_met = capabilities.is_empty() || capabilities.iter().any(|one| declared.contains(one));
        let chosen = if is_met { None } else { Some(self.choose(capabilities)?) };
        if let Some(remedy) = own.and_then(|own| self.lack(own)) {
            bail!("it needs {remedy}");
        }
        let implied = Capability::with_implied(chosen).into_iter().filter_map(availability);
        implied.chain(own).for_each(|one| self.provide(one));
        chosen.into_iter().for_each(|capability| self.require(capability));
        Ok(())
    }

    fn choose(&self, capabilities: &[Capability]) -> Result<Capability> {
        let mut remedy = None;
        for &capability in capabilities {
            let implied = Capability::with_implied([capability]);
            if implied.contains(&Capability::Matrix) {
                continue;
            }
            match implied.into_iter().filter_map(availability).find_map(|one| self.lack(one)) {
                None => return Ok(capability),
                lacking => remedy = remedy.or(lacking),
            }
        }
        match remedy {
            Some(remedy) => bail!("it needs {remedy}"),
            None => bail!("only a shader can have it"),
        }
    }

    /// What the user would have to allow.
    fn lack(&self, wanted: Availability) -> Option<String> {
        if wanted.first_version().is_some_and(|version| self.target.takes(version))
            || wanted.extensions().any(|name| self.target.allows(name))
        {
            return None;
        }
        let by_version =
            |version: u32| format!("a `--target-env` that takes SPIR-V 1.{}", version >> 8 & 0xFF);
        let by_extension = wanted.extensions().last().map(|name| format!("`--spirv-ext +{name}`"));
        wanted.first_version().map(by_version).or(by_extension)
    }

    fn provide(&self, wanted: Availability) {
        let first = wanted.first_version();
        let is_core = first.is_some_and(|version| version <= self.version.get());
        if !is_core && !wanted.extensions().any(|name| self.try_extension(name)) {
            first.into_iter().for_each(|version| self.raise_version(version));
        }
    }
}

fn availability(capability: Capability) -> Option<Availability> {
    Capability::KIND.enumerant(capability.0).map(Enumerant::availability)
}
