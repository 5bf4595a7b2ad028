//! The verdict of an audit.

use crate::model::Location;
use crate::phrase;
use crate::repo::Repo;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub text: String,
    pub place: Option<Location>,
    pub brief: Brief,
}

/// How an item appears in the summary.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Brief {
    /// The whole text is shown, because no finding mentions it.
    Whole,
    /// Only these words are shown, because a warning or an error has the details.
    Alarm(&'static str),
    /// A context file that is sent to the model.
    Sent,
}

#[derive(Default)]
pub struct Verdict {
    pub harness: &'static str,
    pub version: Option<String>,
    /// This list and `with_trust` are sorted with the most dangerous item first.
    pub without_trust: Vec<Item>,
    /// How to start the harness so that nothing that was found has an effect.
    pub keep_out: String,
    pub with_trust: Vec<Item>,
    pub here_and_now: Vec<Item>,
    /// Files that take effect only in agents that were not audited.
    pub other_agents: Vec<Item>,
    /// Whether one of those agents could be audited.
    pub can_audit_more: bool,
    pub folders: usize,
    pub read: Vec<String>,
    pub not_read: Vec<Item>,
    /// What installing the folder would do, under any agent. Only the first verdict has this list.
    pub if_installed: Vec<IfInstalled>,
    /// The archive or npm package that was unpacked for the audit, as the user named it.
    pub archive: Option<String>,
    pub since: Option<Since>,
}

impl Verdict {
    pub const ONLY_SEARCHED: &str = "this code was searched only for three hostile behaviors";

    /// The files that were not read at all. The closing line of a report already says that code is only searched.
    pub fn wholly_unread(&self) -> impl Iterator<Item = &Item> {
        self.not_read.iter().filter(|item| item.text != Self::ONLY_SEARCHED)
    }

    pub const NOTHING_READ: &str = "The audit read no file, so it says nothing about this folder's content.";
}

/// The revision that an audit is compared with.
pub struct Since {
    pub revision: String,
    /// The files that were read, and are new or have changed.
    pub changed: Vec<String>,
}

/// What a skill, a package, a plugin or a marketplace would do once it is installed.
pub struct IfInstalled {
    pub kind: &'static str,
    pub name: Option<String>,
    pub folder: String,
    /// The agent whose loading rules were used to read and count this item.
    pub harness: &'static str,
    /// What it would run or change, the most dangerous first.
    pub effects: Vec<Item>,
    pub skills: usize,
    /// The tokens that the item adds to every request, counted with o200k_base.
    pub tokens: usize,
    /// False if the item's code can add more tokens.
    pub is_complete: bool,
}

impl IfInstalled {
    pub fn title(&self, repo: &Repo) -> String {
        let name = self.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        let place = if self.folder == repo.root { String::new() } else { format!(" in {}", repo.show(&self.folder)) };
        format!("If you install the {}{name}{place}", self.kind)
    }

    /// Describes what an install adds to every request, as a phrase that starts with "gains".
    pub fn cost(&self) -> String {
        let (tokens, skills) = (phrase::count(self.tokens, "token"), phrase::count(self.skills, "skill"));
        let known = match (self.tokens, self.skills) {
            (0, _) => "gains no skill and no instruction file".to_owned(),
            (_, 0) => format!("gains about {tokens} in {}", self.harness),
            _ => format!("gains about {tokens} in {} ({skills})", self.harness),
        };
        if self.is_complete { known } else { format!("{known}; its code can add more text and tools") }
    }
}
