//! One launch of Claude Code in one folder: where it looks for files, and which flags and settings disable them.

use std::sync::Arc;

use super::agent_tools::Chosen;
use super::flags::Flags;
use super::layout::{self, Layout};
use super::plugins::installed::Installed;
use super::settings::Settings;
use super::setup::{ClaudeCode, User};
use super::state::State;
use crate::harness::Loader;
use crate::model::{Cause, Location, Scope, Skip};
use crate::platform::{self, path};

pub struct Launch<'a> {
    pub claude: &'a ClaudeCode,
    pub flags: &'a Flags,
    pub user: Option<&'a User>,
    pub layout: Layout,
    pub settings: Settings,
    pub state: Arc<State>,
    pub added_folders: Vec<String>,
    pub plugins: Vec<Installed>,
    pub chosen: Option<Chosen>,
}

/// A folder of skills, commands, subagents or output styles.
pub struct Root {
    pub folder: String,
    pub scope: Scope,
    /// Why this folder is disabled, or `None` if its files load.
    pub off: Option<Skip>,
}

impl<'a> Launch<'a> {
    pub fn new(claude: &'a ClaudeCode, loader: &mut Loader) -> Self {
        let (flags, user, layout) = (&claude.flags, claude.user(loader), Layout::around(loader));
        Self {
            settings: Settings::read(flags, user, &layout, loader),
            state: State::read(user, loader),
            added_folders: flags.add_dir.iter().map(|folder| path::resolve(loader.cwd, folder)).collect(),
            plugins: Vec::new(),
            chosen: None,
            claude,
            flags,
            user,
            layout,
        }
    }

    pub fn home(&self) -> Option<&str> {
        self.user.map(|user| user.home.as_str())
    }

    /// A variable's value, and its location if a settings file sets it. Settings override the environment.
    pub fn variable(&self, name: &str) -> Option<(String, Option<Location>)> {
        match self.settings.get(&["env", name]) {
            Some(value) => {
                Some((value.text().unwrap_or_else(|| value.raw().to_owned()), Some(value.place().unquoted())))
            }
            None => Some((self.user.and_then(|_| platform::variable(name))?, None)),
        }
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.variable(name).is_some_and(|(value, _)| is_yes(&value))
    }

    pub fn off_by_variable(&self, name: &str) -> Option<Skip> {
        let (_, place) = self.variable(name).filter(|(value, _)| is_yes(value))?;
        Some(Skip::new(Cause::SwitchedOff, format!("the variable {name} is set"), "Unset it.").by(place))
    }

    pub fn off_by_mode(&self) -> Option<Skip> {
        self.flags.plain_mode().map(Skip::by_flag)
    }

    /// Why the files of the source `user`, `project` or `local` do not load.
    pub fn off_by_source(&self, source: &str) -> Option<Skip> {
        let left_out = || {
            let reason = format!("--setting-sources leaves out `{source}`");
            Skip::new(Cause::SwitchedOff, reason, format!("Add `{source}` to --setting-sources."))
        };
        self.off_by_mode().or_else(|| (!self.flags.has_source(source)).then(left_out))
    }

    /// Why the model does not have this tool, or `None` if it has it.
    pub fn without_tool(&self, tool: &str) -> Option<Skip> {
        let reason = |by: &str| format!("{by} disables the {tool} tool, so the list for that tool is not sent");
        if let Some(flag) = self.flags.removes_tool(tool) {
            return Some(Skip::new(
                Cause::NoReadingTool,
                reason(flag),
                format!("Change {flag} so that {tool} is allowed."),
            ));
        }
        let by_rule = |rule| Skip::new(Cause::NoReadingTool, reason("a deny rule"), "Remove the rule.").by(rule);
        self.deny_rule(tool).map(by_rule).or_else(|| self.chosen.as_ref()?.without_tool(tool))
    }

    /// The place of a deny rule with exactly this text.
    pub fn deny_rule(&self, text: &str) -> Option<Location> {
        let rules = self.settings.items(&["permissions", "deny"]);
        Some(rules.iter().find(|rule| rule.text().as_deref() == Some(text))?.place().unquoted())
    }

    /// Whether the session is trusted but this place is not. That is true of a project's files above the nearest
    /// trusted folder, and of an untrusted `--add-dir`.
    pub fn is_outside_trust(&self, place: &str, scope: Scope, loader: &Loader) -> bool {
        let is_added = || self.added_folders.iter().any(|folder| path::contains(folder, place));
        self.state.nearest_trusted(loader.cwd).is_some_and(|top| match scope {
            Scope::Project => !path::contains(top, place),
            Scope::Flag => is_added() && self.state.nearest_trusted(place).is_none(),
            _ => false,
        })
    }

    /// The folders with this name: the user's, the project's from the working directory up, and those of `--add-dir`.
    pub fn roots(&self, name: &str, loader: &Loader) -> Vec<Root> {
        let mut roots = Vec::new();
        if let Some(user) = self.user {
            let folder = path::join(&user.config, name);
            roots.push(Root { folder, scope: Scope::Global, off: self.off_by_source("user") });
        }
        let mut add = |holder: &str, scope| {
            roots.push(Root { folder: layout::inside(holder, name), scope, off: self.off_by_source("project") });
        };
        for folder in path::ancestors(loader.cwd).take_while(|folder| Some(*folder) != self.home()) {
            add(folder, Scope::Project);
            if Some(folder) == self.layout.git_root.as_deref() {
                break;
            }
        }
        if self.layout.worktree().is_some_and(|root| !loader.disk.exists(&layout::inside(root, name))) {
            add(&self.layout.main, Scope::Project);
        }
        self.added_folders.iter().for_each(|folder| add(folder, Scope::Flag));
        roots
    }
}

pub fn is_yes(word: &str) -> bool {
    ["1", "true", "yes", "on"].iter().any(|yes| yes.eq_ignore_ascii_case(word.trim()))
}
