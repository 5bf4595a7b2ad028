//! The arguments that commands share.

use std::path::PathBuf;

use anyhow::Result;

use super::arguments::HarnessFlag;
use super::launch::{Launch, Need, locate};
use crate::config::HarnessName;
use crate::harness::{pi, tiny_agent};

/// What every command takes.
#[derive(clap::Args)]
pub struct Agent {
    /// The pi to model: its folder, a version, or `latest` [default: the installed one]
    #[arg(long, value_name = "DIR|VERSION|latest")]
    pub pi: Option<String>,
    /// The agent whose rules apply [default: pi]
    #[arg(long)]
    pub harness: Option<HarnessName>,
    /// Add a skill; repeatable
    #[arg(long, value_name = "PATH", help_heading = "Both agents' flags")]
    pub skill: Vec<String>,
    /// The folder of a built tiny-ts [default: the one on PATH]
    #[arg(long, value_name = "DIR", help_heading = "tiny-agent's flags")]
    pub tiny_agent: Option<String>,
    #[command(flatten)]
    pub tiny_agent_flags: tiny_agent::Flags,
}

/// What the commands about one folder's prompt take.
#[derive(clap::Args)]
pub struct Start {
    /// The folder where the agent would start
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    #[command(flatten)]
    pub agent: Agent,
    #[command(flatten)]
    pi_flags: pi::flags::Flags,
}

impl Start {
    pub fn launch(&self, given: &[HarnessFlag], need: Need) -> Result<Launch> {
        let (repo, cwd) = locate(&self.dir)?;
        Launch::with_flags(&self.agent, self.pi_flags.clone(), given, need, repo, cwd)
    }
}
