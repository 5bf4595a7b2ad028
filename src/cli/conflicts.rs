use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use super::outcome::{Outcome, disclosed, formats, printed};
use crate::engine::Choice;
use crate::engine::conflicts::{self, Judge, Options};
use crate::output::{self, Format};
use crate::report::{Body, Hearing};

#[derive(clap::Args)]
#[command(after_help = "\
A judge is a language model that you choose. Without one, nothing leaves your machine.
Exits with 1 if there is a conflict, and with 2 if the judge fails.

Examples:
  pi-inspect conflicts .
  pi-inspect conflicts . --all --judge
  pi-inspect conflicts . --judge-command 'ollama run qwen3'")]
pub struct Args {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Check every folder of the repository
    #[arg(long)]
    all: bool,
    /// Also send the files to your agent's model, which can find conflicts in meaning
    #[arg(long)]
    judge: bool,
    /// Use this shell command as the judge; it reads each request from standard input
    #[arg(long, value_name = "CMD")]
    judge_command: Option<String>,
    /// The time limit for each request to the judge
    #[arg(long, value_name = "SECONDS", default_value = "120")]
    judge_timeout: u64,
    /// Print the requests for the judge without sending them
    #[arg(long)]
    print_request: bool,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif]))]
    format: Format,
}

pub fn run(args: Args, choice: &Choice) -> Result<Outcome> {
    if args.print_request {
        let requests = conflicts::requests(choice, &args.dir, args.all)?;
        return printed(output::plain(&requests.join("\n---- the next request ----\n\n")), Outcome::Fine);
    }
    let judge = args.judge_command.map(Judge::Command).or(args.judge.then_some(Judge::Agent));
    let options = Options { all: args.all, judge, time_limit: Duration::from_secs(args.judge_timeout) };
    let report = disclosed(conflicts::run(choice, &args.dir, &options, &output::progress)?, args.format);
    let outcome = printed(output::print(&report, args.format, false), Outcome::fails_if(!report.findings.is_empty()))?;
    if let Body::Conflicts(Some(Hearing { failure: Some(failure), .. })) = &report.body {
        bail!("{failure}");
    }
    Ok(outcome)
}
