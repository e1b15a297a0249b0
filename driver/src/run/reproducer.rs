//! Cuts a run down to the one step that went wrong.

use std::borrow::Cow;

use super::observer::Deaf;
use super::steps::{Stop, without_panics};
use super::{Settings, blame, encode};
use crate::pipeline::{Stages, Step};
use crate::{ModuleError, Pipeline};

/// What repeats one step of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reproducer {
    /// What the step was given.
    pub input: Vec<u8>,
    /// That step alone, with the run's settings. It displays as TOML.
    pub pipeline: Pipeline,
}

/// Has a run end just before a step.
pub(super) struct Halt {
    pub before: u64,
    pub next: Option<Step>,
}

impl Pipeline {
    /// Runs the steps before the one that [`ModuleError::step`] names. Step 0, an import, needs the input as it is.
    pub fn reproducer(&self, input: &[u8], step: u64) -> Result<Reproducer, ModuleError> {
        if step == 0 {
            return Ok(Reproducer {
                input: input.to_vec(),
                pipeline: Self { steps: Vec::new(), ..self.clone() },
            });
        }
        let settings = Settings::default();
        let words = match self.decode(input) {
            Ok(_) => Cow::Borrowed(input),
            Err(_) => self.run(input, &Settings { last_step: Some(0), ..settings.clone() })?.into(),
        };
        let module = self.read(&words)?;
        without_panics(|| {
            let (suited, mut deaf) = (self.suited_to(|| Ok(module.clone()))?, Deaf);
            let mut run = suited.start(module, None, &settings, &mut deaf);
            run.halt = Some(Halt { before: step, next: None });
            let ending = run.steps(&suited.steps, Stages::ALL);
            let Some(next) = run.halt.and_then(|halt| halt.next) else {
                return Err(match ending {
                    Err(Stop::Traced(error) | Stop::Untraced(error)) => error,
                    Ok(_) => {
                        ModuleError::new(None, format!("this time the pipeline ended before step {step}"))
                    }
                });
            };
            let (mut module, mut pipeline) =
                (run.workpiece.module, Self { steps: vec![next], ..suited.clone() });
            if module.clock() != 0 {
                spvforge_ir::normalise(&mut module)
                    .map_err(|error| ModuleError::new(None, error.to_string()))?;
            }
            pipeline.validation.skip |=
                blame::validate_as_output(&module, &self.rules(false), false).is_err();
            let stable = Settings { ids: Some(spvforge_ir::Numbering::Stable), ..settings.clone() };
            Ok(Reproducer { input: encode(module, None, &stable)?, pipeline })
        })
    }
}
