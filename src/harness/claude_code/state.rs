//! The answers that Claude Code has stored in `~/.claude.json`. The file holds credentials too, so only a few keys
//! are taken from it, and nothing but the names of MCP servers is ever shown.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::setup::User;
use crate::harness::Loader;
use crate::model::{Decider, Location, Purpose, Trust};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

#[derive(Default)]
pub struct State {
    /// The folders that are trusted, and those that may import outside files, each with the location of its entry.
    trusted: FxHashMap<String, Location>,
    approved: FxHashMap<String, Location>,
    /// How often each skill was used.
    pub uses: FxHashMap<String, u64>,
    /// The names of the MCP servers that apply to all projects.
    servers: Vec<String>,
    /// For each project, the names of its own MCP servers and the names of the servers that it disables.
    project_servers: FxHashMap<String, (Vec<String>, Vec<String>)>,
}

impl State {
    pub fn read(user: Option<&User>, loader: &mut Loader) -> Arc<Self> {
        let Some(file) = user.map(|user| &user.state).filter(|file| loader.disk.kind(file) == Kind::File) else {
            return Arc::default();
        };
        let Some(document) = loader.peek(file) else { return Arc::default() };
        loader.consult(file, Purpose::TrustStore);
        document.derived(|_| Json::parse(file, &document).map(|json| Self::of(&json)).unwrap_or_default())
    }

    /// The nearest folder at or above this one that has a trusted entry of its own.
    pub fn nearest_trusted<'a>(&self, folder: &'a str) -> Option<&'a str> {
        path::ancestors(folder).find(|above| self.trusted.contains_key(&key_of(above)))
    }

    fn of(json: &Json) -> Self {
        let mut state = Self::default();
        let servers = |holder: &Json| holder.members_at("mcpServers").into_iter().map(|(name, _)| name).collect();
        state.servers = servers(json);
        for (folder, project) in json.members_at("projects") {
            let disabled = project.items_at("disabledMcpServers").iter().filter_map(Json::text).collect();
            state.project_servers.insert(key_of(&folder), (servers(&project), disabled));
            let yes = |key: &str| {
                let answer = project.get(key).filter(|answer| answer.boolean() == Some(true))?;
                Some((key_of(&folder), answer.place().unquoted()))
            };
            state.trusted.extend(yes("hasTrustDialogAccepted"));
            state.approved.extend(yes("hasClaudeMdExternalIncludesApproved"));
        }
        for (skill, usage) in json.members_at("skillUsage") {
            state.uses.extend(usage.get("usageCount").and_then(|count| Some((skill, count.raw().parse().ok()?))));
        }
        state
    }

    pub fn servers(&self, layout: &Layout, with_user: bool, with_local: bool) -> Vec<String> {
        let local = self.project_servers.get(&key_of(&layout.main)).filter(|_| with_local);
        self.servers.iter().filter(|_| with_user).chain(local.into_iter().flat_map(|(own, _)| own)).cloned().collect()
    }

    pub fn disables_server(&self, layout: &Layout, name: &String) -> bool {
        self.project_servers.get(&key_of(&layout.main)).is_some_and(|(_, disabled)| disabled.contains(name))
    }

    pub fn approves_outside_imports(&self, layout: &Layout) -> bool {
        self.approved.contains_key(&key_of(&layout.main))
    }

    pub fn trust(&self, loader: &Loader, layout: &Layout) -> Trust {
        if let Some(trusted) = loader.assumed_trust {
            return Trust { trusted, decided_by: Decider::Flag, reason: "assumed".to_owned(), place: None };
        }
        // Trust is inherited from a parent folder only outside a git repository.
        let reach = if layout.git_root.is_some() { 1 } else { usize::MAX };
        for folder in path::ancestors(&layout.main).take(reach) {
            if let Some(place) = self.trusted.get(&key_of(folder)) {
                let decided_by = if folder == layout.main { Decider::Stored } else { Decider::Inherited };
                let (folder, file) = (loader.disk.repo.show_whole(folder), loader.show(&place.path));
                let reason = format!("the entry for {folder} in {file}");
                return Trust { trusted: true, decided_by, reason, place: Some(place.clone()) };
            }
        }
        let reason = "no decision is stored, but instruction files and skills load without trust".to_owned();
        Trust { trusted: false, decided_by: Decider::Undecided, reason, place: None }
    }
}

/// On Windows, `~/.claude.json` writes folder paths with forward slashes.
fn key_of(folder: &str) -> String {
    path::forward_slashes(&path::key(folder))
}
