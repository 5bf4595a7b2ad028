//! Runs the user's pi as the judge, with its model and logins but no tools, instructions, skills or session.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use super::setup::Pi;
use super::version::Feature;
use crate::platform::path;
use crate::repo::Repo;
use crate::source::process;

const BARE: [&str; 7] = [
    "--print",
    "--no-tools",
    "--no-context-files",
    "--no-skills",
    "--no-prompt-templates",
    "--no-session",
    "--no-approve",
];

pub fn command(pi: &Pi, repo: &Repo, cwd: &str) -> Result<Command> {
    let mut command = process::command(&pi.install.program, repo)
        .or_else(|| through_node(pi, repo))
        .context("--judge needs pi, and none is on PATH; install it, or name another judge with --judge-command")?;
    // An empty value stops the user's APPEND_SYSTEM.md from loading.
    command.args(BARE).args(["--system-prompt", "You review text. You answer in JSON.", "--append-system-prompt", ""]);
    let flags = &pi.flags;
    // Extensions stay enabled unless the user disables them, because an extension may provide the model.
    command.args(flags.no_extensions.then_some("--no-extensions"));
    command.args(pi.has(Feature::NoMcpFlag).then_some("--no-mcp"));
    for (flag, value) in [
        ("--provider", &flags.provider),
        ("--model", &flags.model),
        ("--thinking", &flags.thinking),
        ("--api-key", &flags.api_key),
    ] {
        command.args(value.iter().flat_map(|value| [flag, value]));
    }
    if let Some(agent_dir) = pi.agent_dir(cwd) {
        anyhow::ensure!(
            !repo.supplies(&agent_dir),
            "{agent_dir} is inside the repository, so it cannot be trusted to configure the judge"
        );
        command.env(format!("{}_CODING_AGENT_DIR", pi.install.program.to_uppercase()), agent_dir);
    }
    Ok(command)
}

/// Runs pi with `node`, for a complete install that is not on `PATH`, such as one given by `--pi`.
fn through_node(pi: &Pi, repo: &Repo) -> Option<Command> {
    let script = path::join(pi.install.folder.as_ref()?, "dist/cli.js");
    let mut node =
        process::command("node", repo).filter(|_| Path::new(&script).is_file() && !repo.supplies(&script))?;
    node.arg(script);
    Some(node)
}
