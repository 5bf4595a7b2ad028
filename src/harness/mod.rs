//! Says what a harness would load, what it would not, and why. It neither formats nor judges.

pub mod dialect;
mod loader;
mod loadout;
mod near_miss;
pub mod pi;
pub mod tiny_agent;
mod user_setup;
mod why;

use anyhow::Result;
use rustc_hash::FxHashSet;

pub use loader::Loader;
pub use loadout::*;
pub use user_setup::UserSetup;
pub use why::why;

use crate::platform::path;
use crate::source::{Disk, Node};

/// What the later stages need to know about a harness.
pub struct Profile {
    pub name: &'static str,
    /// Tags that enclose the user's text in the prompt.
    pub wrappers: &'static [&'static str],
    /// Tags of the harness's own sections.
    pub sections: &'static [&'static str],
    /// How to start it in an untrusted clone.
    pub keep_out: &'static str,
    pub unlist_skill: &'static str,
    pub drop_tool: fn(&str) -> String,
}

/// The prompt and tools that a harness recorded when it last ran.
pub struct Record {
    pub path: String,
    /// The install that its prompt cites.
    pub install: Option<String>,
    /// Names and texts, in prompt order.
    pub sections: Vec<(String, String)>,
    pub tools: Vec<serde_json::Value>,
}

pub trait Harness: Sync {
    fn profile(&self) -> &'static Profile;

    /// Present when its version is not one whose rules we know.
    fn version_caveat(&self) -> Option<String> {
        None
    }

    /// What loads when the harness starts in the loader's folder.
    fn load(&self, loader: &mut Loader);

    /// After [`Self::load`]: files that their authors may expect to load, where the harness never looks.
    fn near_misses(&self, loader: &mut Loader);

    /// After [`Self::load`]: what else the folder can run, install, redirect or put before the model.
    fn capabilities(&self, loader: &mut Loader);

    /// Whether a folder with an entry of this name can have a prompt of its own.
    fn shapes_prompt(&self, name: &str) -> bool;

    /// The trust decision alone. It reads no file of the repository.
    fn trust(&self, loader: &mut Loader) -> Trust;

    /// The user's global skills, appended text and extensions alone.
    fn load_user_setup(&self, loader: &mut Loader);

    /// Why an existing file that no other answer mentions is not in the prompt.
    fn why_not(&self, loader: &Loader, file: &str) -> Skip;

    fn last_record(&self, loader: &mut Loader) -> Result<Record>;
}

/// What loads, and nothing more.
pub fn load(harness: &dyn Harness, disk: &Disk, cwd: &str, assumed_trust: Option<bool>) -> Loadout {
    let mut loader = Loader::new(disk, cwd, assumed_trust);
    harness.load(&mut loader);
    loader.finish()
}

/// What loads, with what trust would add and the near misses.
pub fn explain(harness: &dyn Harness, disk: &Disk, cwd: &str) -> Loadout {
    let mut loader = Loader::new(disk, cwd, None);
    harness.load(&mut loader);
    if !loader.loadout.trust.trusted {
        add_withheld(&mut loader, load(harness, disk, cwd, Some(true)));
    }
    harness.near_misses(&mut loader);
    loader.finish()
}

/// All that the folder can do once trusted.
pub fn expose(harness: &dyn Harness, disk: &Disk, cwd: &str) -> Loadout {
    let mut loader = Loader::new(disk, cwd, Some(true));
    harness.load(&mut loader);
    harness.capabilities(&mut loader);
    let skills = loader.loadout.usable_skills().map(|(entry, _)| entry.path.clone());
    for file in skills.filter(|file| path::name(file) == "SKILL.md" && path::contains(cwd, file)).collect::<Vec<_>>() {
        probe_links_below(&mut loader, path::parent(&file));
    }
    loader.finish()
}

/// A skill can tell the model to open any file beside it, so a link there leads out as well as the skill's own.
fn probe_links_below(loader: &mut Loader, top: &str) {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        for child in loader.list(&folder).iter().filter(|child| child.name != "node_modules" && child.name != ".git") {
            match child.node {
                Node::Folder => folders.push(path::join(&folder, &child.name)),
                Node::Link => drop(loader.probe(&path::join(&folder, &child.name), FileKind::Other)),
                Node::File | Node::Special => {}
            }
        }
    }
}

fn add_withheld(loader: &mut Loader, trusted: Loadout) {
    let Loadout { trust, files, consulted, misreadings, .. } = &loader.loadout;
    let fix = match trust.decided_by {
        Decider::Flag => "Pass --approve in place of --no-approve.",
        Decider::Undecided => "Pass --approve, or start the agent here and trust the folder.",
        _ => "Pass --approve, or change that entry.",
    };
    let withheld =
        Skip { decided_by: trust.place.clone(), ..Skip::new(Cause::Untrusted, "the project is not trusted", fix) };
    let seen = files.iter().map(|entry| &entry.path).chain(consulted.iter().map(|(file, _)| file));
    let seen: FxHashSet<String> = seen.cloned().collect();
    let new_misreadings: Vec<_> =
        trusted.misreadings.iter().filter(|misreading| !misreadings.contains(misreading)).cloned().collect();
    for entry in trusted.files.iter().filter(|entry| !seen.contains(&entry.path)) {
        loader.add(entry.clone().skipped(entry.skip.clone().unwrap_or_else(|| withheld.clone())));
    }
    for (file, purpose) in trusted.consulted.iter().filter(|(file, _)| !seen.contains(file)) {
        match *purpose {
            Purpose::Settings => loader.skip(file, FileKind::Settings, Scope::Project, withheld.clone()),
            Purpose::Extension => loader.skip(file, FileKind::Extension, Scope::Project, withheld.clone()),
            Purpose::Manifest | Purpose::TrustStore | Purpose::IgnoreRules => {}
        }
    }
    loader.loadout.misreadings.extend(new_misreadings);
    loader.loadout.escaped.extend(trusted.escaped.iter().cloned());
    loader.loadout.if_trusted = Some(Box::new(trusted));
}
