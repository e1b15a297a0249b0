//! Holds spvforge's interpreter against what a driver gave.

use std::path::Path;

use anyhow::Result;
use spvforge_interpret::{Binding, Contents, Dispatch, Unmet};

use super::{Api, Kind, Launch, Memory, Outcome, ShaderResource};

/// What came of running the interpreter beside a driver.
#[derive(Debug, PartialEq)]
pub enum Agreement {
    /// On so many words that the module wrote.
    Agrees(usize),
    Differs(String),
    /// The interpreter's images are its own, or it finds the behaviour undefined on this data.
    Unknown(String),
}

impl Launch {
    /// `None` if there is anything but buffers and values.
    fn contents(&self, memory: &Memory) -> Option<Vec<Contents>> {
        let mut contents = Vec::new();
        for (number, (resource, words)) in self.resources.iter().zip(memory).enumerate() {
            let element =
                self.resources[..number].iter().filter(|other| other.slot == resource.slot).count() as u32;
            let binding = match (resource.kind, resource.slot) {
                (Kind::Shader(ShaderResource::Addressed), Some(slot)) => {
                    Binding::Addressed { offset: slot.binding }
                }
                (Kind::Shader(_) | Kind::Image { .. } | Kind::Sampler, _) => return None,
                (Kind::Local { .. }, _) => continue,
                (_, Some(slot)) => Binding::Descriptor { set: slot.set, binding: slot.binding, element },
                (_, None) => Binding::PushConstants,
            };
            contents.push(Contents { binding, words: words.clone() });
        }
        Some(contents)
    }
}

impl Outcome<'_> {
    /// Each float operation may be as far off as a device's, but all else must be equal wherever it is defined.
    pub fn beside_interpreter(&self, module: &Path) -> Result<Agreement> {
        match self.exactly_beside_interpreter(module)? {
            Agreement::Differs(_) => self.agreement(module, true),
            exact => Ok(exact),
        }
    }

    pub fn exactly_beside_interpreter(&self, module: &Path) -> Result<Agreement> {
        self.agreement(module, false)
    }

    fn agreement(&self, module: &Path, is_inexact: bool) -> Result<Agreement> {
        let launch = self.launch;
        let mut module = spvforge_ir::read(&spvforge_ir::words_from_bytes(&std::fs::read(module)?)?)?;
        spvforge_ir::verify(&mut module)?;
        let (mut written, mut reason) = (0, "it wrote nothing that is defined".to_owned());
        for (round, (before, after)) in launch.rounds.iter().zip(&self.rounds).enumerate() {
            let Some((inputs, mut expected)) = launch.contents(before).zip(launch.contents(after)) else {
                return Ok(Agreement::Unknown("it has images".into()));
            };
            // They cannot change, and hold the interpreter's own addresses.
            expected.retain(|contents| contents.binding != Binding::PushConstants);
            let mut dispatch = Dispatch::default();
            (dispatch.inputs, dispatch.are_whole, dispatch.groups) = (inputs, true, launch.groups);
            if let Api::OpenCl { group_size: [size, ..] } = launch.api {
                dispatch.kernel_size = size as u32;
            }
            match dispatch.check(&mut module, Some(&launch.entry_point), &expected, 0, is_inexact) {
                Ok(checked) => written += checked.written,
                Err(Unmet::Differs(how)) => {
                    return Ok(Agreement::Differs(format!("in round {round}, by the driver, {how}")));
                }
                Err(Unmet::Unknown(why)) => reason = why,
            }
        }
        Ok(if written > 0 { Agreement::Agrees(written) } else { Agreement::Unknown(reason) })
    }
}
