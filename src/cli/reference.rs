//! The commands that print reference text. They do not read a repository.

use anyhow::{Result, anyhow};

use super::outcome::{Outcome, printed};
use crate::engine::check::coverage::agents_in_use;
use crate::output::{self, json, rule_docs};
use crate::repo::Repo;
use crate::{config, platform, rules};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Schema {
    /// pi-inspect.toml
    Config,
    /// The output of --format json
    Report,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Explain a rule and how to fix it, or list all rules
    Explain {
        /// A rule's id, such as shadowed-file
        rule: Option<String>,
        /// Print all rules as a Markdown page
        #[arg(long, conflicts_with = "rule")]
        markdown: bool,
    },
    /// Print a commented pi-inspect.toml for the agents that this repository uses
    Init,
    /// Print the JSON Schema of pi-inspect.toml or of the JSON output
    Schema { of: Schema },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the man page for pi-inspect or for one command
    Man { command: Option<String> },
}

pub fn run(command: Command, program: fn() -> clap::Command) -> Result<Outcome> {
    let written = match command {
        Command::Explain { markdown: true, .. } => output::plain(&rule_docs::markdown()),
        Command::Explain { rule: Some(id), .. } => {
            paged(&rule_docs::one(rules::find(&id).map_err(|error| anyhow!(error))?))
        }
        Command::Explain { rule: None, .. } => paged(&rule_docs::list()),
        Command::Init => output::plain(&config::starter(&agents_in_use(".".as_ref())?)),
        Command::Schema { of: Schema::Config } => output::plain(&json::config_schema()),
        Command::Schema { of: Schema::Report } => output::plain(&json::report_schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut program(), "pi-inspect", &mut script);
            output::plain(&String::from_utf8(script)?)
        }
        Command::Man { command } => output::plain(&man_page(program(), command.as_deref())?),
    };
    printed(written, Outcome::Fine)
}

fn paged(text: &str) -> std::io::Result<()> {
    let here = platform::working_directory(".".as_ref())?;
    output::paged(text, &Repo::around(&here, platform::home()))
}

fn man_page(program: clap::Command, command: Option<&str>) -> Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let subject = match command {
        Some(name) => program
            .find_subcommand(name)
            .ok_or_else(|| anyhow!("there is no command `{name}`; see pi-inspect --help"))?,
        None => &program,
    };
    let mut page = Vec::new();
    clap_mangen::Man::new(subject.clone()).render(&mut page)?;
    Ok(String::from_utf8(page)?)
}
