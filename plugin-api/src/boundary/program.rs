//! The stages that are linked with the module.

use spvforge_abi::ProgramTable;

use super::Module;

/// The stages of `--link`, as they were before the present step. Each step runs on every stage before the next runs
/// on any, so two stages can come to one plan from this, and each carry out its half.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Program<'a> {
    /// In the order in which they run. There is none unless the module is being linked.
    pub stages: &'a [Module],
    /// Which of them the module is. That one has the module's handles.
    pub position: usize,
}

impl<'a> Program<'a> {
    /// The stage that feeds the module, and then the module's own.
    pub fn with_previous(self) -> Option<&'a [Module; 2]> {
        self.stages.get(self.position.checked_sub(1)?..)?.first_chunk()
    }

    /// The module's own stage, and then the one that it feeds.
    pub fn with_next(self) -> Option<&'a [Module; 2]> {
        self.stages.get(self.position..)?.first_chunk()
    }
}

impl Module {
    /// Lends the module to `work` again, with the stages that it is linked with.
    pub fn with_program<T>(&mut self, work: impl FnOnce(&mut Self, Program<'_>) -> T) -> T {
        let table = table!(ProgramTable);
        // SAFETY: `raw` is valid while the module exists. So are the stages, which are only lent, to be read.
        let (stages, position) = unsafe {
            let stages = (0..(table.stage_count)(self.raw))
                .filter_map(|index| Self::new((table.stage)(self.raw, index)));
            (Vec::from_iter(stages), (table.position)(self.raw) as usize)
        };
        work(self, Program { stages: &stages, position })
    }
}
