//! Makes flags of the options of framing, colour and transitions, from the tables that the config and the bus use too.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use clap_complete::engine::{ArgValueCandidates, CompletionCandidate};
use walld_base::options::{ADJUSTMENT_KEYS, Adjustment, Key, TRANSITION_KEYS, TransitionSetting};

use crate::dbus::{CallOptions, transition_option};

/// The type of the values in a table of keys.
pub trait Table: Sized + 'static {
    const HEADING: &str;

    fn keys() -> &'static [Key<Self>];

    /// Returns the name of a key on the bus. Its flag has hyphens in the place of underscores.
    fn option_name(key: &Key<Self>) -> String;
}

impl Table for Adjustment {
    const HEADING: &str = "Framing and colour";

    fn keys() -> &'static [Key<Self>] {
        &ADJUSTMENT_KEYS
    }

    fn option_name(key: &Key<Self>) -> String {
        key.name.into()
    }
}

impl Table for TransitionSetting {
    const HEADING: &str = "Transition";

    fn keys() -> &'static [Key<Self>] {
        &TRANSITION_KEYS
    }

    fn option_name(key: &Key<Self>) -> String {
        transition_option(key.name)
    }
}

/// The flags of one table that were given, each with its checked text.
pub struct KeyArgs<T: Table>(Vec<(&'static Key<T>, String)>);

impl<T: Table> KeyArgs<T> {
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().filter_map(|(key, text)| key.parse(text))
    }

    pub fn into_options(self) -> CallOptions {
        self.0.into_iter().map(|(key, text)| (T::option_name(key), text.into())).collect()
    }
}

impl<T: Table> Args for KeyArgs<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::keys().iter().map(|key| {
            let check = |text: &str| key.parse(text).map(|_| text.to_owned()).ok_or(format!("give {}", key.accepts));
            let words = || key.words.split_whitespace().map(CompletionCandidate::new).collect();
            Arg::new(T::option_name(key))
                .long(T::option_name(key).replace('_', "-"))
                .value_name(key.placeholder)
                .help(key.help)
                .help_heading(T::HEADING)
                .allow_hyphen_values(true)
                .value_parser(check)
                .add(ArgValueCandidates::new(words))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Table> FromArgMatches for KeyArgs<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |key| Some((key, matches.get_one::<String>(&T::option_name(key))?.clone()));
        Ok(Self(T::keys().iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
