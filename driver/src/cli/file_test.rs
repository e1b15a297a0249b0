//! `--test`: file tests, on the validator and the interpreter.

use std::ffi::OsString;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use spvforge::interpret::{Binding, Comparison, Contents, Dispatch, Unmet, Verdict};
use spvforge::ir::text::{assemble_with, disassemble_with};
use spvforge::ir::{Module, Vocabulary};
use spvforge::{
    Observer, OutputFormat, PassOutcome, PassRun, Pipeline, Recipe, Remark, Settings, TargetEnv, ir,
};
use spvforge_filetest::{
    Directives, Execution, Listing, Slot, expect_unchanged, with_friendly_names, with_listing,
};

use super::job::{Extras, Job};
use super::plan::{self, Plan};
use super::{Failure, batch, logger, output, search_path};
use super::{isolation, job};

/// Those after the first two need their module beside them.
const EXTENSIONS: [&str; 18] = [
    "spvasm", "ll", "comp", "frag", "vert", "geom", "tesc", "tese", "mesh", "task", "rgen", "rint", "rahit",
    "rchit", "rmiss", "rcall", "hlsl", "cl",
];
/// Each seeds the words that a test does not give.
const SEEDS: [u64; 3] = [0, 1, 2];

pub fn run(inputs: &[PathBuf], outer: &Recipe, context: &job::Context<'_>) -> Result<(), Failure> {
    let mut plan = Plan::default();
    for input in inputs {
        let files = if input.is_dir() {
            plan::list(input, &EXTENSIONS, |_| false, &mut plan.faults)
        } else {
            vec![(input.clone(), 0)]
        };
        plan.jobs.extend(files.into_iter().map(|(input, size)| (Job { input, output: None }, size)));
    }
    if plan.jobs.is_empty() && plan.faults.is_empty() {
        return Err(Failure::Usage("there is no test to run".into()));
    }
    let (extras, result) = batch::run(&plan, context, |job| {
        let name = job.name();
        let outcome =
            logger::about_file(&name, || Test::read(&job.input, outer, context.pipeline.vocabulary())?.run());
        let reports = format!("{} {name}\n", if outcome.is_ok() { "ok" } else { "FAILED" });
        let failure = outcome.err().inspect(|error| logger::error(format_args!("{name}: {error:#}")));
        Extras { reports, ..failure.map(|_| job.failure()).unwrap_or_default() }
    });
    output::print(extras.reports.as_bytes()).and(result)
}

struct Test<'a> {
    directives: Directives,
    /// A binary, LLVM's text, or assembly text that cannot be assembled.
    input: Vec<u8>,
    is_llvm: bool,
    outer: &'a Recipe,
    vocabulary: &'a Vocabulary,
}

/// What a run said, besides its output.
#[derive(Default)]
struct Heard {
    runs: bool,
    verdicts: Vec<Verdict>,
}

impl Observer for Heard {
    fn wants_comparison(&self) -> bool {
        self.runs
    }

    fn compared(&mut self, comparison: &Comparison) {
        self.verdicts.push(comparison.verdict.clone());
    }

    fn before_pass(&mut self, run: PassRun<'_>, _: &mut Module) {
        isolation::enter_pass(run);
    }

    fn after_pass(&mut self, _: PassRun<'_>, _: PassOutcome, _: &mut Module) {
        isolation::leave_pass();
    }

    fn remark(&mut self, _: Remark) {}
}

impl<'a> Test<'a> {
    fn read(path: &Path, outer: &'a Recipe, vocabulary: &'a Vocabulary) -> Result<Self> {
        let text = spvforge::read_settings_file(path).map_err(|error| anyhow!("{error}"))?;
        let (directives, source) = Directives::of_file(path, &text)?;
        let extension = path.extension().unwrap_or_default();
        let input = if extension == "spvasm" {
            let version = directives.env().parse::<TargetEnv>()?.spirv_version();
            assemble_with(&source, Some(version), vocabulary).map_or_else(
                |_| source.into_bytes(),
                |text| text.words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            )
        } else if extension == "ll" {
            source.into_bytes()
        } else {
            let module = PathBuf::from(OsString::from_iter([path.as_os_str(), ".spv".as_ref()]));
            std::fs::read(&module).with_context(|| format!("compile it to {} first", module.display()))?
        };
        Ok(Self { directives, input, is_llvm: extension == "ll", outer, vocabulary })
    }

    fn pipeline(&self, flags: &[String]) -> Result<(Pipeline, Settings)> {
        let own = Recipe::from_flags(flags)?;
        let plugins = search_path::plugins(&[&own.plugin_folders[..], &self.outer.plugin_folders].concat());
        Ok((Pipeline::resolve_tuned(&plugins, &own.parts, &own.tuning)?, own.settings))
    }

    fn run(&self) -> Result<()> {
        let test = &self.directives;
        let library = test
            .imports
            .first()
            .filter(|_| self.is_llvm)
            .map(|version| format!("--option=llvm-import/translate:library={version}"));
        let (pipeline, mut settings) = self.pipeline(&[&test.flags[..], library.as_slice()].concat())?;
        let runs = test.execution != Execution::No && test.errors.is_empty();
        (settings.verify_each, settings.check_results, settings.output) = (true, runs, OutputFormat::Binary);
        settings.comparison = self.outer.settings.comparison.clone();
        settings.comparison.dispatch = test.describes_execution().then(|| self.dispatch());
        let mut heard = Heard { runs, ..Heard::default() };
        let result = pipeline.run_observed(&self.input, &settings, &mut heard);
        if !test.errors.is_empty() {
            let message = result.err().context("the run should fail, but it succeeds")?.in_file("in");
            return test.check_refusal(&message);
        }

        let (judge, _) = self
            .pipeline(&[&["--target-env".into(), test.env().into()], &test.validator_flags[..]].concat())?;
        match (judge.validate(&self.input, &settings), &test.illegal) {
            _ if self.is_llvm => {}
            // Such a test may name a fault that only another validator refuses.
            (Ok(()), Some(_)) if test.flags.iter().any(|flag| flag == "--skip-validation") => {}
            (Ok(()), Some(_)) => bail!("`illegal:` is said of a valid input"),
            (Err(error), None) => bail!("the input is invalid: {error}"),
            _ => {}
        }
        let output = result?;
        let listing = listing_of(&output, self.vocabulary)?;
        let version = ir::words_from_bytes(&output)?[1];
        let text = format!(
            "; Version: {}.{}\n{}",
            version >> 16,
            version >> 8 & 0xff,
            with_friendly_names(&listing)
        );
        let checked = judge.validate(&output, &settings).context("the output is invalid").and_then(|()| {
            test.check_patterns(&text)?;
            if test.unchanged {
                expect_unchanged(&listing_of(&self.input, self.vocabulary)?, &listing)?;
            }
            if runs { self.check_execution(&heard.verdicts, &output) } else { Ok(()) }
        });
        checked.map_err(|error| with_listing(&error, &text))
    }

    fn dispatch(&self) -> Dispatch {
        let mut dispatch = Dispatch::default();
        (dispatch.inputs, dispatch.groups) =
            (contents(&self.directives.inputs), self.directives.groups.unwrap_or(1));
        dispatch
    }

    fn check_execution(&self, verdicts: &[Verdict], output: &[u8]) -> Result<()> {
        // An illegal input need not run, and then `expect:` is all that the output is held to.
        let is_held = verdicts.contains(&Verdict::Same)
            || self.directives.illegal.is_some() && !self.directives.expected.is_empty();
        if let (false, Some(Verdict::Unknown(reason))) = (is_held, verdicts.first()) {
            bail!("executing it proves nothing, because {reason}; store a result or say `run: no`");
        }
        let (expected, dispatch) = (contents(&self.directives.expected), self.dispatch());
        let mut module = ir::read_with(&ir::words_from_bytes(output)?, self.vocabulary)?;
        for seed in SEEDS
            .into_iter()
            .filter(|_| !expected.is_empty() && self.directives.execution != Execution::Device)
        {
            match dispatch.check(&mut module, None, &expected, seed, false) {
                Ok(checked) => ensure!(
                    checked.undefined == 0,
                    "`expect:` names {} words that are undefined",
                    checked.undefined
                ),
                Err(Unmet::Differs(how)) => bail!("`expect:` is not met: {how}"),
                Err(Unmet::Unknown(reason)) => bail!("`expect:` cannot be checked, because {reason}"),
            }
        }
        Ok(())
    }
}

fn contents(buffers: &[(Slot, Vec<u32>)]) -> Vec<Contents> {
    let one = |&(Slot { set, binding }, ref words): &(Slot, Vec<u32>)| Contents {
        binding: Binding::Descriptor { set, binding, element: 0 },
        words: words.clone(),
    };
    buffers.iter().map(one).collect()
}

fn listing_of(module: &[u8], vocabulary: &Vocabulary) -> Result<Listing> {
    let text =
        disassemble_with(&ir::words_from_bytes(module)?, vocabulary).map_err(|error| anyhow!("{error}"))?;
    Ok(Listing::parse(&Vec::from_iter(text.lines().skip_while(|line| line.starts_with(';'))).join("\n")))
}
