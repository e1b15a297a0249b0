//! `--remarks`, `--stats` and `--time-passes`, as text or as one line of JSON.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value as Json, json};
use spvforge::{PassOutcome, Plugin, Remark};

use super::{Counts, Wanted};
use crate::cli::listing::json_of;
use crate::cli::origins::{self, Origins};

struct PassTotal {
    pass: String,
    runs: u64,
    changes: u64,
    time: Duration,
}

pub struct Report<'a> {
    wanted: &'a Wanted,
    origins: &'a Origins<'a>,
    file: &'a str,
    /// In the order in which they first ran.
    passes: Vec<PassTotal>,
    pub remarks: Vec<Remark>,
    pub before: Option<Counts>,
    pub after: Option<Counts>,
    /// Instructions, before and after.
    pub executed: Option<[u64; 2]>,
    pub interface: Option<Json>,
}

impl<'a> Report<'a> {
    pub fn new(wanted: &'a Wanted, origins: &'a Origins<'a>, file: &'a str) -> Self {
        Self {
            wanted,
            origins,
            file,
            passes: Vec::new(),
            remarks: Vec::new(),
            before: None,
            after: None,
            executed: None,
            interface: None,
        }
    }

    pub fn add_run(&mut self, pass: &str, outcome: PassOutcome) {
        if !self.wanted.times && !self.wanted.stats {
            return;
        }
        let index = self.passes.iter().position(|total| total.pass == pass).unwrap_or_else(|| {
            self.passes.push(PassTotal { pass: pass.to_owned(), runs: 0, changes: 0, time: Duration::ZERO });
            self.passes.len() - 1
        });
        let total = &mut self.passes[index];
        total.runs += 1;
        total.changes += u64::from(outcome.changed);
        total.time += outcome.time;
    }

    pub fn render(&self) -> String {
        if self.wanted.as_json {
            return format!("{}\n", self.json());
        }
        let remarks = self.remarks.iter().map(|remark| self.remark_line(remark));
        remarks
            .chain(self.size_table())
            .chain(self.pass_table())
            .chain(self.origin_lines())
            .map(|line| line + "\n")
            .collect()
    }

    fn remark_line(&self, remark: &Remark) -> String {
        let kind = if remark.is_warning {
            "warning"
        } else if remark.is_for_host {
            "note"
        } else {
            "remark"
        };
        let source = remark.source.iter().map(|(file, line)| format!("{file}:{line}"));
        let function = remark.function.iter().map(|function| format!("in function \"{function}\""));
        let fields = remark.fields.iter().map(|(key, value)| format!("{key} = {value}"));
        let details = source.chain(function).chain(fields).collect::<Vec<_>>().join(", ");
        let details = if details.is_empty() { details } else { format!(" ({details})") };
        let line =
            format!("{kind}: {}: {}: {}: {}{details}", self.file, remark.pass, remark.name, remark.message);
        // A name from the module must neither forge a line nor steer the terminal.
        line.chars()
            .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() })
            .collect()
    }

    fn size_table(&self) -> Vec<String> {
        let (Some(before), Some(after)) = (&self.before, &self.after) else { return Vec::new() };
        let row = |((name, old), (_, new)): ((&str, usize), (&str, usize))| {
            format!("  {old:>10} {new:>10}  {name}")
        };
        let heading = [format!("size of {}:", self.file), format!("  {:>10} {:>10}", "before", "after")];
        let [old, new] =
            self.executed.map_or(["-"; 2].map(String::from), |counts| counts.map(|count| count.to_string()));
        let executed = self.wanted.executed.then(|| format!("  {old:>10} {new:>10}  executed"));
        heading
            .into_iter()
            .chain(before.totals().into_iter().zip(after.totals()).map(row))
            .chain(executed)
            .collect()
    }

    fn pass_table(&self) -> Vec<String> {
        let mut passes: Vec<&PassTotal> = self.passes.iter().collect();
        let row = |time: &dyn std::fmt::Display,
                   runs: &dyn std::fmt::Display,
                   changes: &dyn std::fmt::Display,
                   pass: &str| {
            let time = if self.wanted.times { format!("{time:>10} ") } else { String::new() };
            format!("  {time}{runs:>10} {changes:>10}  {pass}")
        };
        if passes.is_empty() {
            return Vec::new();
        } else if self.wanted.times {
            passes.sort_by_key(|total| Reverse(total.time));
        }
        let sum = PassTotal {
            pass: "total".to_owned(),
            runs: passes.iter().map(|total| total.runs).sum(),
            changes: passes.iter().map(|total| total.changes).sum(),
            time: passes.iter().map(|total| total.time).sum(),
        };
        let rows = passes.into_iter().chain([&sum]).map(|total| {
            row(&format!("{:.3}", total.time.as_secs_f64() * 1e3), &total.runs, &total.changes, &total.pass)
        });
        [format!("passes on {}:", self.file), row(&"ms", &"runs", &"changed", "pass")]
            .into_iter()
            .chain(rows)
            .collect()
    }

    /// Those that ran.
    fn plugins(&self) -> impl Iterator<Item = Arc<Plugin>> {
        let names = BTreeSet::from_iter(self.passes.iter().filter_map(|total| total.pass.split('/').next()));
        names
            .into_iter()
            .filter(|&name| name != "spvforge")
            .filter_map(|name| self.origins.plugins.load(name).ok())
    }

    fn origin_lines(&self) -> Vec<String> {
        if !self.wanted.stats || self.plugins().next().is_none() {
            return Vec::new();
        }
        let plugins = self.plugins().map(|plugin| format!("  {}", origins::plugin_line(&plugin)));
        let hidings = self.origins.hidings().iter().map(|hiding| format!("  {hiding}"));
        [format!("plugins on {}:", self.file)].into_iter().chain(plugins).chain(hidings).collect()
    }

    fn json(&self) -> Json {
        let mut report =
            json!({ "file": self.file, "remarks": self.remarks.iter().map(remark_json).collect::<Json>() });
        if let Some(interface) = &self.interface {
            report["interface"] = interface.clone();
        }
        if let (Some(before), Some(after)) = (&self.before, &self.after) {
            (report["before"], report["after"]) = (counts_json(before), counts_json(after));
            report["plugins"] = self.plugins().map(|plugin| origins::plugin_json(&plugin)).collect();
            report["hidden"] = origins::hidings_json(self.origins.hidings());
            for (side, name) in ["before", "after"].into_iter().enumerate().filter(|_| self.wanted.executed) {
                report[name]["executed"] = self.executed.map(|counts| counts[side]).into();
            }
        }
        if self.wanted.times || self.wanted.stats {
            let pass = |total: &PassTotal| {
                let mut pass = json!({ "pass": total.pass, "runs": total.runs, "changed": total.changes });
                if self.wanted.times {
                    pass["seconds"] = total.time.as_secs_f64().into();
                }
                pass
            };
            report["passes"] = self.passes.iter().map(pass).collect();
        }
        report
    }
}

fn counts_json(counts: &Counts) -> Json {
    let opcodes = Json::from_iter(counts.opcodes());
    counts
        .totals()
        .into_iter()
        .map(|(name, count)| (name, count.into()))
        .chain([("opcodes", opcodes)])
        .collect()
}

pub fn remark_json(remark: &Remark) -> Json {
    let fields: Map<_, _> = remark.fields.iter().map(|(key, value)| (key.clone(), json_of(value))).collect();
    json!({
        "pass": remark.pass,
        "name": remark.name,
        "message": remark.message,
        "fields": fields,
        "function": remark.function,
        "source": remark.source.as_ref().map(|(file, line)| json!({ "file": file, "line": line })),
        "for-host": remark.is_for_host,
        "warning": remark.is_warning,
    })
}
