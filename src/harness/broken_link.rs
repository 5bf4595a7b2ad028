//! Detects symlinks that keep a file or a skill from loading: broken links, and links checked out as text files.

use crate::model::{FileKind, Location, Misreading, MisreadingKind};
use crate::platform::{MAX_PATH, path};
use crate::source::{Disk, Kind};

/// Checks `file`, a path where the agent looks for instructions or skills. `kind` is what is at that path.
pub fn diagnose(disk: &Disk, file: &str, kind: Kind, role: FileKind) -> Option<Misreading> {
    match kind {
        _ if !role.is_instruction() && role != FileKind::Skill => None,
        Kind::Missing => dangling(disk, file),
        Kind::File => as_text(disk, file, role),
        _ => None,
    }
}

fn dangling(disk: &Disk, file: &str) -> Option<Misreading> {
    let (link, target) = disk.dangling_link(file)?;
    // The target may exist on other machines, if it is something that gets installed or built and is not in git.
    if disk.is_sealed() && disk.may_lie_unseen(&target) {
        return None;
    }
    let (name, target) = (disk.repo.show(link), disk.repo.show(&target));
    let message = format!("{name} is a link to {target}, which does not exist, so nothing is loaded from it");
    Some(misreading(link, message, "Point the link at the new place, or remove it."))
}

/// Detects a link checked out as text. Without symlink support, as on Windows, git writes the target into a file.
fn as_text(disk: &Disk, file: &str, role: FileKind) -> Option<Misreading> {
    let name = path::name(file);
    let stands_for_folder = !name.contains('.') && [name, path::name(path::parent(file))].contains(&"skills");
    if role == FileKind::Skill && !stands_for_folder && name != "SKILL.md" {
        return None;
    }
    let document = disk.read(file).ok().filter(|document| document.text.len() <= MAX_PATH)?;
    let written = document.text.trim();
    if written.is_empty() || written.contains(['\n', '\r']) {
        return None;
    }
    let target = path::resolve(path::parent(file), written);
    let wanted = if stands_for_folder { Kind::Folder } else { Kind::File };
    if target == file || !(written.starts_with("../") && !written.contains(' ') || disk.kind(&target) == wanted) {
        return None;
    }
    let message = format!(
        "{} contains only the path {written}: it is a link that was checked out as text, so its target is not loaded",
        disk.repo.show(file)
    );
    let fix = "Run `git config core.symlinks true` (on Windows, with Developer Mode on). Then delete the file and \
               restore it with git. If the file is committed as text, replace it with a link or a copy of the target.";
    Some(misreading(file, message, fix))
}

fn misreading(file: &str, message: String, fix: &str) -> Misreading {
    Misreading {
        kind: MisreadingKind::BrokenLink,
        message,
        cause: Some(fix.to_owned()),
        fix: fix.to_owned(),
        places: vec![Location::file(file)],
    }
}
