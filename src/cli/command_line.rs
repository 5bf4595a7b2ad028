//! Parses our options together with one agent's flags. Agents use the same flag names, so each has its own parser.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Command};
use itertools::Itertools;

use crate::harness::{Agent, Extent, Flags, GivenFlag, registry};

const HARNESS: &str = "harness";
const ALL: &str = "all";

/// The commands that take an agent's flags.
const WITH_AGENT: [&str; 9] = ["prompt", "files", "budget", "diff", "compare", "conflicts", "audit", "check", "lsp"];

fn extent_of(command: &str) -> Extent {
    if matches!(command, "audit" | "check" | "lsp") { Extent::Repository } else { Extent::Folder }
}

pub struct CommandLine {
    arguments: Vec<OsString>,
    program: fn() -> Command,
}

pub struct Parsed {
    pub matches: ArgMatches,
    agent: &'static Agent,
    /// `None` for a command that takes no agent's flags.
    flags: Option<Flags>,
}

impl CommandLine {
    pub fn new(program: fn() -> Command) -> Self {
        let mut arguments: Vec<_> = std::env::args_os().collect();
        // Building the parser is slow, so skip it if the command is already first.
        if !arguments.get(1).is_some_and(|first| WITH_AGENT.iter().any(|name| first == name)) {
            put_command_first(&mut arguments, &program());
        }
        Self { arguments, program }
    }

    /// The config file can name the agent, but finding that file needs the folder from the command line. So
    /// pi-inspect's own options are read with the first agent's parser that accepts the command line. Exits on `--help`
    /// and on clap's errors.
    pub fn parse(&self) -> Result<Parsed> {
        let likeliest = self.hinted_agent().unwrap_or_else(registry::default);
        let error = match self.parse_as(likeliest) {
            Ok(parsed) => return Ok(parsed),
            Err(error) if error.use_stderr() => error,
            Err(help) => help.exit(),
        };
        if let Some(parsed) = registry::AGENTS.iter().find_map(|agent| self.parse_as(agent).ok()) {
            return Ok(parsed);
        }
        Ok(self.parse_leniently(likeliest)?.unwrap_or_else(|| error.exit()))
    }

    pub fn flags(&self, parsed: &Parsed, agent: &'static Agent) -> Result<Flags> {
        if let Some(flags) = parsed.flags.as_ref().filter(|_| std::ptr::eq(parsed.agent, agent)) {
            return Ok(flags.clone());
        }
        let error = match self.parse_as(agent) {
            Ok(Parsed { flags: Some(flags), .. }) => return Ok(flags),
            Ok(_) => bail!("this command does not take an agent's flags"),
            Err(error) => error,
        };
        let own = (agent.add_flags)(Command::new(""), Extent::Folder);
        let mut given = parsed.flags.iter().flat_map(|flags| &flags.given);
        let Some(foreign) = given.find(|flag| !own.get_arguments().any(|known| is_spelled(known, &flag.long))) else {
            error.exit()
        };
        let (name, other) = (agent.profile.name, parsed.agent.profile.name);
        bail!(
            "{} is {other}'s flag, but the agent is {name}. Remove it, or pass `--harness {other}`.",
            foreign.spelling
        )
    }

    fn hinted_agent(&self) -> Option<&'static Agent> {
        let words = self.arguments.iter().filter_map(|word| word.to_str()).flat_map(|word| word.splitn(2, '='));
        registry::find(words.skip_while(|word| word.strip_prefix("--") != Some(HARNESS)).nth(1)?)
    }

    /// Removes unknown long options, with their values, and passes them on: an extension of the agent may add them.
    /// Fails on one that was clearly meant for pi-inspect.
    fn parse_leniently(&self, agent: &'static Agent) -> Result<Option<Parsed>> {
        let (mut arguments, mut unknown) = (self.arguments.clone(), Vec::new());
        loop {
            let error = match self.parse_words(agent, &arguments) {
                Ok(mut parsed) => {
                    let flags = parsed.flags.as_mut().filter(|flags| flags.extent == Extent::Folder);
                    let Some(flags) = flags else { return Ok(None) };
                    flags.unknown.append(&mut unknown);
                    return Ok(Some(parsed));
                }
                Err(error) => error,
            };
            let Some(option) = unknown_option(&error) else { return Ok(None) };
            let program = with_agent((self.program)(), agent);
            if let Some(message) = for_unknown_option(&option[2..], &arguments[1].to_string_lossy(), program) {
                bail!(message);
            }
            let is_option = |word: &OsString| word.to_string_lossy().split('=').next() == Some(&option);
            let Some(position) = arguments.iter().skip(2).position(is_option).map(|index| index + 2) else {
                return Ok(None);
            };
            let has_value = arguments[position] == *option
                && arguments.get(position + 1).is_some_and(|next| !next.to_string_lossy().starts_with(['-', '@']));
            arguments.drain(position..=position + usize::from(has_value));
            unknown.push(option);
        }
    }

    fn parse_as(&self, agent: &'static Agent) -> Result<Parsed, clap::Error> {
        self.parse_words(agent, &self.arguments)
    }

    fn parse_words(&self, agent: &'static Agent, arguments: &[OsString]) -> Result<Parsed, clap::Error> {
        let name = arguments.get(1).and_then(|name| name.to_str());
        let Some(name) = name.filter(|name| WITH_AGENT.contains(name)) else {
            let matches = with_agent((self.program)(), agent).try_get_matches_from(arguments)?;
            return Ok(Parsed { matches, agent, flags: None });
        };
        let (program, extent) = (add_agent((self.program)(), &[name], agent), extent_of(name));
        let mut arguments = arguments.to_vec();
        let command = program.find_subcommand(name).expect("it is one of the program's commands");
        let (given, unknown) = respell(&mut arguments[2..], command, agent, extent);
        let matches = program.try_get_matches_from(arguments)?;
        let flags = matches.subcommand().map(|(_, own)| Flags { matches: own.clone(), extent, given, unknown });
        Ok(Parsed { matches, agent, flags })
    }
}

impl Parsed {
    /// The agents that `--harness` names.
    pub fn named(&self) -> Vec<&'static Agent> {
        match self.flags.as_ref().and_then(|flags| flags.matches.get_one::<String>(HARNESS)) {
            Some(name) if name == ALL => registry::AGENTS.to_vec(),
            Some(name) => Vec::from_iter(registry::find(name)),
            None => Vec::new(),
        }
    }

    /// The agent whose version the command line names.
    pub fn implied(&self) -> Option<&'static Agent> {
        let matches = &self.flags.as_ref()?.matches;
        let is_given = |agent: &&Agent| agent.release_flag.is_some() && matches.contains_id(agent.profile.name);
        registry::AGENTS.iter().copied().find(is_given)
    }
}

/// The long option that clap did not know, with its dashes.
fn unknown_option(error: &clap::Error) -> Option<String> {
    let argument = error.get(ContextKind::InvalidArg)?.to_string();
    (error.kind() == ErrorKind::UnknownArgument && argument.starts_with("--")).then_some(argument)
}

/// Makes the command's name the first argument. A global option may stand before it, and a folder in its place is
/// short for `prompt --summary DIR`.
fn put_command_first(arguments: &mut Vec<OsString>, program: &Command) {
    let is_global = |word: &OsString| program.get_arguments().any(|flag| is_spelled(flag, &word.to_string_lossy()));
    let Some(position) = (1..arguments.len()).find(|&position| !is_global(&arguments[position])) else { return };
    let word = arguments[position].to_string_lossy();
    if word == "help" {
        arguments.drain(1..position);
    } else if program.find_subcommand(&*word).is_some() {
        arguments[1..=position].rotate_right(1);
    } else if !word.starts_with('-') && (word.contains(['/', '\\', '.']) || Path::new(&arguments[position]).is_dir()) {
        arguments.splice(1..1, ["prompt".into(), "--summary".into()]);
    }
}

pub fn with_agent(program: Command, agent: &Agent) -> Command {
    add_agent(program, &WITH_AGENT, agent)
}

fn add_agent(mut program: Command, commands: &[&str], agent: &Agent) -> Command {
    for &name in commands {
        let extent = extent_of(name);
        let all = (extent == Extent::Repository).then_some(ALL);
        let others = if name == "audit" { ", and each agent that you have set up" } else { "" };
        let default = registry::default().profile.name;
        let help = format!("The coding agent to inspect; add --help to list its flags [default: {default}{others}]");
        let names = PossibleValuesParser::new(registry::names().chain(all));
        let harness = Arg::new(HARNESS).long(HARNESS).value_name("HARNESS").value_parser(names).help(help);
        let releases =
            registry::AGENTS.iter().filter_map(|agent| agent.release_flag.as_ref()).map(|flag| (flag.declare)());
        program = program.mut_subcommand(name, |command| {
            // Adding flags from a struct overwrites the command's description with the struct's doc comment.
            let about = command.get_about().cloned().unwrap_or_default();
            let command = (agent.add_flags)(command.arg(harness).args(releases), extent);
            with_examples(command.about(about).long_about(None), agent)
        });
    }
    with_examples(program, agent)
}

fn with_examples(command: Command, agent: &Agent) -> Command {
    let mut help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    for (_, example) in agent.examples.iter().filter(|(name, _)| *name == command.get_name()) {
        help += &format!("\n  {example}");
    }
    command.after_help(help)
}

/// Replaces multi-letter short flags, such as `-nc`, with their long form. Returns the agent's flags as they were
/// typed, and separately any combined short flags, such as `-ac`, which some agents reject.
fn respell(
    arguments: &mut [OsString],
    command: &Command,
    agent: &Agent,
    extent: Extent,
) -> (Vec<GivenFlag>, Vec<String>) {
    let own = (agent.add_flags)(Command::new(""), extent);
    let (mut given, mut bundles) = (Vec::new(), Vec::new());
    let mut rest = arguments.iter_mut();
    while let Some(argument) = rest.next().filter(|argument| *argument != "--") {
        let written = argument.to_string_lossy().into_owned();
        let spelling = written.split('=').next().unwrap_or_default();
        let long = agent.short_forms.iter().find(|(short, _)| *short == written).map(|(_, long)| *long);
        let Some(flag) = command.get_arguments().find(|flag| is_spelled(flag, long.unwrap_or(spelling))) else {
            // pre-commit passes the staged files with no `--` before them, and a file's name can start with a dash.
            if extent == Extent::Repository && written.starts_with('-') && Path::new(argument).is_file() {
                *argument = Path::new(".").join(&argument).into();
                continue;
            }
            let has_short =
                |command: &Command, letter| command.get_arguments().any(|flag| flag.get_short() == Some(letter));
            let is_partly_ours = written.chars().any(|letter| has_short(command, letter) && !has_short(&own, letter));
            if written.len() > 2 && written.starts_with('-') && !written.starts_with("--") && !is_partly_ours {
                bundles.push(written);
            }
            continue;
        };
        if let Some(long) = long {
            *argument = long.into();
        }
        let joined_with_equals = spelling != written;
        if own.get_arguments().any(|known| known.get_id() == flag.get_id()) {
            let long = flag.get_long().map_or_else(|| spelling.to_owned(), |long| format!("--{long}"));
            given.push(GivenFlag { spelling: spelling.to_owned(), long, joined_with_equals });
        }
        // A value is never a flag, whatever it looks like.
        let needs_value =
            flag.get_action().takes_values() && flag.get_num_args().is_none_or(|count| count.min_values() > 0);
        if needs_value && !joined_with_equals {
            rest.next();
        }
    }
    (given, bundles)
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
    if !owners.is_empty() && command.starts_with('-') {
        return Some(format!("Put a command before `--{typed}`. These commands have it: {owners}."));
    }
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
