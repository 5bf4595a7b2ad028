//! A pass over the command line before clap, for what clap cannot do: `-nc` and its kin, and whose a flag is.

use std::ffi::OsString;

use clap::{Arg, Command};

use crate::harness::pi::flags::SHORT_FORMS;

/// A flag that was given and that belongs to a harness.
pub struct HarnessFlag {
    pub spelling: String,
    /// The heading that it has in `--help`, which names its owner.
    pub heading: String,
    pub joined_with_equals: bool,
}

pub fn rewrite(program: &Command, arguments: impl IntoIterator<Item = OsString>) -> (Vec<OsString>, Vec<HarnessFlag>) {
    let mut arguments: Vec<OsString> = arguments.into_iter().collect();
    let mut given = Vec::new();
    let Some(command) = arguments.get(1).and_then(|name| program.find_subcommand(name)) else {
        return (arguments, given);
    };
    let mut rest = arguments.iter_mut().skip(2);
    while let Some(argument) = rest.next().filter(|argument| *argument != "--") {
        let written = argument.to_string_lossy().into_owned();
        let spelling = written.split('=').next().unwrap_or_default();
        let long = SHORT_FORMS.iter().find(|(short, _)| *short == written).map(|(_, long)| *long);
        let Some(flag) = command.get_arguments().find(|flag| is_spelled(flag, long.unwrap_or(spelling))) else {
            continue;
        };
        if let Some(long) = long {
            *argument = long.into();
        }
        let joined_with_equals = spelling != written;
        given.extend(flag.get_help_heading().map(|heading| HarnessFlag {
            spelling: spelling.to_owned(),
            heading: heading.to_owned(),
            joined_with_equals,
        }));
        // A value is never a flag, whatever it looks like.
        if flag.get_action().takes_values()
            && !joined_with_equals
            && flag.get_num_args().is_none_or(|count| count.min_values() > 0)
        {
            rest.next();
        }
    }
    (arguments, given)
}

fn is_spelled(flag: &Arg, spelling: &str) -> bool {
    let longs =
        flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()).map(|long| format!("--{long}"));
    let shorts = flag
        .get_short()
        .into_iter()
        .chain(flag.get_all_short_aliases().unwrap_or_default())
        .map(|short| format!("-{short}"));
    longs.chain(shorts).any(|known| known == spelling)
}
