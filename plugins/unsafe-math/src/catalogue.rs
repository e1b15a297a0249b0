//! Every rule of every pass, for the options that name them and for the manual's table.

use std::fmt::Write;

use spvforge_plugin_api::permissions::Permissions;
use spvforge_plugin_api::rules::Rule;

use crate::{early_out, hoist_fmul, lower_fma, peephole};

/// What [`Rule::tags`] mean here.
pub mod tag {
    /// The reorder switch turns it off.
    pub const REORDERS: u32 = 1 << 0;
    pub const OFF_BY_DEFAULT: u32 = 1 << 1;
    pub const NOT_IN_VERTEX: u32 = 1 << 2;
    pub const NOT_IN_EVALUATION: u32 = 1 << 3;
    pub const NOT_IN_FRAGMENT: u32 = 1 << 4;
    pub const NOT_IN_COMPUTE: u32 = 1 << 5;
    pub const ONLY_IN_FRAGMENT_OR_COMPUTE: u32 = 1 << 6;
}

/// How many forms of a rule the table spells out.
const SHOWN_FORMS: usize = 2;

/// Describes a rule that looks at more than a pattern can hold.
#[derive(Clone, Copy)]
pub struct Search {
    pub name: &'static str,
    pub identity: &'static str,
    pub help: &'static str,
    pub needs: Permissions,
    pub tags: u32,
}

/// The rules of one pass.
pub struct Chapter {
    pub pass: &'static str,
    pub patterns: &'static [&'static [Rule]],
    pub searches: &'static [&'static Search],
}

pub const CHAPTERS: [&Chapter; 4] =
    [&lower_fma::CHAPTER, &peephole::CHAPTER, &hoist_fmul::CHAPTER, &early_out::CHAPTER];

impl Chapter {
    /// Each form of each rule that is a pattern.
    pub fn forms(&self) -> impl Iterator<Item = &'static Rule> + use<> {
        self.patterns.iter().copied().flatten()
    }

    pub fn names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.forms().map(|form| form.name).collect();
        names.dedup();
        names.extend(self.searches.iter().map(|search| search.name));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// What `enable` and `disable` may list.
    pub(crate) fn choices(&self) -> impl Iterator<Item = &'static str> + use<> {
        ["all"].into_iter().chain(self.names())
    }

    fn row(&self, name: &str) -> String {
        let searches = self.searches.iter().filter(|search| search.name == name);
        let forms: Vec<_> = searches
            .map(|search| (search.identity.to_owned(), search.help, search.needs, search.tags))
            .chain(
                self.forms()
                    .filter(|form| form.name == name)
                    .map(|form| (form.to_string(), form.help, form.needs, form.tags)),
            )
            .collect();
        let mut identities = distinct(forms.iter().map(|form| format!("`{}`", form.0)));
        if identities.len() > SHOWN_FORMS {
            let rest = identities.split_off(SHOWN_FORMS).len();
            identities.push(format!("and {rest} more"));
        }
        let needs = distinct(forms.iter().map(|form| form.2.to_string().replace(',', " ")));
        let help = distinct(forms.iter().map(|form| form.1.to_owned()).chain(remarks_on(forms[0].3)));
        format!("| `{name}` | {} | {} | {} |", identities.join("<br>"), needs.join("; "), help.join(" "))
    }
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    texts.fold(Vec::new(), |mut seen, text| {
        if !text.is_empty() && !seen.contains(&text) {
            seen.push(text);
        }
        seen
    })
}

fn remarks_on(tags: u32) -> impl Iterator<Item = String> {
    let remarks = [
        (tag::NOT_IN_VERTEX, "Not in vertex shaders."),
        (tag::NOT_IN_EVALUATION, "Not in evaluation shaders."),
        (tag::NOT_IN_FRAGMENT, "Not in fragment shaders."),
        (tag::NOT_IN_COMPUTE, "Not in compute shaders."),
        (tag::REORDERS, "Reorders."),
        (tag::OFF_BY_DEFAULT, "**Off by default.**"),
    ];
    remarks.into_iter().filter(move |(tag, _)| tags & tag != 0).map(|(_, remark)| remark.to_owned())
}

/// A Markdown table for each pass.
pub fn tables() -> String {
    let mut text = String::new();
    for chapter in CHAPTERS {
        let rows: Vec<_> = chapter.names().into_iter().map(|name| chapter.row(name)).collect();
        let heading = "| Rule | Rewrite | Needs | Notes |\n|---|---|---|---|";
        _ = writeln!(text, "\n## `{}`\n\n{heading}\n{}", chapter.pass, rows.join("\n"));
    }
    text
}
