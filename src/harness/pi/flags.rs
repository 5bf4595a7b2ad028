//! pi's own flags, spelled as pi spells them.

use anyhow::Result;
use clap::{Arg, ArgAction, Args, Command, FromArgMatches};
use semver::Version;

use super::version::Feature;
use crate::harness::{self, Extent, Loader};

/// pi's short flags that clap cannot declare.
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
    let help = "The pi to model: its folder, a version, or `latest` [default: the installed one]";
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
    /// Discover no skills [short: -ns]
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
    /// Add an extension or package; its skills are read, its code never runs
    #[arg(short, long, value_name = "SOURCE", allow_hyphen_values = true)]
    pub extension: Vec<String>,
    /// Discover no extensions [short: -ne]
    #[arg(long)]
    pub no_extensions: bool,
    /// Start no MCP servers
    #[arg(long)]
    pub no_mcp: bool,
    /// The model, as provider/id
    #[arg(long, value_name = "MODEL")]
    pub model: Option<String>,
    /// The provider of --model
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// The folder of the global files [default: ~/.pi/agent]
    #[arg(long, value_name = "DIR")]
    pub agent_dir: Option<String>,
    #[arg(long, hide = true)]
    pub models: Option<String>,
    #[arg(long, hide = true)]
    pub session_dir: Option<String>,
    #[arg(short = 'c', long = "continue", short_alias = 'r', alias = "resume", hide = true)]
    pub resume: bool,
    #[arg(long, aliases = ["session-id", "fork"], hide = true)]
    pub session: Option<String>,
    /// These do not touch the prompt, and are accepted so that a whole command line can be pasted.
    #[arg(long, hide = true, aliases = ["verbose", "no-session", "no-prompt-templates", "no-themes"])]
    pub offline: bool,
    #[arg(long, short = 'n', hide = true, allow_hyphen_values = true)]
    #[arg(aliases = ["api-key", "mode", "name", "prompt-template", "theme", "use-theme", "tui-mode"])]
    pub thinking: Option<String>,
    #[arg(long, short, hide = true, num_args = 0..=1)]
    pub print: Option<Option<String>>,
    #[arg(skip)]
    pub skills: Vec<String>,
    /// A flag that was written `--flag=value`, which pi does not take.
    #[arg(skip)]
    pub joined_with_equals: Option<String>,
}

impl Flags {
    pub fn read(parsed: &harness::Flags) -> Result<Self> {
        let flags =
            if parsed.extent == Extent::Folder { Self::from_arg_matches(&parsed.matches)? } else { Self::default() };
        let joined = parsed.given.iter().find(|flag| flag.joined_with_equals);
        Ok(Self {
            skills: parsed.matches.get_many("skill").into_iter().flatten().cloned().collect(),
            joined_with_equals: joined.map(|flag| flag.spelling.clone()),
            ..flags
        })
    }
}

/// Records the flags with which this release would not start.
pub fn check(flags: &Flags, version: &Version, loader: &mut Loader) {
    let newer = [
        ("--agent-dir", flags.agent_dir.is_some(), Feature::AgentDirFlag),
        ("--no-mcp", flags.no_mcp, Feature::NoMcpFlag),
    ];
    for (flag, _, feature) in newer.into_iter().filter(|(_, given, feature)| *given && !feature.is_in(version)) {
        let cause = format!("pi {} has no {flag}, which came with {}", version, feature.since());
        loader.refuse(None, cause, "Leave the flag out, or choose a newer pi with --pi.");
    }
    if flags.agent_dir.as_deref() == Some("") {
        loader.refuse(None, "--agent-dir is empty", "Give it a folder.");
    }
    if let Some(flag) = &flags.joined_with_equals {
        loader.refuse(None, format!("it does not take {flag}=VALUE"), &format!("Write {flag} VALUE, with a space."));
    }
    if flags.provider.is_some() && flags.model.is_none() && Feature::ProviderNeedsModel.is_in(version) {
        loader.refuse(None, "--provider needs --model", "Add --model, or leave --provider out.");
    }
    if flags.resume || flags.session.is_some() {
        loader.caveat("A resumed session brings its own folder, model and tools; this is the prompt of a new one.");
    }
}
