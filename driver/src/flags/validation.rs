//! The flags of validation, made from the validator's own lists.

use crate::{Limit, Relaxation, Validation};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

const SWITCHES: [(&str, &str); 2] = [
    ("skip-validation", "Check only what the passes rely on"),
    ("validate-after-all", "Validate after each pass that changes the module, too"),
];

pub struct ValidationFlags(pub Validation);

fn switches() -> impl Iterator<Item = (&'static str, &'static str)> {
    SWITCHES
        .into_iter()
        .chain(Relaxation::ALL.iter().map(|relaxation| (relaxation.name(), relaxation.help())))
}

impl Args for ValidationFlags {
    fn augment_args(command: Command) -> Command {
        let flag = |name, help| Arg::new(name).long(name).help(help);
        let limit =
            |limit: &Limit| flag(limit.name(), limit.help()).value_name("N").value_parser(value_parser!(u32));
        command
            .args(switches().map(|(name, help)| flag(name, help).action(ArgAction::SetTrue)))
            .args(Limit::ALL.iter().map(limit))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ValidationFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut flags = Self(Validation::default());
        flags.update_from_arg_matches(matches).map(|()| flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for (name, _) in switches().filter(|(name, _)| matches.get_flag(name)) {
            self.0
                .set(name)
                .map_err(|error| clap::Error::raw(clap::error::ErrorKind::UnknownArgument, error))?;
        }
        let given =
            Limit::ALL.iter().filter_map(|&limit| Some((limit, *matches.get_one::<u32>(limit.name())?)));
        self.0.rules.limits.extend(given);
        Ok(())
    }
}
