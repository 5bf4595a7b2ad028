//! Checks whether a cited path exists, and guesses where a missing one has moved.

use super::tree::Tree;
use super::{Missing, States};
use crate::model::Severity;
use crate::platform::path;
use crate::source::{Kind, Node};
use crate::text::reference::{Form, ending, is_placeholder};

const SOURCE_ENDINGS: [&str; 40] = [
    "astro", "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "css", "dart", "erl", "ex", "exs", "go", "h", "hpp", "hs",
    "java", "js", "jsx", "kt", "lua", "m", "mjs", "mts", "php", "pl", "ps1", "py", "rb", "rs", "scala", "scss", "sh",
    "svelte", "swift", "ts", "tsx", "vue", "zig",
];

/// The maximum number of folder entries whose names are compared with a missing path.
const SIBLINGS: usize = 2_000;

/// The maximum number of new files whose text is compared with a deleted file.
const COMPARED: usize = 20;

/// Groups of file extensions that count as the same kind of file.
const KINDS: [&[&str]; 2] = [&["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"], &["c", "cc", "cpp", "h", "hpp"]];

/// These names are so common that two files with the same one are often unrelated.
const COMMON_STEMS: [&str; 12] =
    ["index", "main", "mod", "__init__", "config", "settings", "package", "readme", "skill", "agents", "claude", ""];

/// `bases` are the folders where the path may start, the nearest first. `None` if there is nothing to report.
pub fn look_up(written: &str, form: Form, bases: &[&str], states: &States) -> Option<Missing> {
    let (now, name) = (&states.now, written.trim_end_matches('/').rsplit('/').next()?);
    // A bare word, file name or folder is reported only if this change removed it.
    let is_vague = form == Form::Word || form == Form::Code && (!written.contains('/') || ending(written).is_none());
    if is_vague && states.before.is_none() {
        return None;
    }
    if form == Form::Word && states.before.as_ref().is_some_and(|before| before.namesakes(name).paths.is_empty()) {
        return None;
    }
    if form != Form::Link && now.has_end(written) {
        return None;
    }
    let places = bases.iter().map(|base| path::resolve(base, &format!("./{written}")));
    let places: Vec<_> = places.filter(|place| now.disk.repo.contains(place)).collect();
    if places.is_empty() || places.iter().any(|place| now.has(place)) {
        return None;
    }
    let old_place = states.before.as_ref().and_then(|before| old_place(written, form, &places, before));
    let is_short_form = written.contains('/') && !written.starts_with('.') && now.has_end(written);
    if old_place.is_none() && is_short_form {
        return None;
    }
    if old_place.as_ref().is_some_and(|place| now.disk.git_ignores(place).unwrap_or(true)) {
        return None;
    }
    if let Some((before, old_place)) = states.before.as_ref().zip(old_place) {
        let suggestion = moved_to(&old_place, before, now).map(|place| now.disk.repo.show(&place));
        return Some(Missing { was_there: true, suggestion, ..Missing::default() });
    }
    let among_its_kind = places.iter().find(|place| is_among_its_kind(place, now));
    let namesake = only_namesake(name, bases, now);
    let is_in_subfolder =
        |file: &String| places.iter().any(|place| path::parent(place) == path::parent(path::parent(file)));
    let has_siblings = among_its_kind.is_some() || namesake.as_ref().is_some_and(is_in_subfolder);
    let new_place = among_its_kind.and_then(|place| with_other_ending(place, now)).or(namesake);
    let is_note = severity(written, form, has_siblings, new_place.is_some())? == Severity::Note;
    // Git's ignore rules are slow to evaluate, so they are checked last.
    if places.iter().any(|place| now.disk.may_lie_unseen(place)) {
        return None;
    }
    Some(Missing { is_note, suggestion: new_place.map(|place| now.disk.repo.show(&place)), ..Missing::default() })
}

/// The severity for a path that was already missing before this change. `None` if it is not reported.
fn severity(written: &str, form: Form, has_siblings: bool, has_new_place: bool) -> Option<Severity> {
    let ending = ending(written);
    match form {
        _ if is_placeholder(written) => None,
        // A link that starts with `/` or has no file extension may be the URL of a web page.
        Form::Link if written.starts_with('/') => has_siblings.then_some(Severity::Warning),
        Form::Link => (ending.is_some() || written.ends_with('/')).then_some(Severity::Warning),
        Form::Code if !written.trim_start_matches("./").contains('/') => None,
        Form::Code if has_siblings && SOURCE_ENDINGS.contains(&ending?) => Some(Severity::Warning),
        Form::Code => (ending.is_some() && has_new_place).then_some(Severity::Note),
        Form::Word => None,
    }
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

fn is_among_its_kind(place: &str, now: &Tree) -> bool {
    let Some(own) = ending(path::name(place)) else { return false };
    let kind = KINDS.into_iter().find(|kind| kind.contains(&own)).unwrap_or_default();
    let is_alike = |other: &str| other == own || kind.contains(&other);
    now.children(path::parent(place)).iter().take(SIBLINGS).any(|child| ending(&child.name).is_some_and(is_alike))
}

/// `api.ts` for `api.js`.
fn with_other_ending(place: &str, now: &Tree) -> Option<String> {
    let own = ending(place)?;
    let others = KINDS[0].iter().filter(|_| KINDS[0].contains(&own));
    others.map(|other| format!("{}{other}", &place[..place.len() - own.len()])).find(|file| now.has(file))
}

/// The entry with this name under the nearest base folder that has one, if there is only one.
fn only_namesake(name: &str, bases: &[&str], now: &Tree) -> Option<String> {
    if COMMON_STEMS.iter().any(|stem| name.split('.').next().is_some_and(|own| own.eq_ignore_ascii_case(stem))) {
        return None;
    }
    let namesakes = now.namesakes(name);
    for base in bases {
        match namesakes.below(base) {
            [] => {}
            [only] => return Some(only.clone()),
            _ => return None,
        }
    }
    None
}

/// A new entry with the old one's name, or else a new file in the same folder with the same text or a similar name.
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
