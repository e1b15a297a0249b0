//! `--print-before`, `--print-after` and `--print-changed`.

use spvforge::PassRun;
use spvforge::ir::Module;

use super::{Wanted, listing};
use crate::cli::logger;

pub const ALL: &str = "all";

pub fn is_named(pass: &str, name: &str) -> bool {
    name == ALL || name == pass || without_plugin(pass) == name
}

pub fn without_plugin(pass: &str) -> &str {
    pass.split_once('/').map_or(pass, |(_, alone)| alone)
}

pub struct Dumps<'a> {
    wanted: &'a Wanted,
    file: &'a str,
    /// The module as it is, if it has been printed since it last changed.
    current: Option<String>,
}

impl<'a> Dumps<'a> {
    pub fn new(wanted: &'a Wanted, file: &'a str) -> Self {
        Self { wanted, file, current: None }
    }

    pub fn forget(&mut self) {
        self.current = None;
    }

    pub fn before(&mut self, run: PassRun<'_>, module: &mut Module) {
        if self.wanted.before.iter().any(|name| is_named(run.pass, name)) {
            self.print("before", run, module);
        } else if self.wanted.changes {
            self.text(module);
        }
    }

    pub fn after(&mut self, run: PassRun<'_>, changed: bool, module: &mut Module) {
        if let Some(old) = self.current.take_if(|_| changed).filter(|_| self.wanted.changes) {
            let [before, after] = ["before", "after"].map(|when| self.title(when, run));
            let hunks = listing::difference(&old, self.text(module));
            if !hunks.is_empty() {
                logger::emit(&format!("--- {before}\n+++ {after}\n{hunks}"));
            }
        }
        if self.wanted.after.iter().any(|name| is_named(run.pass, name)) {
            self.print("after", run, module);
        }
    }

    fn print(&mut self, when: &str, run: PassRun<'_>, module: &mut Module) {
        logger::emit(&format!("; {}\n", self.title(when, run)));
        logger::emit(self.text(module));
    }

    fn title(&self, when: &str, run: PassRun<'_>) -> String {
        format!("{} {when} step {}, {}", self.file, run.step, run.pass)
    }

    fn text(&mut self, module: &mut Module) -> &str {
        self.current.get_or_insert_with(|| listing::of(module).0)
    }
}
