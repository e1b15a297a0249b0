//! Reads the comments in which a file test states its flags and expectations.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fancy_regex::{Regex, RegexBuilder};

use crate::check::{self, Check};

const KEYS: [&str; 19] = [
    "env",
    "compile",
    "import",
    "flags",
    "val",
    "illegal",
    "keep",
    "never",
    "check",
    "next",
    "not",
    "count",
    "error",
    "unchanged",
    "run",
    "groups",
    "input",
    "expect",
    "texels",
];

/// Where a resource is bound. A kernel's arguments count as the bindings of set 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
}

/// What runs the input and the output.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Execution {
    /// The interpreter, and for a compute shader or a kernel a driver if there is one.
    #[default]
    Both,
    Interpreter,
    /// As `Both`, but only a driver can meet `expect:`, which depends on real images or on the bits of a NaN.
    Device,
    No,
}

#[derive(Default)]
pub struct Directives {
    env: Option<String>,
    pub compiler_flags: Vec<String>,
    /// The ways in which LLVM's form of the source is made and read.
    pub imports: Vec<String>,
    pub flags: Vec<String>,
    pub validator_flags: Vec<String>,
    /// What spirv-val must say against the input.
    pub illegal: Option<String>,
    pub keep: Vec<Regex>,
    pub never: Vec<Regex>,
    pub checks: Vec<Check>,
    pub errors: Vec<String>,
    pub unchanged: bool,
    pub execution: Execution,
    pub groups: Option<u32>,
    pub inputs: Vec<(Slot, Vec<u32>)>,
    pub expected: Vec<(Slot, Vec<u32>)>,
    /// The kernel's arguments that are images of integers, each with whether those are signed.
    pub texels: Vec<(u32, bool)>,
}

impl Directives {
    /// [`parse`](Self::parse) with the defaults for that kind of file.
    pub fn of_file(file: &Path, text: &str) -> Result<(Self, String)> {
        let is = |wanted: &str| file.extension().is_some_and(|found| found == wanted);
        let (mut test, source) = Self::parse(text, if is("spvasm") || is("ll") { ";" } else { "//" })?;
        if test.flags.is_empty() {
            test.flags.push("-O2".into());
        }
        if is("cl") || is("ll") || source.contains("OpCapability Kernel") {
            test.env.get_or_insert("spv1.2".into());
        }
        Ok((test, source))
    }

    /// The target environment.
    pub fn env(&self) -> &str {
        self.env.as_deref().unwrap_or("vulkan1.1")
    }

    /// Holds the output's text against every pattern.
    pub fn check_patterns(&self, listing: &str) -> Result<()> {
        for regex in &self.keep {
            ensure!(regex.is_match(listing)?, "`keep: {regex}` matches nothing");
        }
        for regex in &self.never {
            ensure!(!regex.is_match(listing)?, "`never: {regex}` matches");
        }
        check::verify(&self.checks, listing)
    }

    /// Holds the message of a failed run against every `error:`.
    pub fn check_refusal(&self, message: &str) -> Result<()> {
        for text in &self.errors {
            ensure!(message.contains(text), "`error: {text}` is not in the message:\n{message}");
        }
        Ok(())
    }

    /// Also returns the source without its directives, on the same lines. Debug information
    /// embeds the source in the module, where a check would otherwise match itself.
    pub fn parse(source: &str, comment_marker: &str) -> Result<(Self, String)> {
        let mut directives = Directives::default();
        let mut stripped = String::new();
        for (index, mut line) in source.lines().enumerate() {
            if let Some((code, comment)) = line.split_once(comment_marker)
                && code.matches('"').count() % 2 == 0
                && let Some((key, value)) = comment.trim_start_matches(['/', ';']).trim().split_once(':')
                && looks_like_key(key)
            {
                directives.add(key, value.trim()).with_context(|| format!("line {}", index + 1))?;
                line = code;
            }
            stripped.extend([line, "\n"]);
        }
        directives.refuse_contradictions()?;
        Ok((directives, stripped))
    }

    pub fn describes_execution(&self) -> bool {
        self.groups.is_some() || !self.inputs.is_empty() || !self.expected.is_empty()
    }

    fn add(&mut self, key: &str, value: &str) -> Result<()> {
        ensure!(KEYS.contains(&key), "unknown directive `{key}:`; there are {}", KEYS.join(", "));
        ensure!(
            value.is_empty() == (key == "unchanged"),
            "`unchanged:` takes no value, and all others need one"
        );
        let words = || shlex::split(value).context("a quote is not closed");
        match key {
            "env" => ensure!(self.env.replace(value.into()).is_none(), "`env:` is given twice"),
            "compile" => self.compiler_flags.extend(words()?),
            "import" => self.imports.extend(words()?),
            "flags" => self.flags.extend(words()?),
            "val" => self.validator_flags.extend(words()?),
            "illegal" => self.illegal = Some(value.into()),
            "keep" => self.keep.push(whole_text_regex(value)?),
            "never" => self.never.push(whole_text_regex(value)?),
            "error" => self.errors.push(value.into()),
            "unchanged" => self.unchanged = true,
            "run" => match value {
                "no" => self.execution = Execution::No,
                "interpreter" => self.execution = Execution::Interpreter,
                "device" => self.execution = Execution::Device,
                // It asks for equal bits, as every comparison does.
                "--ulp 0" => {}
                _ => bail!("`run:` takes `no`, `interpreter`, `device` or `--ulp 0`"),
            },
            "groups" => self.groups = Some(value.parse().context("`groups:` takes a number")?),
            "input" => append_words(&mut self.inputs, value)?,
            "expect" => append_words(&mut self.expected, value)?,
            "texels" => self.texels.push(match value.split_once(' ') {
                Some((argument, "int")) => (argument.parse()?, true),
                Some((argument, "uint")) => (argument.parse()?, false),
                _ => bail!("`texels:` takes an argument's position, then `int` or `uint`"),
            }),
            _ => self.checks.push(Check::parse(key, value)?),
        }
        Ok(())
    }

    /// An expectation that could never be tested must not seem to hold.
    fn refuse_contradictions(&self) -> Result<()> {
        let describes_text =
            self.unchanged || !self.keep.is_empty() || !self.never.is_empty() || !self.checks.is_empty();
        ensure!(
            self.errors.is_empty() || !(describes_text || self.describes_execution()),
            "with `error:` there is no output to check"
        );
        ensure!(
            self.execution != Execution::No || !self.describes_execution(),
            "with `run: no` nothing is executed"
        );
        Ok(())
    }
}

/// Any one lower-case word, or a known key in another style such as `CHECK-NEXT`. `Note` is prose.
fn looks_like_key(key: &str) -> bool {
    let key = key.trim_end();
    let is_word =
        key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let lower_case = key.to_lowercase();
    is_word && (key == lower_case || lower_case.split(['-', '_']).any(|part| KEYS.contains(&part)))
}

fn whole_text_regex(pattern: &str) -> Result<Regex> {
    Ok(RegexBuilder::new(pattern).backtrack_limit(100_000_000).build()?)
}

/// A second line for the same binding continues the first.
fn append_words(buffers: &mut Vec<(Slot, Vec<u32>)>, value: &str) -> Result<()> {
    let (slot, words) = value.split_once(char::is_whitespace).context("write a binding and its words")?;
    let (set, binding) = slot.split_once('.').unwrap_or(("0", slot));
    let slot = Slot { set: set.parse()?, binding: binding.parse()? };
    let words = words
        .split_whitespace()
        .map(|text| word(text).with_context(|| format!("`{text}` is no 32-bit word")));
    let words = words.collect::<Result<Vec<_>>>()?;
    match buffers.iter_mut().find(|(other, _)| *other == slot) {
        Some((_, earlier)) => earlier.extend(words),
        None => buffers.push((slot, words)),
    }
    Ok(())
}

fn word(text: &str) -> Option<u32> {
    if let Some(digits) = text.strip_prefix("0x") {
        u32::from_str_radix(digits, 16).ok()
    } else if text.contains('.') {
        text.parse().ok().map(f32::to_bits)
    } else {
        text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_are_read_and_taken_out() {
        let source =
            "// Note: prose\n// flags: --pass 'a b'\nx = 1; // expect: 1.2 7 -1\n// expect: 1.2 0x10 1.0\n";
        let (directives, stripped) = Directives::parse(source, "//").unwrap();
        assert_eq!(directives.flags, ["--pass", "a b"]);
        assert_eq!(directives.expected, [(Slot { set: 1, binding: 2 }, vec![7, u32::MAX, 16, 0x3f80_0000])]);
        assert_eq!(stripped, "// Note: prose\n\nx = 1; \n\n");
    }

    #[test]
    fn mistakes_are_refused() {
        for (source, reason) in [
            ("\n; chek: OpLoad", "line 2: unknown directive `chek:`"),
            ("; CHECK-NEXT: OpLoad", "unknown directive"),
            ("; check : OpLoad", "unknown directive"),
            ("; never:", "need one"),
            ("; run: maybe", "`run:` takes"),
            ("; expect: 0 4294967296", "no 32-bit word"),
            ("; run: no\n; expect: 0 1", "nothing is executed"),
            ("; error: bad\n; check: OpLoad", "no output"),
        ] {
            let message = format!("{:#}", Directives::parse(source, ";").err().expect(source));
            assert!(message.contains(reason), "{source}: {message}");
        }
    }
}
