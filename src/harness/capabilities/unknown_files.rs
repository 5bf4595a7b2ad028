//! Reports unknown files in an agent's folder, because a newer release of the agent may load them.

use rustc_hash::FxHashSet;

use super::Named;
use crate::harness::Loader;
use crate::model::{CapabilityKind, FileKind, Location, Scope, Skip};
use crate::platform::path;
use crate::source::{Kind, Node};
use crate::text::is_one_of;

/// Files and folders that git, npm or the operating system creates.
const NOT_THE_AGENTS: &str = ".ds_store .git .gitattributes .gitignore .gitkeep node_modules";

/// A settings file with one of these in its name is for people, or for another tool.
const FOR_OTHERS: [&str; 7] = ["example", "sample", "template", "package.", "package-lock.", "pre-commit", "tsconfig"];

/// Reports the files in `folder` that are not in `known`, a list of names separated by spaces. Call this last, because
/// it leaves out the files that are already reported.
pub fn report(loader: &mut Loader, folder: &str, known: &str) {
    let (mut alarming, mut others): (Vec<Named>, Vec<Named>) = (Vec::new(), Vec::new());
    for file in unknown_files(loader, folder, &known.to_lowercase()) {
        let name = path::name(&file).to_lowercase();
        let kind = loader.disk.kind(&file);
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        if kind == Kind::File && ending == "md" && loader.disk.credentials_at(&file).is_none() {
            let reason = "it is in the agent's folder, so the model may read it";
            loader.skip_with_text(&file, FileKind::Reference, Scope::Project, Skip::on_demand(reason));
        }
        let is_for_others = FOR_OTHERS.iter().any(|word| name.contains(word));
        let is_settings = path::parent(&file) == folder && is_one_of("json jsonc json5 toml yaml yml", ending);
        let list = if kind == Kind::Outside || (is_settings && !is_for_others) { &mut alarming } else { &mut others };
        list.push((loader.show(&file), vec![Location::file(&file)]));
    }
    let what = "pi-inspect cannot tell whether the agent uses these settings files or links";
    if let Some(capability) = loader.report_list(CapabilityKind::UnknownSetting, true, alarming, what) {
        capability.is_uncertain = true;
        capability.fix = Some("Look at these files before you start the agent here.".to_owned());
    }
    let what = "unknown files in the agent's folder, which the agent is not known to load by itself";
    loader.report_list(CapabilityKind::Provides, true, others, what);
}

/// The files and links at any depth, except those that were read and those that a command names.
fn unknown_files(loader: &mut Loader, top: &str, known: &str) -> Vec<String> {
    let read = loader.stack.files.iter().map(|entry| &entry.path).chain(loader.stack.configuration());
    let read: FxHashSet<_> = read.filter(|file| path::contains(top, file)).cloned().collect();
    let commands = loader.stack.capabilities.iter().flat_map(|capability| capability.commands.iter().flatten());
    let words =
        commands.flat_map(|command| command.split(|next: char| next.is_whitespace() || "/\\\"';".contains(next)));
    let named: FxHashSet<_> = words.map(str::to_owned).collect();

    let (mut folders, mut files) = (vec![top.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for child in loader.list(&folder).iter() {
            let (file, name) = (path::join(&folder, &child.name), child.name.to_lowercase());
            if (folder == top && is_one_of(known, &name)) || is_one_of(NOT_THE_AGENTS, &name) || read.contains(&file) {
                continue;
            }
            match child.node {
                Node::Folder => folders.push(file),
                Node::File if named.contains(&child.name) => {}
                _ => files.push(file),
            }
        }
    }
    files
}
