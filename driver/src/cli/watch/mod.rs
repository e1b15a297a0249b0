//! Watches one module go through the pipeline, for the flags that show what happened.

mod counts;
mod dumps;
mod listing;
pub mod page;
mod report;
mod sources;

use std::path::{Path, PathBuf};

use spvforge::interpret::Comparison;
use spvforge::ir::{Module, analysis};
use spvforge::{Observer, PassOutcome, PassRun, Pipeline, Remark};

use super::isolation;
use super::job::Context;
use counts::Counts;
use dumps::Dumps;
use page::Recording;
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
    /// Whether reports go to a file, and not among the messages.
    pub is_for_file: bool,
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
    recording: Option<Recording>,
    file: &'a str,
    /// Of the last pass that ran.
    pub last_run: (u64, String),
    pub analyses: String,
    pub files_used: Vec<PathBuf>,
}

impl<'a> Watcher<'a> {
    pub fn new(context: &Context<'a>, file: &'a str) -> Self {
        let wanted = context.wanted;
        let (dumps, report) = (Dumps::new(wanted, file), Report::new(wanted, context.origins, file));
        Self {
            wanted,
            dumps,
            report,
            recording: context.page_budget.map(Recording::new),
            file,
            last_run: Default::default(),
            analyses: String::new(),
            files_used: Vec::new(),
        }
    }

    /// Whole lines, or nothing.
    pub fn report(&self) -> String {
        self.report.render()
    }

    /// Its part of the HTML report, or nothing.
    pub fn page(&self, error: Option<&str>) -> String {
        self.recording.as_ref().map(|recording| recording.element(self.file, error)).unwrap_or_default()
    }
}

impl Observer for Watcher<'_> {
    fn wants_remarks(&self) -> bool {
        self.wanted.remarks || self.recording.is_some()
    }

    fn wants_times(&self) -> bool {
        self.wanted.times || self.recording.is_some()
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
        self.recording.iter_mut().for_each(|recording| recording.start(module));
    }

    fn before_pass(&mut self, run: PassRun<'_>, module: &mut Module) {
        self.dumps.before(run, module);
        isolation::enter_pass(run);
    }

    fn after_pass(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {
        isolation::leave_pass();
        self.dumps.after(run, outcome.changed, module);
        self.recording.iter_mut().for_each(|recording| recording.add_step(run, outcome, module));
        self.report.add_run(run.pass, outcome);
        self.last_run.0 = run.step;
        run.pass.clone_into(&mut self.last_run.1);
    }

    fn replaced(&mut self, module: &mut Module) {
        self.recording.iter_mut().for_each(|recording| recording.replace(module));
        self.dumps.forget();
    }

    fn remark(&mut self, remark: Remark) {
        self.recording.iter_mut().for_each(|recording| recording.add_remark(&remark));
        let is_heard = self.wanted.as_json || self.wanted.is_for_file || log::log_enabled!(log::Level::Warn);
        if self.wanted.remarks || is_heard && (remark.is_for_host || remark.is_warning) {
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
