//! The flags that the command and the libraries share.

mod files;
mod llvm_spirv;
mod runs;
mod spirv_opt;
mod validation;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{ArgMatches, Command, CommandFactory, FromArgMatches, Parser};

pub use self::runs::Runs;
pub use self::validation::ValidationFlags;
use crate::{ConfigError, PipelinePart, Settings, Tuning};

/// What a list of flags asks for: all that [`Plugins`](crate::Plugins) and a [`Pipeline`](crate::Pipeline) need.
///
/// ```
/// use spvforge::{Pipeline, Plugins, Recipe};
///
/// let recipe = Recipe::from_flags(["-O", "--strip-debug", "--target-env=vulkan1.2"])?;
/// let pipeline = Pipeline::resolve_tuned(&Plugins::new(recipe.plugin_folders), &recipe.parts, &recipe.tuning)?;
/// assert!(pipeline.passes().any(|pass| pass == "opt-levels/strip-debug"));
/// # Ok::<(), spvforge::ConfigError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recipe {
    /// The levels, pipelines and passes, in the order in which they run.
    pub parts: Vec<PipelinePart>,
    /// What applies to them all.
    pub tuning: Tuning,
    /// For each run.
    pub settings: Settings,
    /// Those of `--plugin-dir`.
    pub plugin_folders: Vec<PathBuf>,
}

#[derive(Parser)]
#[command(name = "spvforge", args_override_self = true, disable_help_flag = true)]
struct LibraryFlags {
    #[command(flatten)]
    runs: Runs,
    #[command(flatten)]
    validation: ValidationFlags,
    #[arg(long)]
    verify_each: bool,
}

impl Recipe {
    /// Reads the command's flags for what runs and for validation, and spirv-opt's. Those for files and reports are errors.
    pub fn from_flags(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, ConfigError> {
        let arguments = ["spvforge".into()].into_iter().chain(flags.into_iter().map(Into::into));
        let read = parse(&mut LibraryFlags::command(), arguments).and_then(|(matches, _)| {
            let flags = LibraryFlags::from_arg_matches(&matches)?;
            let mut recipe = flags.runs.recipe(&matches, &flags.validation);
            recipe.settings.verify_each = flags.verify_each;
            Ok(recipe)
        });
        // What follows the first paragraph is about the command.
        let cause = |error: clap::Error| {
            error.to_string().split("\n\n").next().unwrap_or_default().replacen("error: ", "", 1)
        };
        let recipe = read.map_err(|error| ConfigError::new(cause(error)))?;
        recipe.check_folders().map(|()| recipe)
    }

    /// Fails if a plugin folder is none. Otherwise a typo would quietly run the stock plugin in place of the user's.
    pub fn check_folders(&self) -> Result<(), ConfigError> {
        match self.plugin_folders.iter().find(|folder| !folder.is_dir()) {
            Some(missing) => {
                Err(ConfigError::new(format!("--plugin-dir {} is not a folder", missing.display())))
            }
            None => Ok(()),
        }
    }
}

/// Expands files of arguments and the flags of llvm-spirv and spirv-opt first. Also returns the files that it has read.
pub fn parse(
    command: &mut Command,
    arguments: impl Iterator<Item = OsString>,
) -> Result<(ArgMatches, Vec<PathBuf>), clap::Error> {
    let is_ours = |name: &str| {
        matches!(name, "help" | "version")
            || command.get_arguments().any(|argument| argument.get_long() == Some(name))
    };
    let (arguments, files) = files::expand(arguments)
        .and_then(|(arguments, files)| {
            Ok((spirv_opt::translate(llvm_spirv::translate(arguments)?, is_ours)?, files))
        })
        .map_err(|cause| command.error(ErrorKind::UnknownArgument, cause))?;
    Ok((command.try_get_matches_from_mut(arguments)?, files))
}
