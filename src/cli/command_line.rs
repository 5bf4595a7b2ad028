//! Reads the command line with our flags and one agent's. Agents spell flags alike, so each has a parser of its own.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Command};

use crate::harness::{Agent, Extent, Flags, GivenFlag, registry};

const HARNESS: &str = "harness";
const ALL: &str = "all";

/// A command that takes an agent's flags.
pub struct Takes {
    pub command: &'static str,
    pub extent: Extent,
}

pub struct CommandLine {
    arguments: Vec<OsString>,
    program: fn() -> Command,
    commands: &'static [Takes],
}

pub struct Parsed {
    pub matches: ArgMatches,
    agent: &'static Agent,
    /// `None` for a command that takes no agent's flags.
    flags: Option<Flags>,
}

impl CommandLine {
    pub fn new(program: fn() -> Command, commands: &'static [Takes]) -> Self {
        Self { arguments: std::env::args_os().collect(), program, commands }
    }

    /// The config may name the agent, and finding the config takes the folder. So the first agent that can read the
    /// line tells us our own part of it.
    pub fn parse(&self) -> Result<Parsed, clap::Error> {
        let likeliest = self.hinted_agent().unwrap_or_else(registry::default);
        let error = match self.parse_as(likeliest) {
            Err(error) if error.use_stderr() => error,
            done => return done,
        };
        let mut strict = registry::AGENTS.iter().filter_map(|agent| self.parse_as(agent).ok());
        strict.next().or_else(|| self.parse_leniently(likeliest)).ok_or(error)
    }

    pub fn flags(&self, parsed: &Parsed, agent: &'static Agent) -> Result<Flags> {
        if let Some(flags) = parsed.flags.as_ref().filter(|_| std::ptr::eq(parsed.agent, agent)) {
            return Ok(flags.clone());
        }
        let error = match self.parse_as(agent) {
            Ok(Parsed { flags: Some(flags), .. }) => return Ok(flags),
            Ok(_) => bail!("this command takes no agent"),
            Err(error) => error,
        };
        let own = (agent.add_flags)(Command::new(""), Extent::Folder);
        let mut given = parsed.flags.iter().flat_map(|flags| &flags.given);
        let Some(foreign) = given.find(|flag| !own.get_arguments().any(|known| is_spelled(known, &flag.long))) else {
            error.exit()
        };
        let (name, other) = (agent.profile.name, parsed.agent.profile.name);
        bail!(
            "{} is {other}'s flag, and the harness is {name}; leave it out, or pass --harness {other}",
            foreign.spelling
        )
    }

    fn hinted_agent(&self) -> Option<&'static Agent> {
        let words = self.arguments.iter().filter_map(|word| word.to_str()).flat_map(|word| word.splitn(2, '='));
        registry::find(words.skip_while(|word| word.strip_prefix("--") != Some(HARNESS)).nth(1)?)
    }

    /// Sets unknown long flags aside, each with its value, for the agent to judge.
    fn parse_leniently(&self, agent: &'static Agent) -> Option<Parsed> {
        let (mut arguments, mut unknown) = (self.arguments.clone(), Vec::new());
        loop {
            let error = match self.parse_words(agent, &arguments) {
                Ok(mut parsed) => {
                    parsed.flags.as_mut().filter(|flags| flags.extent == Extent::Folder)?.unknown.append(&mut unknown);
                    return Some(parsed);
                }
                Err(error) if error.kind() != ErrorKind::UnknownArgument => return None,
                Err(error) => error,
            };
            let flag = error.get(ContextKind::InvalidArg)?.to_string();
            let is_flag = |word: &OsString| word.to_string_lossy().split('=').next() == Some(&flag);
            let position = arguments.iter().position(is_flag).filter(|_| flag.starts_with("--"))?;
            let has_value = arguments[position] == *flag
                && arguments.get(position + 1).is_some_and(|next| !next.to_string_lossy().starts_with(['-', '@']));
            arguments.drain(position..=position + usize::from(has_value));
            unknown.push(flag);
        }
    }

    fn parse_as(&self, agent: &'static Agent) -> Result<Parsed, clap::Error> {
        self.parse_words(agent, &self.arguments)
    }

    fn parse_words(&self, agent: &'static Agent, arguments: &[OsString]) -> Result<Parsed, clap::Error> {
        let name = arguments.get(1).and_then(|name| name.to_str());
        let Some(takes) = self.commands.iter().find(|takes| Some(takes.command) == name) else {
            let matches = with_agent((self.program)(), self.commands, agent).try_get_matches_from(arguments)?;
            return Ok(Parsed { matches, agent, flags: None });
        };
        let program = with_agent((self.program)(), std::slice::from_ref(takes), agent);
        let mut arguments = arguments.to_vec();
        let command = program.find_subcommand(takes.command).expect("it is one of the program's commands");
        let (given, unknown) = respell(&mut arguments[2..], command, agent, takes.extent);
        let matches = program.try_get_matches_from(arguments)?;
        let flags =
            matches.subcommand().map(|(_, own)| Flags { matches: own.clone(), extent: takes.extent, given, unknown });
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

    /// The agent whose release flag is given.
    pub fn implied(&self) -> Option<&'static Agent> {
        let matches = &self.flags.as_ref()?.matches;
        let is_given = |agent: &&Agent| agent.release_flag.is_some() && matches.contains_id(agent.profile.name);
        registry::AGENTS.iter().copied().find(is_given)
    }
}

pub fn with_agent(mut program: Command, commands: &[Takes], agent: &Agent) -> Command {
    for &Takes { command: name, extent } in commands {
        let all = (extent == Extent::Repository).then_some(ALL);
        let help = format!(
            "The agent whose rules apply; with --help, its flags are listed [default: {}]",
            registry::default().profile.name
        );
        let names = PossibleValuesParser::new(registry::names().chain(all));
        let harness = Arg::new(HARNESS).long(HARNESS).value_name("HARNESS").value_parser(names).help(help);
        let releases =
            registry::AGENTS.iter().filter_map(|agent| agent.release_flag.as_ref()).map(|flag| (flag.declare)());
        program = program.mut_subcommand(name, |command| {
            // Flags that are derived from a struct bring its doc comment along.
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

/// Gives short flags of several letters their long form, and lists the agent's flags as they were typed. Short
/// flags that are run together are listed apart, since not every agent takes them.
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
