//! Which files a patch may touch.

use std::ops::Range;

use crate::fix::Draft;
use crate::harness;
use crate::model::{Content, Edit, Fix, Origin};
use crate::platform::path;
use crate::source::{Chooser, Disk};
use crate::text::secrets;

/// Why a fix cannot be in a patch whose paths start at `root`.
pub fn obstacle(fix: &Fix, root: &str, disk: &Disk) -> Option<String> {
    for edit in &fix.edits {
        if let Some(reason) = edit.paths().find_map(|file| of_path(file, edit, root, disk)) {
            return Some(reason);
        }
    }
    let mut alone = Draft::default();
    alone.add(fix);
    if let Err(error) = alone.apply(disk) {
        return Some(format!("{error:#}"));
    }
    fix.edits.iter().find_map(|edit| of_text(edit, disk))
}

fn of_path(file: &str, edit: &Edit, root: &str, disk: &Disk) -> Option<String> {
    let (repo, folder) = (&disk.repo, path::parent(file));
    let is_other_clone = |above: &str| above != repo.root && disk.exists(&path::join(above, ".git"));
    let reason = if harness::is_installed(file) {
        "is in an installed package, so an update would undo the edit".to_owned()
    } else if disk.destination(folder) != folder {
        "is behind a link".to_owned()
    } else if !path::contains(root, file) {
        format!("is outside {}", repo.show_whole(root))
    } else if let Some(clone) = path::ancestors(folder).take_while(|above| *above != root).find(|it| is_other_clone(it))
    {
        format!("is in another git repository. If that is yours, add `--patch-root {}`", repo.show_whole(clone))
    } else if disk.origin(file, Chooser::User) == Origin::Private || file.contains('\u{fffd}') {
        "is private, or cannot be named in a patch".to_owned()
    } else if edit.new_path() == Some(file) && is_ignored(file, disk) && !is_ignored_move(edit, disk) {
        "would be ignored by git".to_owned()
    } else {
        return None;
    };
    Some(format!("{} {reason}", repo.show(file)))
}

/// Whether this file can be patched only if the patch's root is the home folder.
pub fn needs_home_root(file: &str, root: &str, disk: &Disk) -> bool {
    let is_at_home = disk.repo.home.as_ref().is_some_and(|home| path::contains(&disk.real(home), file));
    is_at_home && !path::contains(root, file) && !disk.repo.contains(file) && !harness::is_installed(file)
}

fn is_ignored(file: &str, disk: &Disk) -> bool {
    disk.git_ignores(file).unwrap_or(true)
}

fn is_ignored_move(edit: &Edit, disk: &Disk) -> bool {
    edit.old_path().is_some_and(|from| is_ignored(from, disk))
}

/// Why this edit's text cannot be in a patch. A diff prints the changed lines and one more on each side. Those lines
/// must be exact, so a secret in them cannot be masked.
fn of_text(edit: &Edit, disk: &Disk) -> Option<String> {
    let bytes = match (edit, disk.content(edit.path())) {
        (Edit::Replace { .. } | Edit::Delete { .. }, Ok(Some(Content::File(bytes)))) => bytes,
        _ => Default::default(),
    };
    let name = disk.repo.show(edit.path());
    let Ok(old) = str::from_utf8(&bytes) else { return Some(format!("{name} is not UTF-8")) };
    let printed = match edit {
        Edit::Replace { range, .. } => {
            let start = old.get(..range.start)?.rmatch_indices('\n').nth(1).map_or(0, |(at, _)| at);
            let end = old.get(range.end..)?.match_indices('\n').nth(1).map_or(old.len(), |(at, _)| range.end + at);
            start..end
        }
        _ => 0..old.len(),
    };
    // Search the whole file, because the name that gives a secret away may be on a line that is not printed.
    let mut hidden = secrets_in(edit.path(), old);
    if edit.path().ends_with(".json") && disk.origin(edit.path(), Chooser::User) != Origin::Team {
        hidden.extend(secrets::in_json_tables(old));
    }
    let is_printed = hidden.iter().any(|secret| secret.start < printed.end && printed.start < secret.end);
    (is_printed || has_secret(edit.path(), edit.text())).then(|| format!("the diff of {name} would show a secret"))
}

pub fn has_secret(file: &str, text: &str) -> bool {
    !secrets_in(file, text).is_empty()
}

/// The secrets in a file's text. Prose is full of placeholders such as `key={id}` and `Bearer $TOKEN`, so in prose a
/// value counts only if it has both letters and digits.
fn secrets_in(file: &str, text: &str) -> Vec<Range<usize>> {
    let looks_real = |value: &str| {
        value.contains(|next: char| next.is_ascii_digit())
            && value.contains(char::is_alphabetic)
            && !value.contains(['$', '{', '<', '('])
    };
    secrets::find(text).into_iter().filter(|value| !file.ends_with(".md") || looks_real(&text[value.clone()])).collect()
}
