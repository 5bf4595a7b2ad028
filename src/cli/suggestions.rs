//! Recognises an unknown option that the user meant for pi-inspect, so that it is not taken for an extension's flag.

use clap::Command;
use itertools::Itertools;

/// The error message for an option that is a typo of a known one, or that belongs to another command.
/// `typed` has no leading dashes.
pub fn for_unknown_option(typed: &str, command: &str, mut program: Command) -> Option<String> {
    // Building adds `--help` and the global options to each command.
    program.build();
    let commands_with = |option: &str| {
        let owners = program.get_subcommands().filter(|other| options(other).contains(option));
        owners.map(|other| format!("`{}`", other.get_name())).join(", ")
    };
    let owners = commands_with(typed);
    if !owners.is_empty() {
        return Some(format!("`{command}` has no option `--{typed}`. These commands have it: {owners}."));
    }
    if options(&program).contains(typed) {
        return Some(format!("`{command}` has no option `--{typed}`. Did you mean `pi-inspect --{typed}`?"));
    }
    if let Some(meant) = closest(typed, options(program.find_subcommand(command)?)) {
        return Some(format!("Unknown option `--{typed}`. Did you mean `--{meant}`?"));
    }
    let meant = closest(typed, program.get_subcommands().flat_map(options))?;
    Some(format!(
        "Unknown option `--{typed}`. Did you mean `--{meant}`? These commands have it: {}.",
        commands_with(meant)
    ))
}

fn options(command: &Command) -> impl Iterator<Item = &str> {
    command
        .get_arguments()
        .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()))
}

/// The option that `typed` misspells or abbreviates, if any.
fn closest<'a>(typed: &str, options: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase().replace('_', "-");
    let distance = |option: &str| strsim::osa_distance(&typed, option);
    // Two edits would turn almost any short word into another.
    let allowed_edits = if typed.len() < 6 { 1 } else { 2 };
    let is_close =
        |option: &&str| distance(option) <= allowed_edits || (typed.len() >= 3 && option.starts_with(&typed));
    options.filter(is_close).min_by_key(|option| distance(option))
}
