//! Watches one module go through the pipeline, for the flags that show what happened.

mod counts;
mod dumps;
mod report;

use std::path::{Path, PathBuf};

use spvforge::interpret::Comparison;
use spvforge::ir::{Module, analysis};
use spvforge::{Observer, PassOutcome, PassRun, Pipeline, Remark};

use counts::Counts;
use dumps::Dumps;
use report::Report;

#[derive(Default)]
pub struct Wanted {
    /// Passes, each as `plugin/pass`, as its name alone, or `all`.
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub changes: bool,
    pub analyses: Vec<String>,
    pub times: bool,
    pub stats: bool,
    pub executed: bool,
    pub remarks: bool,
    pub interface: bool,
    /// If one report is JSON, all are.
    pub as_json: bool,
}

impl Wanted {
    /// A misspelt pass would otherwise print nothing, and look like one that never ran.
    pub fn check(&self, pipeline: &Pipeline) -> Result<(), String> {
        for name in self.before.iter().chain(&self.after).filter(|&name| name != dumps::ALL) {
            if !pipeline.passes().any(|pass| dumps::is_named(pass, name)) {
                let distance = |pass: &&str| {
                    strsim::osa_distance(dumps::without_plugin(pass), dumps::without_plugin(name))
                };
                let nearest = pipeline.passes().min_by_key(distance);
                let hint = nearest.map(|pass| format!("; the nearest is `{pass}`")).unwrap_or_default();
                return Err(format!(
                    "there is nothing to print around `{name}`, because no step runs it{hint}"
                ));
            }
        }
        Ok(())
    }
}

pub struct Watcher<'a> {
    wanted: &'a Wanted,
    dumps: Dumps<'a>,
    report: Report<'a>,
    /// Of the last pass that ran.
    pub last_run: (u64, String),
    pub analyses: String,
    pub files_used: Vec<PathBuf>,
}

impl<'a> Watcher<'a> {
    pub fn new(wanted: &'a Wanted, file: &'a str) -> Self {
        let (dumps, report) = (Dumps::new(wanted, file), Report::new(wanted, file));
        Self {
            wanted,
            dumps,
            report,
            last_run: Default::default(),
            analyses: String::new(),
            files_used: Vec::new(),
        }
    }

    /// Whole lines, or nothing.
    pub fn report(&self) -> String {
        self.report.render()
    }
}

impl Observer for Watcher<'_> {
    fn wants_remarks(&self) -> bool {
        self.wanted.remarks
    }

    fn wants_times(&self) -> bool {
        self.wanted.times
    }

    fn wants_comparison(&self) -> bool {
        self.wanted.executed
    }

    fn compared(&mut self, comparison: &Comparison) {
        self.report.executed =
            (self.wanted.executed && comparison.trials > 0).then_some(comparison.instructions);
    }

    fn started(&mut self, module: &mut Module) {
        self.report.before = self.wanted.stats.then(|| Counts::of(module));
    }

    fn before_pass(&mut self, run: PassRun<'_>, module: &mut Module) {
        self.dumps.before(run, module);
    }

    fn after_pass(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {
        self.dumps.after(run, outcome.changed, module);
        self.report.add_run(run.pass, outcome);
        self.last_run.0 = run.step;
        run.pass.clone_into(&mut self.last_run.1);
    }

    fn replaced(&mut self, _: &mut Module) {
        self.dumps.forget();
    }

    fn remark(&mut self, remark: Remark) {
        if self.wanted.remarks || self.wanted.as_json || log::log_enabled!(log::Level::Warn) {
            self.report.remarks.push(remark);
        }
    }

    fn file_used(&mut self, path: &Path) {
        self.files_used.push(path.to_owned());
    }

    fn finished(&mut self, module: &mut Module) {
        self.report.interface = self.wanted.interface.then(|| spvforge::describe_interface(module));
        self.report.after = self.wanted.stats.then(|| Counts::of(module));
        self.analyses.extend(self.wanted.analyses.iter().filter_map(|name| analysis::print(module, name)));
    }
}
