//! Checks whether a cited path exists, and finds where a change has moved it.

use itertools::Itertools;

use super::reference::{Form, ending, is_placeholder};
use super::tree::{SIBLINGS, Tree, resolve_in};
use super::{Citing, Missing, States, evidence};
use crate::platform::path;
use crate::source::{Kind, Node};

/// The maximum number of new files whose text is compared with a deleted file.
const COMPARED: usize = 20;

/// Looks up a cited path. Returns `None` if there is nothing to report.
pub fn look_up(written: &str, form: Form, citing: &Citing, states: &States) -> Option<Missing> {
    let (now, name) = (&states.now, written.trim_end_matches('/').rsplit('/').next()?);
    // Most words are not paths. They are reported only if this change removed a file of that name.
    if !evidence::may_be_found(written, form)
        && states.before.as_ref().is_none_or(|before| before.namesakes(name).paths.is_empty())
    {
        return None;
    }
    if !matches!(form, Form::Link | Form::Listed(_)) && now.has_end(written) {
        return None;
    }
    let bases = if let Form::Listed(_) = form { &[now.disk.repo.root.as_str()] } else { &citing.bases[..] };
    let places = bases.iter().map(|base| resolve_in(base, written));
    let places: Vec<_> = places.filter(|place| now.disk.repo.contains(place)).collect();
    if let Some(found_at) = places.iter().find(|place| now.has(place)) {
        return wrong_depth(written, form, found_at, citing, now);
    }
    if places.is_empty() {
        return None;
    }
    let old_place = states.before.as_ref().and_then(|before| old_place(written, form, &places, before));
    if let Some((before, old_place)) = states.before.as_ref().zip(old_place) {
        let base = citing.bases.iter().find(|base| resolve_in(base, written) == old_place);
        return Some(Missing { base: base.map(|base| (*base).to_owned()), ..removed(&old_place, before, now)? });
    }
    let is_short_form = written.contains('/') && !written.starts_with('.') && now.has_end(written);
    let missing = evidence::judge(written, form, &places, citing, now).filter(|_| !is_short_form)?;
    // Git's ignore rules are slow to evaluate, so they are checked last.
    (!places.iter().any(|place| now.disk.may_lie_unseen(place))).then_some(missing)
}

/// The cause that a missing path may share with many others: its folder has moved, or does not exist.
pub fn folder_cause(written: &str, missing: &Missing, citing: &Citing, now: &Tree) -> Option<String> {
    let written = written.trim_end_matches('/');
    let Some(suggestion) = &missing.suggestion else {
        let (folder, _) = written.rsplit_once('/')?;
        let exists = citing.bases.iter().any(|base| now.has(&resolve_in(base, folder)));
        return (!exists).then(|| format!("there is no folder {folder}/"));
    };
    // A link that lacks a `../` does not show a move.
    if written.starts_with("../") {
        return None;
    }
    let (mut old, mut new) = (written.split('/').collect_vec(), suggestion.split(['/', '\\']).collect_vec());
    while old.len() > 1 && new.len() > 1 && old.last() == new.last() {
        old.pop();
        new.pop();
    }
    Some(format!("the files of {}/ are now in {}/", old.join("/"), new.join("/")))
}

/// Detects a `../` link that needs more `../`: it is broken from its own folder, but works from a parent folder.
fn wrong_depth(written: &str, form: Form, found_at: &str, citing: &Citing, now: &Tree) -> Option<Missing> {
    if form != Form::Link || !written.starts_with("../") || is_placeholder(written) {
        return None;
    }
    let mut meant = citing.folders.iter().map(|folder| path::resolve(folder, written));
    if meant.any(|place| now.has(&place) || now.disk.may_lie_unseen(&place)) {
        return None;
    }
    let suggestion = Some(now.disk.repo.show(found_at));
    Some(Missing { suggestion, found_at: Some(found_at.to_owned()), ..Missing::default() })
}

fn removed(old: &str, before: &Tree, now: &Tree) -> Option<Missing> {
    if now.disk.git_ignores(old).unwrap_or(true) {
        return None;
    }
    let new = moved_to(old, before, now);
    let found_at = new.clone().filter(|new| is_renamed(old, new, before, now)).or_else(|| by_text(old, before, now));
    let suggestion = found_at.as_ref().or(new.as_ref()).map(|place| now.disk.repo.show(place));
    Some(Missing { was_there: true, suggestion, found_at, ..Missing::default() })
}

/// Finds where a deleted file went by comparing its text with new files that have the same extension. Returns `None`
/// unless exactly one matches.
fn by_text(old: &str, before: &Tree, now: &Tree) -> Option<String> {
    let alike = now.added_since(before).iter().filter(|new| ending(new) == ending(old)).take(COMPARED);
    alike.filter(|new| is_renamed(old, new, before, now)).exactly_one().ok().cloned()
}

/// Like git, treats a file as renamed if at least half of its lines are in the new file. A folder is renamed if at
/// least half of its entries are in the new folder.
fn is_renamed(old: &str, new: &str, before: &Tree, now: &Tree) -> bool {
    if before.disk.kind(old) == Kind::Folder {
        let children = before.children(old);
        let kept = children.iter().take(COMPARED).filter(|child| now.has(&path::join(new, &child.name))).count();
        return kept > 0 && kept * 2 >= children.len().min(COMPARED);
    }
    let (Ok(old), Ok(new)) = (before.disk.read(old), now.disk.read(new)) else { return false };
    let new_lines: rustc_hash::FxHashSet<_> = new.lf_text().lines().collect();
    let kept = old.lf_text().lines().filter(|line| new_lines.contains(line)).count();
    kept > 0 && kept * 2 >= old.lf_text().lines().count().max(new_lines.len())
}

fn old_place(written: &str, form: Form, places: &[String], before: &Tree) -> Option<String> {
    if let Some(place) = places.iter().find(|place| before.has(place)) {
        return Some(place.clone());
    }
    // A bare name that existed only in another folder may not be a path: `test/` can be a branch prefix.
    let is_bare = !written.trim_end_matches('/').contains('/');
    if is_bare && (form != Form::Code || ending(written).is_none()) || !before.has_end(written) {
        return None;
    }
    let end = format!("/{}", written.trim_start_matches("./").trim_end_matches('/'));
    let namesakes = before.namesakes(end.rsplit('/').next()?);
    namesakes.paths.iter().find(|file| path::forward_slashes(file).ends_with(&end)).cloned()
}

/// Guesses where `old` moved: to a new entry with the same name, or else to a new file in the same folder with the same
/// text or a similar name.
fn moved_to(old: &str, before: &Tree, now: &Tree) -> Option<String> {
    let (folder, name) = (path::parent(old), path::name(old));
    let namesakes = now.namesakes(name);
    for above in path::ancestors(folder).take_while(|above| now.disk.repo.contains(above)) {
        let mut new = namesakes.below(above).iter().take(COMPARED).filter(|file| !before.has(file));
        if let Some(first) = new.next() {
            return new.next().is_none().then(|| first.clone());
        }
    }
    let (children, was_folder) = (now.children(folder), before.disk.kind(old) == Kind::Folder);
    let alike = children.iter().take(SIBLINGS).filter(|child| (child.node == Node::Folder) == was_folder);
    let new: Vec<_> =
        alike.map(|child| path::join(folder, &child.name)).filter(|file| !before.has(file)).take(COMPARED).collect();
    let old_text = (!new.is_empty()).then(|| before.disk.read(old).ok()).flatten();
    let has_its_text = |file: &&String| {
        old_text.as_ref().is_some_and(|old| now.disk.read(file).is_ok_and(|document| document.text == old.text))
    };
    let has_its_name = |file: &&String| strsim::jaro_winkler(name, path::name(file)) > 0.85;
    new.iter().find(has_its_text).or_else(|| new.iter().find(has_its_name)).cloned()
}
