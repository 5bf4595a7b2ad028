//! pi's own flags, with the same names as in `pi`.

use anyhow::Result;
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};

use crate::harness::{self, Extent};

/// pi's short flags with several letters, which clap cannot declare.
pub const SHORT_FORMS: [(&str, &str); 8] = [
    ("-nc", "--no-context-files"),
    ("-ns", "--no-skills"),
    ("-ne", "--no-extensions"),
    ("-nt", "--no-tools"),
    ("-nbt", "--no-builtin-tools"),
    ("-na", "--no-approve"),
    ("-np", "--no-prompt-templates"),
    ("-xt", "--exclude-tools"),
];

pub const EXAMPLES: [(&str, &str); 6] = [
    ("pi-inspect", "pi-inspect prompt . --pi latest  The prompt with no pi installed"),
    ("prompt", "pi-inspect prompt . --approve -t read,grep --model anthropic/claude-opus-5"),
    ("prompt", "pi-inspect prompt . --pi latest --quiet > prompt.txt"),
    ("files", "pi-inspect files . --approve --why .pi/skills/release/SKILL.md"),
    ("budget", "pi-inspect budget . --last-session    With what extensions and MCP servers added"),
    ("diff", "pi-inspect diff . --against-pi latest  What an upgrade changes"),
];

const HEADING: &str = "pi's flags";

pub fn release() -> Arg {
    let help = "The pi whose rules to use: its folder, a version, or `latest` [default: the installed one]";
    Arg::new("pi").long("pi").value_name("DIR|VERSION|latest").help(help)
}

pub fn add(command: Command, extent: Extent) -> Command {
    let skill = Arg::new("skill").long("skill").value_name("PATH").action(ArgAction::Append);
    let command = command.next_help_heading(HEADING).arg(skill.help("Add a skill; repeatable"));
    if extent == Extent::Folder { Flags::augment_args(command) } else { command }
}

#[derive(clap::Args, Clone, Default)]
#[group(id = "pi_flags")]
pub struct Flags {
    /// Trust the project
    #[arg(short, long, overrides_with = "no_approve")]
    pub approve: bool,
    /// Do not trust the project [short: -na]
    #[arg(long)]
    pub no_approve: bool,
    /// Replace pi's own prompt with this text or file
    #[arg(long, value_name = "TEXT|FILE", allow_hyphen_values = true)]
    pub system_prompt: Option<String>,
    /// Append this text or file; repeatable
    #[arg(long, value_name = "TEXT|FILE", allow_hyphen_values = true)]
    pub append_system_prompt: Vec<String>,
    /// Load no AGENTS.md or CLAUDE.md [short: -nc]
    #[arg(long)]
    pub no_context_files: bool,
    /// Do not search for skills [short: -ns]
    #[arg(long)]
    pub no_skills: bool,
    /// Use these tools, or change the default ones with +name and -name
    #[arg(short, long, value_name = "LIST", allow_hyphen_values = true)]
    pub tools: Option<String>,
    /// Leave these tools out [short: -xt]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub exclude_tools: Option<String>,
    /// Start with no tools [short: -nt]
    #[arg(long)]
    pub no_tools: bool,
    /// Start with no built-in tools [short: -nbt]
    #[arg(long)]
    pub no_builtin_tools: bool,
    /// Add an extension or package; pi-inspect reads its skills but never runs its code
    #[arg(short, long, value_name = "SOURCE", allow_hyphen_values = true)]
    pub extension: Vec<String>,
    /// Do not search for extensions [short: -ne]
    #[arg(long)]
    pub no_extensions: bool,
    /// Start no MCP servers
    #[arg(long)]
    pub no_mcp: bool,
    /// Use this model, given as provider/id
    #[arg(long, value_name = "MODEL")]
    pub model: Option<String>,
    /// The provider of --model
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// The folder of pi's global settings and instructions [default: ~/.pi/agent]
    #[arg(long, value_name = "DIR")]
    pub agent_dir: Option<String>,
    #[arg(long, hide = true)]
    pub models: Option<String>,
    #[arg(long, hide = true)]
    pub session_dir: Option<String>,
    #[arg(short, long, hide = true)]
    pub r#continue: bool,
    #[arg(short, long, hide = true)]
    pub resume: bool,
    #[arg(long, hide = true)]
    pub session: Option<String>,
    #[arg(long, hide = true)]
    pub session_id: Option<String>,
    #[arg(long, hide = true)]
    pub fork: Option<String>,
    #[arg(long, hide = true)]
    pub no_session: bool,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    pub thinking: Option<String>,
    #[arg(long, hide = true, allow_hyphen_values = true)]
    pub api_key: Option<String>,
    #[arg(long, short, hide = true, allow_hyphen_values = true)]
    pub name: Option<String>,
    #[arg(long, hide = true)]
    pub mode: Option<String>,
    #[arg(long, hide = true)]
    pub tui_mode: Option<String>,
    /// These flags do not affect the prompt. They are accepted so that a whole command line can be pasted.
    #[arg(long, hide = true, aliases = ["verbose", "no-prompt-templates", "no-themes"])]
    pub offline: bool,
    #[arg(long, hide = true, allow_hyphen_values = true, aliases = ["prompt-template", "use-theme"])]
    pub theme: Option<String>,
    /// The first messages, and `@file`s to attach.
    #[arg(hide = true)]
    pub messages: Vec<String>,
    #[arg(long, short, hide = true, num_args = 0..=1)]
    pub print: Option<Option<String>>,
    #[arg(skip)]
    pub skills: Vec<String>,
    /// A flag that was written as `--flag=value`, which pi does not accept.
    #[arg(skip)]
    pub joined_with_equals: Option<String>,
    /// Flags that pi itself does not have.
    #[arg(skip)]
    pub unknown: Vec<String>,
}

impl Flags {
    pub fn read(parsed: &harness::Flags) -> Result<Self> {
        let flags =
            if parsed.extent == Extent::Folder { Self::from_arg_matches(&parsed.matches)? } else { Self::default() };
        let joined = parsed.given.iter().find(|flag| flag.joined_with_equals);
        Ok(Self {
            skills: parsed.matches.get_many("skill").into_iter().flatten().cloned().collect(),
            joined_with_equals: joined.map(|flag| flag.spelling.clone()),
            unknown: parsed.unknown.clone(),
            ..flags
        })
    }
}
