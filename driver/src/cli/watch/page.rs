//! `--html-report`: one page that needs no other file. Its script shows a module's texts only as text.

use serde_json::{Value as Json, json};
use spvforge::ir::Module;
use spvforge::{PassOutcome, PassRun, Remark};

use super::listing;
use super::report::remark_json;
use super::sources::Sources;

/// Of diffs and listings, which the modules of a batch share.
const TEXT_BYTES: usize = 48 << 20;
const MOST_FOR_ONE_MODULE: usize = 24 << 20;
/// Its diffs take a share of what is left, so that the first steps do not use it all.
const DIFFS_IN_BUDGET: usize = 12;
const MOST_REMARKS: usize = 5000;

pub fn budget(modules: usize) -> usize {
    (TEXT_BYTES / modules.max(1)).min(MOST_FOR_ONE_MODULE)
}

/// Of the elements that [`Recording::element`] has made.
pub fn page(elements: &str) -> String {
    let frame = include_str!("page/frame.html");
    let frame = frame.replacen("/* STYLE */", include_str!("page/style.css"), 1);
    frame.replacen("/* SCRIPT */", include_str!("page/script.js"), 1).replacen(
        "<!-- MODULES -->",
        elements,
        1,
    )
}

#[derive(Default)]
pub struct Recording {
    budget: usize,
    /// The module as it is, and its size.
    current: (String, usize),
    bytes_before: Option<usize>,
    sources: Sources,
    steps: Vec<Json>,
    seconds: f64,
    remarks: Vec<Remark>,
}

impl Recording {
    pub fn new(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn start(&mut self, module: &mut Module) {
        self.replace(module);
        (self.bytes_before, self.sources) = (Some(self.current.1), Sources::of(module));
    }

    pub fn replace(&mut self, module: &mut Module) {
        self.current = listing::of(module);
    }

    pub fn add_step(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut Module) {
        let (mut diff, before) = (String::new(), self.current.1);
        if outcome.changed {
            let (old, _) = std::mem::replace(&mut self.current, listing::of(module));
            diff = listing::difference(&old, &self.current.0);
        }
        let (shown, left_out) = cut(&diff, self.budget / DIFFS_IN_BUDGET);
        self.budget -= shown.len();
        self.seconds += outcome.time.as_secs_f64();
        self.steps.push(json!({
            "step": run.step, "pass": run.pass, "seconds": outcome.time.as_secs_f64(), "changed": outcome.changed,
            "before": before, "after": self.current.1, "diff": shown, "leftOut": left_out,
        }));
    }

    pub fn add_remark(&mut self, remark: &Remark) {
        self.remarks.push(remark.clone());
    }

    /// What the table needs is parsed at once, and the rest only when the module is shown.
    pub fn element(&self, file: &str, error: Option<&str>) -> String {
        let with_source = |remark: &Remark| {
            let mut described = remark_json(remark);
            described["lines"] =
                json!(remark.source.as_ref().map(|(file, line)| self.sources.around(file, *line)));
            described
        };
        let after = error.is_none().then_some(self.current.1);
        let summary = json!({
            "file": file, "error": error, "before": self.bytes_before, "after": after, "seconds": self.seconds,
            "remarks": self.remarks.len(),
        });
        let (listing, left_out) = cut(&self.current.0, self.budget);
        let remarks = Json::from_iter(self.remarks.iter().take(MOST_REMARKS).map(with_source));
        let details =
            json!({ "steps": self.steps, "remarks": remarks, "listing": listing, "leftOut": left_out });
        // With no `<` in it, nothing can end the element early.
        let element = |(class, data): (&str, Json)| {
            format!(
                "<script type=\"application/json\" class=\"{class}\">{}</script>\n",
                data.to_string().replace('<', "\\u003c")
            )
        };
        [("summary", summary), ("details", details)].map(element).concat()
    }
}

/// The whole lines that fit, and how many do not.
fn cut(text: &str, bytes: usize) -> (&str, usize) {
    let end = match text.as_bytes().get(..bytes) {
        Some(start) => start.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1),
        None => text.len(),
    };
    (&text[..end], text[end..].lines().count())
}
