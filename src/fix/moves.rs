//! Moves a file, or a skill's folder, to the place or the name that the agent looks for.

use super::{Workspace, links};
use crate::model::{Edit, FileKind, Fix};
use crate::platform::path;
use crate::source::{Disk, Node};

/// The most files that one fix moves. A larger folder probably holds more than a skill.
const FILES: usize = 200;

pub fn for_file(file: &str, workspace: &Workspace) -> Option<Fix> {
    let entry = workspace.skipped.get(file)?;
    let to = entry.skip.as_ref()?.belongs_at.as_deref()?;
    // A skill's folder is often reached through a link.
    let real = |file: &str| path::join(&workspace.disk.destination(path::parent(file)), path::name(file));
    let (from, to) = (real(file), real(to));
    let (old_folder, new_folder) = (path::parent(&from), path::parent(&to));
    let mut edits = vec![Edit::Rename { path: from.clone(), to: to.clone() }];
    if old_folder == new_folder {
        return Some(Fix::safe(format!("Rename {} to {}", workspace.show(&from), path::name(&to)), edits));
    }
    let original = workspace.read(&from).filter(|original| original.path == from)?;
    if path::parent(new_folder) == old_folder {
        // A loose file with no description is more likely a note about the skills.
        original
            .text()
            .lines()
            .take_while(|line| !line.starts_with("# "))
            .find(|line| line.starts_with("description:"))?;
        edits.extend(
            links::rebased(&original, 0..original.text().len(), new_folder)
                .into_iter()
                .map(|(range, text)| original.replace(range, &text)),
        );
    } else if entry.kind == FileKind::Skill {
        edits.clear();
        move_folder(old_folder, new_folder, workspace.disk, &mut edits)?;
        let title = format!("Move {} to {}", workspace.show(old_folder), workspace.show(new_folder));
        return (!workspace.disk.exists(new_folder)).then(|| Fix::safe(title, edits));
    }
    Some(Fix::safe(format!("Move {} to {}", workspace.show(&from), workspace.show(&to)), edits))
}

/// Adds the edits that move a whole folder. `None` if the folder holds a link, because a move could break the link.
fn move_folder(from: &str, to: &str, disk: &Disk, edits: &mut Vec<Edit>) -> Option<()> {
    for child in disk.list(from).ok()?.iter() {
        let (path, to) = (path::join(from, &child.name), path::join(to, &child.name));
        match child.node {
            Node::File if edits.len() < FILES => edits.push(Edit::Rename { path, to }),
            Node::Folder if child.name != ".git" => move_folder(&path, &to, disk, edits)?,
            _ => return None,
        }
    }
    Some(())
}
