//! The user's own pi as a judge: its model and logins, with no tools, instructions, skills or session.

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
    // An empty value keeps the user's APPEND_SYSTEM.md out.
    command.args(BARE).args(["--system-prompt", "You review text. You answer in JSON.", "--append-system-prompt", ""]);
    let flags = &pi.flags;
    // Extensions stay on unless the user says otherwise, since the model may come from one.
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
            "{agent_dir} is inside the repository, which has no say in its judge"
        );
        command.env(format!("{}_CODING_AGENT_DIR", pi.install.program.to_uppercase()), agent_dir);
    }
    Ok(command)
}

/// For a whole install that `--pi` names.
fn through_node(pi: &Pi, repo: &Repo) -> Option<Command> {
    let script = path::join(pi.install.folder.as_ref()?, "dist/cli.js");
    let mut node =
        process::command("node", repo).filter(|_| Path::new(&script).is_file() && !repo.supplies(&script))?;
    node.arg(script);
    Some(node)
}
