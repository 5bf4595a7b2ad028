//! Codex's own flags, with the same names as in `codex` and `codex exec`.

use anyhow::Result;
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use crate::harness::{self, Extent};

pub const EXAMPLES: [(&str, &str); 2] = [
    ("prompt", "pi-inspect prompt . --harness codex -p work -c project_doc_max_bytes=65536"),
    ("files", "pi-inspect files . --harness codex --trust"),
];

const TRUST: &str = "codex_trust";
const WITHOUT_RULES: [&str; 3] = ["--ignore-rules", "--yolo", "--dangerously-bypass-approvals-and-sandbox"];

/// These flags hardly affect the user's text. They are accepted so that a whole command line can be pasted.
const IGNORED_SWITCHES: [&str; 16] = [
    "approve-for-me",
    "cloud",
    "dangerously-bypass-approvals-and-sandbox",
    "dangerously-bypass-hook-trust",
    "ephemeral",
    "full-auto",
    "ignore-rules",
    "json",
    "no-alt-screen",
    "no-daemon",
    "oss",
    "search",
    "skip-git-repo-check",
    "strict-config",
    "worktree",
    "yolo",
];

const IGNORED_OPTIONS: [(&str, Option<char>); 12] = [
    ("add-dir", None),
    ("color", None),
    ("cyber-access-program", None),
    ("env", None),
    ("image", Some('i')),
    ("local-provider", None),
    ("output-last-message", Some('o')),
    ("output-schema", None),
    ("remote", None),
    ("remote-auth-token-env", None),
    ("sandbox", Some('s')),
    ("thread-source", None),
];

#[derive(clap::Args, Default)]
#[group(id = "codex_flags")]
pub struct Flags {
    /// Override a setting in config.toml; repeatable
    #[arg(short = 'c', long = "config", value_name = "KEY=VALUE")]
    pub overrides: Vec<String>,
    /// Apply NAME.config.toml on top of your config.toml
    #[arg(short, long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Enable a feature; repeatable
    #[arg(long, value_name = "FEATURE")]
    pub enable: Vec<String>,
    /// Disable a feature, such as omit_skill_descriptions; repeatable
    #[arg(long, value_name = "FEATURE")]
    pub disable: Vec<String>,
    /// Use this model; its context window sets the size limit of the skill list
    #[arg(short, long, value_name = "MODEL")]
    pub model: Option<String>,
    /// Start in this folder, relative to DIR
    #[arg(short = 'C', long, value_name = "FOLDER")]
    pub cd: Option<String>,
    /// Do not read your config.toml
    #[arg(long)]
    pub ignore_user_config: bool,
    #[arg(short = 'a', long = "ask-for-approval", hide = true, overrides_with = "approval_policy")]
    pub approval_policy: Option<String>,
    /// Whether a flag stops the list of approved commands from being sent to the model.
    #[arg(skip)]
    pub ignores_rules: bool,
    #[arg(skip)]
    pub trust: bool,
    /// The given flag, if any, that makes Codex work on another copy of the files, such as `--cloud`.
    #[arg(skip)]
    pub runs_elsewhere: Option<String>,
}

pub fn add(command: Command, extent: Extent) -> Command {
    if extent == Extent::Repository {
        return command;
    }
    let mut command = Flags::augment_args(command.next_help_heading("Codex's flags"));
    let mut optional = vec![Arg::new(TRUST).long("trust").action(ArgAction::SetTrue).help("Trust the project")];
    let ignored = |long: &'static str| Arg::new(format!("codex_{long}")).long(long).hide(true);
    optional.extend(IGNORED_SWITCHES.map(|long| ignored(long).action(ArgAction::Count)));
    optional.extend(IGNORED_OPTIONS.map(|(long, short)| ignored(long).short(short).action(ArgAction::Append)));
    // If pi-inspect has a flag of the same name, such as `diff --trust`, keep ours.
    for flag in optional {
        if command.get_arguments().all(|own| own.get_long() != flag.get_long()) {
            command = command.arg(flag);
        }
    }
    command
}

impl Flags {
    pub fn read(parsed: &harness::Flags) -> Result<Self> {
        if parsed.extent == Extent::Repository {
            return Ok(Self::default());
        }
        let mut given = parsed.given.iter().map(|flag| &flag.long);
        Ok(Self {
            trust: matches!(parsed.matches.try_get_one(TRUST), Ok(Some(&true))),
            ignores_rules: given.clone().any(|long| WITHOUT_RULES.contains(&long.as_str())),
            runs_elsewhere: given.find(|long| ["--cloud", "--remote", "--worktree"].contains(&long.as_str())).cloned(),
            ..Self::from_arg_matches(&parsed.matches)?
        })
    }
}
