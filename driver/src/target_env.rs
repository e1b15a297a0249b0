//! The environments that a module can be meant for, under spirv-opt's names.

use std::fmt;
use std::str::FromStr;

use spvforge_ir::Module;
use spvforge_ir::grammar::Capability;
use spvforge_validate::Api;

use crate::{ConfigError, ModuleError, suggest};

/// A client API and version, such as `vulkan1.2`. Get one with [`str::parse`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetEnv {
    name: &'static str,
    /// The newest SPIR-V that it takes is 1.`minor`.
    minor: u32,
    api: Api,
}

const fn env(name: &'static str, minor: u32, api: Api) -> TargetEnv {
    TargetEnv { name, minor, api }
}

const fn vulkan(minor: u32) -> Api {
    Api::Vulkan { minor, takes_libraries: false }
}

const ALL: [TargetEnv; 26] = [
    env("vulkan1.0", 0, vulkan(0)),
    env("vulkan1.1", 3, vulkan(1)),
    // spirv-val takes libraries under this name alone, and front ends' tests use it so.
    env("vulkan1.1spv1.4", 4, Api::Vulkan { minor: 1, takes_libraries: true }),
    env("vulkan1.2", 5, vulkan(2)),
    env("vulkan1.3", 6, vulkan(3)),
    env("vulkan1.4", 6, vulkan(4)),
    env("spv1.0", 0, Api::Universal),
    env("spv1.1", 1, Api::Universal),
    env("spv1.2", 2, Api::Universal),
    env("spv1.3", 3, Api::Universal),
    env("spv1.4", 4, Api::Universal),
    env("spv1.5", 5, Api::Universal),
    env("spv1.6", 6, Api::Universal),
    env("opencl1.2", 0, Api::OpenCl { version: 12, is_embedded: false }),
    env("opencl1.2embedded", 0, Api::OpenCl { version: 12, is_embedded: true }),
    env("opencl2.0", 0, Api::OpenCl { version: 20, is_embedded: false }),
    env("opencl2.0embedded", 0, Api::OpenCl { version: 20, is_embedded: true }),
    env("opencl2.1", 0, Api::OpenCl { version: 21, is_embedded: false }),
    env("opencl2.1embedded", 0, Api::OpenCl { version: 21, is_embedded: true }),
    env("opencl2.2", 2, Api::OpenCl { version: 22, is_embedded: false }),
    env("opencl2.2embedded", 2, Api::OpenCl { version: 22, is_embedded: true }),
    env("opengl4.0", 0, Api::OpenGl),
    env("opengl4.1", 0, Api::OpenGl),
    env("opengl4.2", 0, Api::OpenGl),
    env("opengl4.3", 0, Api::OpenGl),
    env("opengl4.5", 0, Api::OpenGl),
];

impl TargetEnv {
    /// The newest SPIR-V version that it takes, as in a module's header: `0x0001_0300` for 1.3.
    pub fn spirv_version(self) -> u32 {
        0x0001_0000 | self.minor << 8
    }

    pub(crate) fn api(self) -> Api {
        self.api
    }

    /// What holds even if validation is skipped, since it caps the output.
    pub(crate) fn check(self, module: &mut Module) -> Result<(), ModuleError> {
        let minor = module.version() >> 8 & 0xFF;
        let cause = match self.api {
            _ if minor > self.minor => {
                format!("the module is SPIR-V 1.{minor}, and {self} takes at most SPIR-V 1.{}", self.minor)
            }
            Api::Vulkan { .. } | Api::OpenGl if module.has_capability(Capability::Kernel) => {
                format!("the module has the Kernel capability, and {self} takes only shaders")
            }
            Api::OpenCl { .. } if module.has_capability(Capability::Shader) => {
                format!("the module has the Shader capability, and {self} takes only kernels")
            }
            _ => match self.lacks().iter().find(|&&capability| module.has_capability(capability)) {
                Some(capability) => format!("the module has the {capability} capability, which {self} lacks"),
                None => return Ok(()),
            },
        };
        Err(ModuleError::new(None, cause))
    }

    /// What no extension or feature of the API offers. Anything else depends on the device.
    fn lacks(self) -> &'static [Capability] {
        use Capability as C;
        match self.api {
            Api::OpenCl { version: 12, .. } => &[C::GenericPointer, C::DeviceEnqueue, C::Pipes, C::Groups],
            Api::Vulkan { takes_libraries: true, .. } => &[C::Addresses],
            Api::Vulkan { .. } => &[C::Addresses, C::Linkage],
            _ => &[],
        }
    }
}

impl FromStr for TargetEnv {
    type Err = ConfigError;

    fn from_str(name: &str) -> Result<Self, ConfigError> {
        ALL.into_iter().find(|env| env.name == name).ok_or_else(|| {
            let hint = suggest::hint(name, ALL.map(|env| env.name));
            ConfigError::new(format!("unknown target environment `{name}`; {hint}"))
        })
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
