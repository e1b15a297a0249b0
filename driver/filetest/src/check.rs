//! Holds a text against ordered, line-by-line expectations, in the manner of LLVM's FileCheck.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use fancy_regex::{Regex, escape};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Rule {
    /// Some line after the previous match.
    Later,
    /// The line directly after the previous match.
    Next,
    /// No line between the previous match and the following one.
    Absent,
    /// So many lines of the whole text.
    Count(usize),
}

#[derive(Debug)]
pub struct Check {
    rule: Rule,
    pieces: Vec<Piece>,
    as_written: String,
}

#[derive(Debug)]
enum Piece {
    Text(String),
    Regex(String),
    Capture { name: String, regex: String },
    Reuse(String),
}

type Variables = HashMap<String, String>;

impl Check {
    /// `key` is `check`, `next`, `not` or `count`.
    pub fn parse(key: &str, value: &str) -> Result<Self> {
        let (rule, pattern) = match key {
            "check" => (Rule::Later, value),
            "next" => (Rule::Next, value),
            "not" => (Rule::Absent, value),
            "count" => {
                let (count, pattern) = value.trim().split_once(' ').context("write `count: N TEXT`")?;
                (Rule::Count(count.parse().context("write `count: N TEXT`")?), pattern)
            }
            _ => bail!("`{key}` is not a kind of check"),
        };
        let pieces = parse_pattern(&fold_whitespace(pattern))?;
        ensure!(!pieces.is_empty(), "`{key}:` needs a text");
        Ok(Check { rule, pieces, as_written: format!("{key}: {value}") })
    }

    fn regex(&self, variables: &Variables) -> Result<Regex> {
        let mut source = String::new();
        let mut captured_here = Vec::new();
        for piece in &self.pieces {
            source += &match piece {
                Piece::Text(text) => escape(text).into_owned(),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Capture { name, regex } => {
                    captured_here.push(name);
                    format!("(?P<{name}>{regex})")
                }
                Piece::Reuse(name) => {
                    let value = match variables.get(name) {
                        _ if captured_here.contains(&name) => format!(r"\k<{name}>"),
                        Some(value) => escape(value).into_owned(),
                        None => bail!("`{}`: nothing has captured `{name}`", self.as_written),
                    };
                    // `%1` must not pass for the start of `%12`.
                    format!(r"{value}(?!(?<=\w)\w)")
                }
            };
        }
        Regex::new(&source).with_context(|| format!("`{}` is malformed", self.as_written))
    }

    /// The indices of the matching lines.
    fn matches(&self, lines: &[String], variables: &Variables) -> Result<Vec<usize>> {
        let regex = self.regex(variables)?;
        let mut found = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if regex.is_match(line)? {
                found.push(index);
            }
        }
        Ok(found)
    }

    /// The index of the first matching line, whose captures go into `variables`.
    fn find(&self, lines: &[String], variables: &mut Variables) -> Result<Option<usize>> {
        let regex = self.regex(variables)?;
        for (index, line) in lines.iter().enumerate() {
            let Some(captures) = regex.captures(line)? else { continue };
            for piece in &self.pieces {
                if let Piece::Capture { name, .. } = piece
                    && let Some(captured) = captures.name(name)
                {
                    variables.insert(name.clone(), captured.as_str().into());
                }
            }
            return Ok(Some(index));
        }
        Ok(None)
    }
}

/// Fails on the first check that `text` does not meet.
pub fn verify(checks: &[Check], text: &str) -> Result<()> {
    let lines: Vec<String> = text.lines().map(fold_whitespace).collect();
    let mut variables = Variables::new();
    let mut forbidden = Vec::new();
    let mut start = 0;
    for check in checks {
        let (rest, written) = (&lines[start..], &check.as_written);
        let offset = match check.rule {
            Rule::Later => check
                .find(rest, &mut variables)?
                .with_context(|| format!("`{written}` matches nothing from line {} on", start + 1))?,
            Rule::Next => {
                ensure!(start > 0, "`{written}` must come after a `check:`");
                let line = rest.first().with_context(|| format!("`{written}`: the text has ended"))?;
                check
                    .find(&rest[..1], &mut variables)?
                    .with_context(|| format!("`{written}` does not match line {}: {line}", start + 1))?
            }
            Rule::Absent => {
                forbidden.push(check);
                continue;
            }
            Rule::Count(wanted) => {
                let found = check.matches(&lines, &variables)?.len();
                ensure!(found == wanted, "`{written}` matches {found} lines");
                continue;
            }
        };
        verify_absent(&forbidden, &rest[..offset], start, &variables)?;
        forbidden.clear();
        start += offset + 1;
    }
    verify_absent(&forbidden, &lines[start..], start, &variables)
}

fn verify_absent(checks: &[&Check], lines: &[String], start: usize, variables: &Variables) -> Result<()> {
    for check in checks {
        if let Some(&index) = check.matches(lines, variables)?.first() {
            bail!("`{}` matches line {}: {}", check.as_written, start + index + 1, lines[index]);
        }
    }
    Ok(())
}

fn fold_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn parse_pattern(mut rest: &str) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    while !rest.is_empty() {
        let piece;
        if let Some(opened) = rest.strip_prefix("{{") {
            let regex;
            (regex, rest) = split_at_closing(opened, "}}")?;
            piece = Piece::Regex(regex.into());
        } else if let Some(opened) = rest.strip_prefix("[[") {
            let variable;
            (variable, rest) = split_at_closing(opened, "]]")?;
            piece = match variable.split_once(':') {
                Some((name, regex)) => Piece::Capture { name: name.into(), regex: regex.into() },
                None => Piece::Reuse(variable.into()),
            };
        } else {
            let end = ["{{", "[["].iter().filter_map(|opening| rest.find(opening)).min();
            let text;
            (text, rest) = rest.split_at(end.unwrap_or(rest.len()));
            piece = Piece::Text(text.into());
        }
        pieces.push(piece);
    }
    Ok(pieces)
}

/// In a longer run of brackets the last two close, so that a regex may end in `[0-9]` or `{2}`.
fn split_at_closing<'a>(text: &'a str, closing: &str) -> Result<(&'a str, &'a str)> {
    let mut end = text.find(closing).with_context(|| format!("`{closing}` is missing"))?;
    while text[end + 1..].starts_with(closing) {
        end += 1;
    }
    Ok((&text[..end], &text[end + 2..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "  %1 = OpLoad   %uint %a
        %12 = OpIAdd %uint %1 %1
        %13 = OpIMul %uint %12 %uint_3
        OpStore %a %13
        OpReturn";

    fn outcome(script: &str) -> Result<()> {
        let parse = |line: &str| line.split_once(": ").map(|(key, value)| Check::parse(key, value)).unwrap();
        verify(&script.split("; ").map(parse).collect::<Result<Vec<_>>>()?, TEXT)
    }

    #[track_caller]
    fn passes(script: &str) {
        outcome(script).unwrap();
    }

    #[track_caller]
    fn fails(script: &str, reason: &str) {
        let message = format!("{:#}", outcome(script).unwrap_err());
        assert!(message.contains(reason), "{message}");
    }

    #[test]
    fn checks_match_in_order() {
        passes("check: OpLoad %uint  %a; check: OpStore");
        fails("check: OpStore; check: OpLoad", "nothing from line 5 on");
        fails("check: OpLoad; check: OpLoad", "nothing from line 2 on");
        fails("check: Op.oad", "matches nothing");
    }

    #[test]
    fn next_matches_only_the_following_line() {
        passes("check: OpIAdd; next: OpIMul; next: OpStore");
        fails("check: OpLoad; next: OpIMul", "does not match line 2");
        fails("check: OpReturn; next: OpReturn", "has ended");
        fails("next: OpLoad", "must come after");
    }

    #[test]
    fn not_covers_the_lines_between_its_neighbours() {
        passes("check: OpIAdd; not: OpLoad; not: OpIAdd; not: OpReturn; check: OpStore");
        fails("check: OpLoad; not: OpIMul; check: OpStore", "matches line 3");
        fails("not: OpLoad; check: OpStore", "matches line 1");
        fails("check: OpStore; not: OpReturn", "matches line 5");
    }

    #[test]
    fn count_is_exact_and_covers_the_whole_text() {
        passes("check: OpStore; count: 2 = OpI; count: 0 OpPhi; next: OpReturn");
        fails("count: 1 = OpI", "matches 2 lines");
        fails("count: 3 = OpI", "matches 2 lines");
    }

    #[test]
    fn regexes_stay_within_their_braces() {
        passes(r"check: %{{\d{2}}} = {{OpISub|OpIAdd}} %uint");
        fails("check: %1 = {{OpISub|OpStore}}", "matches nothing");
    }

    #[test]
    fn captures_are_reused_as_whole_words() {
        passes(r"check: [[sum:%1[0-9]]] = OpIAdd; next: OpIMul %uint [[sum]] %uint_3");
        passes(r"check: OpIAdd %uint [[x:%\w+]] [[x]]");
        fails(r"check: OpIMul %uint [[x:%\w+]] [[x]]", "matches nothing");
        fails(r"check: [[x:%\w+]] = OpLoad; check: OpIMul %uint [[x]]", "matches nothing");
        fails(r"check: [[x:%\w+]] = OpIMul; not: OpStore %a [[x]]", "matches line 4");
    }

    #[test]
    fn malformed_checks_fail() {
        fails("not: [[x]]", "nothing has captured `x`");
        fails("not: {{(}}", "malformed");
        fails("check: {{a", "`}}` is missing");
        fails("check:  ", "needs a text");
        fails("count: many OpLoad", "count: N TEXT");
    }
}
