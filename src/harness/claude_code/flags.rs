//! Claude Code's own flags, with the same names as in `claude`.

use anyhow::{Result, bail};
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use crate::harness::{self, Extent};

pub const EXAMPLES: [(&str, &str); 2] = [
    ("prompt", "pi-inspect prompt . --harness claude-code --setting-sources project"),
    ("files", "pi-inspect files . --harness claude-code --why AGENTS.md"),
];

/// These flags do not affect the user's text. They are accepted so that a whole command line can be pasted.
const IGNORED_SWITCHES: &str = "allow-account-switch allow-dangerously-skip-permissions ax-screen-reader background bg \
    brief chrome dangerously-skip-permissions desktop exclude-dynamic-system-prompt-sections fork-session \
    forward-subagent-text ide include-hook-events include-partial-messages no-chrome no-session-persistence \
    replay-user-messages verbose";
const IGNORED_VALUES: &str = "autocompact debug-file effort environment fallback-model input-format json-schema \
    max-budget-usd max-turns output-format permission-mode permission-prompt-tool permission-prompts \
    remote-control-session-name-prefix session-id system-prompt-snapshot";
const IGNORED_OPTIONAL_VALUES: &str = "cloud prompt-suggestions remote-control tmux";
const IGNORED_LISTS: &str = "allowedTools allowed-tools betas file";

const SOURCES: [&str; 3] = ["user", "project", "local"];

pub fn add(command: Command, extent: Extent) -> Command {
    if extent == Extent::Repository {
        return command;
    }
    let ignored = |names: &'static str| {
        names.split_whitespace().map(|name| Arg::new(name).long(name).hide(true).action(ArgAction::Append))
    };
    Flags::augment_args(command.next_help_heading("Claude Code's flags"))
        .args(ignored(IGNORED_SWITCHES).map(|flag| flag.action(ArgAction::Count)))
        .args(ignored(IGNORED_VALUES))
        .args(ignored(IGNORED_OPTIONAL_VALUES).map(|flag| flag.num_args(0..=1)))
        .args(ignored(IGNORED_LISTS).map(|flag| flag.num_args(1..)))
}

#[derive(clap::Args, Clone, Default)]
#[group(id = "claude_code_flags")]
pub struct Flags {
    /// Read settings and files only from these sources (user, project, local)
    #[arg(long, value_name = "LIST", overrides_with = "setting_sources")]
    setting_sources: Option<String>,
    /// Add settings from this file or JSON text
    #[arg(long, value_name = "FILE|JSON", overrides_with = "settings")]
    pub settings: Option<String>,
    /// Add these folders' skills and commands
    #[arg(long, value_name = "DIR", num_args = 1..)]
    pub add_dir: Vec<String>,
    /// Replace Claude Code's own prompt with this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, overrides_with = "system_prompt")]
    pub system_prompt: Option<String>,
    /// Replace Claude Code's own prompt with this file
    #[arg(long, value_name = "FILE", conflicts_with = "system_prompt")]
    pub system_prompt_file: Option<String>,
    /// Append this text to the system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, overrides_with = "append_system_prompt")]
    pub append_system_prompt: Option<String>,
    /// Append this file to the system prompt
    #[arg(long, value_name = "FILE", conflicts_with = "append_system_prompt")]
    pub append_system_prompt_file: Option<String>,
    /// Start as this subagent, whose text replaces Claude Code's own prompt
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// Use only these tools; skills are listed only if the Skill tool is included
    #[arg(long, value_name = "LIST", num_args = 1..)]
    tools: Option<Vec<String>>,
    /// Leave these tools out
    #[arg(long = "disallowedTools", alias = "disallowed-tools", value_name = "LIST", num_args = 1..)]
    disallowed_tools: Vec<String>,
    /// List no skills or commands
    #[arg(long)]
    pub disable_slash_commands: bool,
    /// Load no instruction files, memory or skills
    #[arg(long)]
    bare: bool,
    /// Same effect on the prompt as --bare
    #[arg(long)]
    safe_mode: bool,
    /// Like --bare, and also skip the user, project and local settings
    #[arg(long)]
    restricted: bool,
    /// Use this model; it sets the size limit of the skill list
    #[arg(long, value_name = "MODEL", overrides_with = "model")]
    pub model: Option<String>,
    /// Load the plugin in this folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub plugin_dir: Vec<String>,
    /// Add the subagents in this JSON object
    #[arg(long, value_name = "JSON", overrides_with = "agents")]
    pub agents: Option<String>,
    #[arg(long, hide = true)]
    pub plugin_url: Vec<String>,
    #[arg(long, hide = true, action = ArgAction::Count)]
    pub strict_mcp_config: u8,
    #[arg(long, hide = true, num_args = 1..)]
    pub mcp_config: Vec<String>,
    #[arg(short = 'c', long = "continue", hide = true)]
    continues: bool,
    #[arg(short, long, aliases = ["from-pr", "teleport"], hide = true, num_args = 0..=1)]
    resume: Option<Option<String>>,
    #[arg(short, long, hide = true, num_args = 0..=1)]
    pub worktree: Option<Option<String>>,
    #[arg(short, long, hide = true, num_args = 0..=1)]
    print: Option<Option<String>>,
    #[arg(short, long, hide = true, num_args = 0..=1)]
    debug: Option<Option<String>>,
    #[arg(short, long, hide = true)]
    name: Option<String>,
}

impl Flags {
    pub fn read(parsed: &harness::Flags) -> Result<Self> {
        if parsed.extent == Extent::Repository {
            return Ok(Self::default());
        }
        let flags = Self::from_arg_matches(&parsed.matches)?;
        if let Some(unknown) = words(&flags.setting_sources).find(|source| !SOURCES.contains(source)) {
            bail!("unknown source `{unknown}` for --setting-sources; use one of {}", SOURCES.join(", "));
        }
        Ok(flags)
    }

    pub fn has_source(&self, source: &str) -> bool {
        !self.restricted && (self.setting_sources.is_none() || words(&self.setting_sources).any(|it| it == source))
    }

    /// The given flag, if any, that stops all user and project files from loading.
    pub fn plain_mode(&self) -> Option<&'static str> {
        let modes = [("--bare", self.bare), ("--safe-mode", self.safe_mode), ("--restricted", self.restricted)];
        modes.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    /// The given flag, if any, that disables this tool.
    pub fn removes_tool(&self, tool: &str) -> Option<&'static str> {
        if self.disallows(tool) {
            return Some("--disallowedTools");
        }
        (!words(self.tools.as_ref()?).any(|name| name == tool || name == "default")).then_some("--tools")
    }

    pub fn disallows(&self, rule: &str) -> bool {
        words(&self.disallowed_tools).any(|given| given == rule)
    }

    pub fn resumes(&self) -> bool {
        self.continues || self.resume.is_some()
    }
}

fn words<'a>(lists: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = &'a str> {
    lists.into_iter().flat_map(|list| list.split([',', ' '])).filter(|word| !word.is_empty())
}
