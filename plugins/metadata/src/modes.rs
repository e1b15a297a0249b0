//! A kernel's execution modes, of which none may contradict another.

use spvforge_plugin_api::prelude::*;

use crate::requirements::{self, Support};

#[derive(Default)]
pub struct Modes(Vec<(ExecutionMode, Vec<u32>)>);

/// What the mode decides. Those for floats decide it for one width, and several modes share a question.
fn question(mode: ExecutionMode, literals: &[u32]) -> (ExecutionMode, Option<u32>) {
    use ExecutionMode as M;
    let asked = match mode {
        M::DenormPreserve | M::DenormFlushToZero => M::DenormPreserve,
        M::RoundingModeRTE | M::RoundingModeRTZ | M::RoundingModeRTPINTEL | M::RoundingModeRTNINTEL => {
            M::RoundingModeRTE
        }
        M::FloatingPointModeIEEEINTEL | M::FloatingPointModeALTINTEL => M::FloatingPointModeIEEEINTEL,
        M::SignedZeroInfNanPreserve => mode,
        _ => return (mode, None),
    };
    (asked, literals.first().copied())
}

pub fn is_about_floats(mode: ExecutionMode) -> bool {
    question(mode, &[0]).1.is_some()
}

/// Whether a kernel may compute something else without it.
pub fn changes_results(mode: ExecutionMode) -> bool {
    use ExecutionMode as M;
    is_about_floats(mode)
        && !matches!(mode, M::RoundingModeRTE | M::FloatingPointModeIEEEINTEL | M::DenormFlushToZero)
}

impl Modes {
    pub fn has(&self, mode: ExecutionMode) -> bool {
        self.0.iter().any(|(other, _)| *other == mode)
    }

    /// For floats of that width.
    pub fn has_for(&self, mode: ExecutionMode, width: u32) -> bool {
        self.0.iter().any(|(other, operands)| *other == mode && *operands == [width])
    }

    pub fn remove_for(&mut self, mode: ExecutionMode, width: u32) {
        self.0.retain(|(other, operands)| *other != mode || *operands != [width]);
    }

    /// Whether code that asks for `mode` on floats of that width gets what it needs under these.
    pub fn serves(&self, mode: ExecutionMode, width: u32) -> bool {
        match self.0.iter().find(|(other, operands)| question(*other, operands) == question(mode, &[width])) {
            Some(&(answer, _)) => answer == mode || mode == ExecutionMode::DenormFlushToZero,
            None => !changes_results(mode),
        }
    }

    pub fn add(&mut self, mode: ExecutionMode, literals: &[u32]) -> Result<()> {
        if let Some(operands) = ExecutionMode::KIND.enumerant(mode.0).map(|known| known.parameters()) {
            if operands.iter().any(|operand| operand.kind.is_id()) {
                return Err(Error::new(format!(
                    "the execution mode {mode} takes ids, which metadata cannot give"
                )));
            }
            if operands.len() != literals.len() {
                let count = operands.len();
                return Err(Error::new(format!(
                    "the execution mode {mode} takes {count} operands, and has {literals:?}"
                )));
            }
        }
        match self.0.iter().find(|(other, operands)| question(*other, operands) == question(mode, literals)) {
            None => self.0.push((mode, literals.to_vec())),
            Some((other, operands)) if *other == mode && operands == literals => {}
            Some((other, operands)) => {
                return Err(Error::new(format!(
                    "it asks for both {other} {operands:?} and {mode} {literals:?}"
                )));
            }
        }
        Ok(())
    }

    /// Takes out each use of the mode, and returns their operands.
    pub fn take(&mut self, mode: ExecutionMode) -> Vec<Vec<u32>> {
        self.0.extract_if(.., |(other, _)| *other == mode).map(|(_, operands)| operands).collect()
    }

    /// One that the target cannot have is left out, unless that would change results.
    pub fn write(&self, module: &mut Module, function: Id) -> Result<()> {
        for (mode, operands) in &self.0 {
            match requirements::enable(module, *mode)? {
                Support::Enabled => {
                    let (at, literals) =
                        (At::EndOf(section::EXECUTION_MODES), [&[mode.0], &operands[..]].concat());
                    module.insert(at, Id::NONE, Op::ExecutionMode, Id::NONE, &[function], &literals);
                }
                Support::Needs(remedy) if changes_results(*mode) => {
                    return Err(Error::new(format!("the execution mode {mode} needs {remedy}")));
                }
                Support::Needs(_) => {}
            }
        }
        Ok(())
    }
}
