//! Kernels whose rounding mode the target lacks. Where it can, the mode moves onto each operation.

use spvforge_plugin_api::prelude::*;

use crate::callees::{reached_from, with_callers};
use crate::kernels::Kernel;
use crate::requirements::{self, Support};
use crate::rounding;

const DIRECTED: [(ExecutionMode, FPRoundingMode); 3] = [
    (ExecutionMode::RoundingModeRTZ, FPRoundingMode::RTZ),
    (ExecutionMode::RoundingModeRTPINTEL, FPRoundingMode::RTP),
    (ExecutionMode::RoundingModeRTNINTEL, FPRoundingMode::RTN),
];

/// A kernel keeps its mode, and so is refused, if it reaches a function that is beyond [`rounding`] or that must round
/// in another way for another kernel.
pub fn emulate(module: &mut Module, kernels: &mut [Kernel]) {
    for (mode, direction) in DIRECTED {
        for width in [16, 32, 64] {
            let asks = |kernel: &Kernel| kernel.modes.has_for(mode, width);
            if !kernels.iter().any(asks)
                || !matches!(requirements::enable(module, mode), Ok(Support::Needs(_)))
            {
                continue;
            }
            let [reached, of_others] = [true, false]
                .map(|side| reached_from(module, kernels.iter().filter(|kernel| asks(kernel) == side)));
            let (mut operations, mut obstacles) = (Vec::new(), Vec::new());
            for function in module.children(section::FUNCTIONS).into_iter().filter(|&id| reached.contains(id))
            {
                let rounded = rounding::rounded_in(module, function, width);
                match rounded.filter(|rounded| rounded.is_empty() || !of_others.contains(function)) {
                    Some(rounded) => operations.extend(rounded),
                    None => obstacles.push(function),
                }
            }
            let refused = with_callers(module, obstacles);
            for kernel in kernels.iter_mut().filter(|kernel| !refused.contains(kernel.function)) {
                kernel.modes.remove_for(mode, width);
            }
            for id in operations {
                if !module.has_decoration(id, Decoration::FPRoundingMode) {
                    module.decorate(id, Decoration::FPRoundingMode, &[direction.0]);
                }
            }
        }
    }
}
