//! Lists the files below a folder, as Claude Code does for rules, commands, subagents and output styles.

use rustc_hash::FxHashSet;

use crate::harness::Loader;
use crate::limits;
use crate::model::FileKind;
use crate::platform::path;
use crate::source::Kind;

/// Every file at any depth, in byte order. Links are followed, and a folder is entered once.
pub fn files_below(loader: &mut Loader, top: &str, role: FileKind) -> Vec<String> {
    let mut files = Vec::new();
    if loader.probe(top, role) == Kind::Folder {
        enter(loader, top, role, 0, &mut FxHashSet::default(), &mut files);
    }
    files
}

fn enter(
    loader: &mut Loader,
    folder: &str,
    role: FileKind,
    depth: usize,
    entered: &mut FxHashSet<String>,
    files: &mut Vec<String>,
) {
    if depth >= limits::DEPTH {
        return loader.too_deep(folder);
    }
    if !entered.insert(loader.disk.real(folder)) {
        return;
    }
    for child in loader.list(folder).iter() {
        let file = path::join(folder, &child.name);
        match loader.follow(&file, child, role) {
            Kind::Folder => enter(loader, &file, role, depth + 1, entered, files),
            Kind::File => files.push(file),
            Kind::Missing | Kind::Special | Kind::Outside => {}
        }
    }
}
