//! A command's answer as plain data. Every output format is a view of it.

mod answers;
mod audit;
pub mod compare;
mod patch;

pub use answers::{AfterReading, FileBudget, Match, Search};
pub use audit::{Brief, IfInstalled, Item, Since, Verdict};
pub use patch::{Patch, TokenChange};

use crate::budget::change::Comparison;
use crate::budget::owners::Share;
use crate::budget::plan::Plan;
use crate::budget::tree::Node;
use crate::budget::{Counted, Size, Tokenizer};
use crate::model::{Builder, Entry, Finding, Model, Origin, Stack, Trust, Usage};
use crate::phrase;
use crate::repo::Repo;

#[derive(Default)]
pub struct Report {
    pub repo: Repo,
    pub cwd: String,
    pub harness: HarnessInfo,
    /// Absent where the answer is about many folders.
    pub trust: Option<Trust>,
    pub model: Option<Model>,
    /// What cannot be known without running the harness.
    pub caveats: Vec<String>,
    /// Whether the agent may send text that the token counts do not include.
    pub is_text_missing: bool,
    /// Why the prompt is only an outline, if it is.
    pub outline_notice: Option<String>,
    pub files: Vec<Entry>,
    pub findings: Vec<Finding>,
    pub body: Body,
    /// Set if the output format shows fixes.
    pub patch: Option<Patch>,
    pub disclosure: Disclosure,
}

/// What this report's readers may see beyond names and sizes. By default that is nothing.
#[derive(Default)]
pub struct Disclosure {
    /// Whether readers may see personal text that is not from a file, such as the text of a flag.
    pub with_personal: bool,
    /// The report may show the text of these files, and of the files in these folders.
    pub shown: rustc_hash::FxHashSet<String>,
}

impl Report {
    /// Fills the report with one folder's files and findings.
    pub fn about(self, stack: Stack, findings: Vec<Finding>) -> Self {
        Self {
            trust: Some(stack.trust),
            model: stack.inputs.model,
            caveats: stack.diagnostics.caveats,
            is_text_missing: stack.diagnostics.is_text_missing || !stack.diagnostics.until_recorded.is_empty(),
            files: stack.files,
            findings,
            ..self
        }
    }

    pub fn rendered(mut self, builder: Builder, outline_notice: Option<String>) -> Self {
        self.harness.builder = builder;
        Self { outline_notice, ..self }
    }

    pub fn may_share(&self, file: &str) -> bool {
        self.disclosure.shown.contains(file)
    }

    pub fn may_share_origin(&self, origin: Origin) -> bool {
        origin == Origin::Team || (origin == Origin::Personal && self.disclosure.with_personal)
    }

    pub fn is_complete(&self) -> bool {
        !self.is_text_missing && self.outline_notice.is_none()
    }
}

#[derive(Default)]
pub struct HarnessInfo {
    pub name: &'static str,
    pub is_default: bool,
    pub version: Option<String>,
    pub folder: Option<String>,
    pub builder: Builder,
}

#[derive(Default)]
pub enum Body {
    Prompt {
        counted: Counted,
        with_trust: Option<TrustGain>,
        last_session: Option<LastSession>,
        /// When only the summary is asked for.
        summary: Option<Box<Summary>>,
    },
    #[default]
    Files,
    /// `files` holds the answer for this path alone. It is empty when a skill was asked for by name.
    Why(String),
    Search(Search),
    AfterReading(AfterReading),
    /// `files` holds this file alone.
    FileBudget(FileBudget),
    Budget(Box<Budget>),
    Folders {
        rows: Vec<FolderCost>,
        tokenizer: Tokenizer,
        context_window: Option<usize>,
    },
    Diff {
        comparison: Comparison,
        tokenizer: Tokenizer,
    },
    /// A verdict for each agent that was asked about.
    Audit(Vec<Verdict>),
    Check(Checked),
    /// Holds what the judge was asked and answered, if the user named a judge.
    Conflicts(Option<Hearing>),
    Compare(compare::Comparison),
    /// Each folder with its comparison. The root is the first.
    CompareAll(Vec<(String, compare::Comparison)>),
}

/// The outcome of a check.
pub struct Checked {
    /// Each folder that was checked, with the tokens of its instruction files and skill list.
    pub stacks: Vec<(String, usize)>,
    /// The instruction files, settings and skill folders that were skipped because they are in samples or templates.
    pub passed_over: Vec<String>,
    /// How many files were read, settings included.
    pub files_read: usize,
    pub unchecked: Vec<Unchecked>,
    pub passed: bool,
}

/// An agent that was not checked, although the repository has files for it.
pub struct Unchecked {
    pub agent: &'static str,
    /// Whether `--harness` accepts it.
    pub is_supported: bool,
    pub paths: Vec<String>,
}

impl Checked {
    pub fn is_empty(&self, report: &Report) -> bool {
        self.files_read == 0 && report.findings.is_empty()
    }

    /// Says which agents were left out, and how to check them. `show` writes a path.
    pub fn omissions(&self, show: impl Fn(&str) -> String) -> Vec<String> {
        let describe = |unchecked: &Unchecked| {
            let paths: Vec<_> = unchecked.paths.iter().map(|path| show(path)).collect();
            format!("{} ({})", unchecked.agent, phrase::some_of(&paths, 2))
        };
        let (supported, others): (Vec<_>, Vec<_>) = self.unchecked.iter().partition(|agent| agent.is_supported);
        let list = |agents: &[&Unchecked]| agents.iter().map(|agent| describe(agent)).collect::<Vec<_>>().join(", ");
        let mut lines = Vec::new();
        if let Some(first) = supported.first() {
            let name = if supported.len() == 1 { first.agent } else { "all" };
            lines.push(format!(
                "Not checked: {}. Pass --harness {name}, or set `harnesses` in pi-inspect.toml.",
                list(&supported)
            ));
        }
        if !others.is_empty() {
            lines.push(format!("Not checked, because pi-inspect does not support the agent: {}.", list(&others)));
        }
        lines
    }
}

/// What was sent to a judge, and how much of it was answered.
pub struct Hearing {
    pub requests: usize,
    /// The total tokens of all requests, counted with o200k_base.
    pub tokens: usize,
    pub answered: usize,
    /// How many of the judge's conflicts were discarded because their quotes did not match the files.
    pub dropped: usize,
    /// Why not all requests were answered.
    pub failure: Option<String>,
}

/// What trusting the project would change.
pub struct TrustGain {
    /// How the user can trust the project, such as with a flag.
    pub by: &'static str,
    pub files: usize,
    /// The request's tokens without and with trust. `None` if the prompt cannot be built with trust.
    pub tokens: Option<(usize, usize)>,
}

/// The first request of the folder's newest session, in tokens.
#[derive(Clone, Copy)]
pub struct LastSession {
    pub tokens: usize,
    /// The tokens that extensions and MCP servers added.
    pub added: usize,
    /// The provider's own count, which includes the first message.
    pub by_provider: Option<usize>,
}

/// The price of a request, in dollars for 1,000 requests.
#[derive(Clone, Copy)]
pub struct Cost {
    pub uncached: f64,
    /// `None` when the model has no price for reading from a cache.
    pub cached: Option<f64>,
}

pub struct Summary {
    /// The request with what sessions recorded, or the one that was given. `None` if the rebuilt prompt is all we have.
    pub counted: Option<Counted>,
    pub owners: Vec<Share>,
}

pub struct Budget {
    pub counted: Counted,
    pub sections: Vec<Node>,
    pub tools: Vec<Node>,
    pub on_demand: Vec<Node>,
    /// The tokens of each owner, the largest first. They add up to the request.
    pub owners: Vec<Share>,
    pub plan: Plan,
    /// How often skills and tools were used, if sessions were read.
    pub usage: Option<Usage>,
    pub cost: Option<Cost>,
    /// `None` with `--last-session`, because the whole budget is then that session's.
    pub last_session: Option<LastSession>,
    pub context_window: Option<usize>,
    /// The session file that was counted, with `--last-session`.
    pub session: Option<String>,
    /// The session files from which the text and tools of extensions and MCP servers were copied.
    pub lenders: Vec<String>,
    /// How many levels of the tree a terminal shows.
    pub depth: usize,
}

pub struct FolderCost {
    pub folder: String,
    pub prompt: Size,
    pub tools: Size,
    pub users: Size,
    pub files: usize,
    pub skills: usize,
}
