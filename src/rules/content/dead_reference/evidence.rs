//! Decides whether to report a cited path that was already missing before this change.
//!
//! Most missing paths are examples, build outputs or files of other projects. So a path is reported only with evidence
//! that it belongs in this repository.

use super::reference::{Form, Reference, Target, ending, is_placeholder};
use super::tree::{SIBLINGS, Tree, resolve_in};
use super::{Citing, Missing};
use crate::platform::path;
use crate::text::is_one_of;

const SOURCE_ENDINGS: [&str; 40] = [
    "astro", "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "css", "dart", "erl", "ex", "exs", "go", "h", "hpp", "hs",
    "java", "js", "jsx", "kt", "lua", "m", "mjs", "mts", "php", "pl", "ps1", "py", "rb", "rs", "scala", "scss", "sh",
    "svelte", "swift", "ts", "tsx", "vue", "zig",
];

/// Groups of file extensions that count as the same kind of file.
const KINDS: [&[&str]; 2] = [&["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"], &["c", "cc", "cpp", "h", "hpp"]];

/// These names are so common that two files with the same one are often unrelated.
const COMMON_STEMS: [&str; 12] =
    ["index", "main", "mod", "__init__", "config", "settings", "package", "readme", "skill", "agents", "claude", ""];

/// Folders and files that a build or a run creates.
const OUTPUTS: &str = "bin build builds cache coverage data dist generated logs memories memory out output outputs \
                       reports results sessions state target tmp worktrees";

/// A quick test, before any lookup: whether `judge` could report this text.
pub fn may_be_found(written: &str, form: Form) -> bool {
    let is_bare = !written.trim_start_matches("./").trim_end_matches('/').contains('/');
    match form {
        Form::Word => false,
        Form::Code => !is_bare || matches!(ending(written), Some("js" | "jsx")),
        Form::Link | Form::Script | Form::Listed(_) => true,
    }
}

/// Returns the details to report, or `None` if the evidence is too weak. `places` are the absolute paths that `written`
/// may refer to. None of them exists.
pub fn judge(written: &str, form: Form, places: &[String], citing: &Citing, now: &Tree) -> Option<Missing> {
    let parts: Vec<_> = written.trim_start_matches("./").trim_end_matches('/').split('/').collect();
    let name = *parts.last()?;
    // `core/model/Config` is a type, and `App\Http` is a namespace.
    let is_symbol =
        form == Form::Code && !written.ends_with('/') && !name.contains('.') && name.contains(char::is_uppercase);
    // `a.h/.cpp` and `a.ts/b.ts` each name two files.
    let is_list = parts.iter().rev().skip(1).any(|part| is_source(part));
    if is_symbol || is_list || is_placeholder(written) {
        return None;
    }
    let warning = |new_place: Option<&String>| {
        Some(Missing { suggestion: new_place.map(|place| now.disk.repo.show(place)), ..Missing::default() })
    };
    if parts.len() == 1 && (form == Form::Code || form == Form::Script && !written.starts_with("./")) {
        let twin = typescript_twin(name, citing, now).filter(|_| form == Form::Code)?;
        return warning(Some(&twin));
    }
    if let Some(found_at) = places.iter().find_map(|place| now.in_other_case(place)) {
        return Some(Missing { found_at: Some(found_at.clone()), ..warning(Some(&found_at))? });
    }
    let among_its_kind = places.iter().find(|place| is_among_its_kind(place, now));
    let namesake = only_namesake(name, &citing.bases, now);
    if namesake.as_ref().is_some_and(|file| is_template_for(&parts, file, now)) {
        return None;
    }
    let is_in_subfolder =
        |file: &String| places.iter().any(|place| path::parent(place) == path::parent(path::parent(file)));
    let has_siblings = among_its_kind.is_some() || namesake.as_ref().is_some_and(is_in_subfolder);
    let has_moved =
        namesake.as_ref().is_some_and(|file| is_same_file(&parts, file) && !is_from_outside(&parts, file, now));
    let new_place = among_its_kind.and_then(|place| with_other_ending(place, now)).or(namesake);
    let is_source = is_source(name);
    let is_document = ending(name) == Some("md");
    let is_output = parts.iter().any(|part| is_one_of(OUTPUTS, part.trim_end_matches(".md")));
    let is_own = among_its_kind == places.first();
    let is_sure = match form {
        // A link that starts with `/` or has no file extension may be the URL of a web page.
        Form::Link if written.starts_with('/') => has_siblings,
        Form::Link => ending(written).is_some() || written.ends_with('/'),
        // The folder that a command runs in, or that an import is written in, is not known.
        Form::Script | Form::Code if parts[0] == ".." && is_source => false,
        // If a skill cites no source file of this repository, its paths are probably examples.
        Form::Script | Form::Code if is_source && citing.is_generic && new_place.is_none() && !is_own => false,
        // In a skill, `./run.sh` is often a sample script of whatever project uses the skill.
        Form::Script => is_source && has_siblings && (!citing.is_skill || parts.len() > 1 || new_place.is_some()),
        Form::Word => false,
        // A name that starts with a dot is often a personal file.
        Form::Listed(_) if name.starts_with('.') => false,
        Form::Listed(_) => is_source || !is_output && (is_document || has_siblings || written.ends_with('/')),
        Form::Code if is_source && has_siblings || has_moved && (is_source || is_document) => true,
        Form::Code if is_output => false,
        // Skills are copied between repositories, and many create documents. So report only a missing Markdown file
        // that appears to belong to the skill.
        Form::Code if citing.is_skill => is_document && has_siblings && (new_place.is_some() || is_own),
        // If there is no `backend` folder, `backend` in `backend/AGENTS.md` is often the name of a repository.
        Form::Code if citing.instruction_names.contains(name) => {
            (parts.len() > 2 || !parts[0].starts_with('.')) && has_its_top(&parts, citing, now)
        }
        Form::Code if is_source || is_document => has_siblings || lost_its_folder(&parts, citing, now),
        // Git stores no empty folder, and a folder may be meant for future code. So warn only if it has moved.
        Form::Code if !name.contains('.') && is_lost_folder(written, &parts, places, now) => {
            return Some(Missing { is_note: new_place.is_none(), ..warning(new_place.as_ref())? });
        }
        Form::Code => false,
    };
    if is_sure {
        return warning(new_place.as_ref());
    }
    let is_note = form == Form::Code && ending(name).is_some() && new_place.is_some();
    warning(new_place.as_ref()).filter(|_| is_note).map(|missing| Missing { is_note, ..missing })
}

/// Whether the reference is the full path of a source file that exists.
pub fn cites_our_source(reference: &Reference, now: &Tree) -> bool {
    let Target::Path(written, Form::Code) = &reference.target else { return false };
    is_source(written)
        && written.contains('/')
        && !written.contains("..")
        && now.has(&resolve_in(&now.disk.repo.root, written))
}

fn is_source(name: &str) -> bool {
    ending(name).is_some_and(|ending| SOURCE_ENDINGS.contains(&ending))
}

/// Whether `namesake`, the only file with the cited name, is the cited file after a move. That is assumed if its
/// folder's name also matches, or if the file name has three or more words.
fn is_same_file(parts: &[&str], namesake: &str) -> bool {
    let [.., folder, name] = parts else { return false };
    path::name(path::parent(namesake)) == *folder || name.matches(['-', '_']).count() >= 2
}

/// Whether `namesake` is the template that the cited file will be made from.
fn is_template_for(parts: &[&str], namesake: &str, now: &Tree) -> bool {
    let is_template = |name: &str| name.eq_ignore_ascii_case("templates") || name.eq_ignore_ascii_case("template");
    now.disk.repo.relative(namesake).split('/').any(is_template) && !parts.iter().copied().any(is_template)
}

/// Whether the path may start with the repository's own name (`acme/shop/src/a.ts` for `src/a.ts`), with a variable
/// (`ROOT/src/a.ts`), or with the name of a package (`ui/src/a.dart` for `packages/ui/lib/src/a.dart`).
fn is_from_outside(parts: &[&str], namesake: &str, now: &Tree) -> bool {
    let repo = &now.disk.repo;
    let is_variable = parts[0].bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let has_prefix = parts.join("/").ends_with(&format!("/{}", repo.relative(namesake)));
    let is_package = parts.len() > 2 && repo.relative(namesake).split('/').skip(1).any(|folder| folder == parts[0]);
    (is_variable || has_prefix || is_package) && !now.has(&path::join(&repo.root, parts[0]))
}

/// Whether the path's top folder exists but its file name appears nowhere. For `tests/unit/a.ts`, `tests` must exist,
/// and no file may be called `a.ts`.
fn lost_its_folder(parts: &[&str], citing: &Citing, now: &Tree) -> bool {
    let [top, _, .., name] = parts else { return false };
    *top != ".." && has_its_top(parts, citing, now) && now.namesakes(name).paths.is_empty()
}

fn has_its_top(parts: &[&str], citing: &Citing, now: &Tree) -> bool {
    let mut bases = citing.bases.first().into_iter().chain(citing.bases.last());
    bases.any(|base| now.has(&resolve_in(base, parts[0])))
}

/// Whether the path clearly names a missing folder whose parent exists. Without a final slash it may not: `tools/call`
/// may be a method name, and `src/db/users` may be an import of `users.ts`, or stand for `users-*.ts`.
fn is_lost_folder(written: &str, parts: &[&str], places: &[String], now: &Tree) -> bool {
    let name = parts[parts.len() - 1];
    let is_folder = written.ends_with('/') || parts.len() > 2;
    let siblings = places.iter().map(|place| now.children(path::parent(place))).find(|children| !children.is_empty());
    let Some(siblings) = siblings.filter(|_| is_folder && !parts[0].starts_with('.')) else { return false };
    let marks: &[char] = if written.ends_with('/') { &['.'] } else { &['.', '-', '_'] };
    !siblings
        .iter()
        .take(SIBLINGS)
        .any(|child| child.name.strip_prefix(name).is_some_and(|rest| rest.starts_with(marks)))
        && name.ends_with(char::is_alphanumeric)
}

/// Finds the TypeScript file for a JavaScript file name that has no folder: `useMap.ts` for `useMap.js`.
fn typescript_twin(name: &str, citing: &Citing, now: &Tree) -> Option<String> {
    let stem = name.strip_suffix(".js").or(name.strip_suffix(".jsx")).filter(|_| !citing.is_skill)?;
    // A name of one word may be a library or a build's output: `Chart.js`, `server.js`.
    let is_compound = stem.chars().skip(1).any(|next| next.is_ascii_uppercase());
    ["ts", "tsx"]
        .iter()
        .find_map(|ending| only_namesake(&format!("{stem}.{ending}"), &citing.bases, now))
        .filter(|_| is_compound)
}

fn is_among_its_kind(place: &str, now: &Tree) -> bool {
    let Some(own) = ending(path::name(place)) else { return false };
    let kind = KINDS.into_iter().find(|kind| kind.contains(&own)).unwrap_or_default();
    let is_alike = |other: &str| other == own || kind.contains(&other);
    now.children(path::parent(place)).iter().take(SIBLINGS).any(|child| ending(&child.name).is_some_and(is_alike))
}

/// Finds the same JavaScript or TypeScript module under another name: `api.ts` or `api/index.js` for `api.js`.
fn with_other_ending(place: &str, now: &Tree) -> Option<String> {
    let own = ending(place)?;
    let others = KINDS[0].iter().filter(|_| KINDS[0].contains(&own));
    let stem = &place[..place.len() - own.len() - 1];
    let index = path::join(stem, "index");
    others.flat_map(|other| [format!("{stem}.{other}"), format!("{index}.{other}")]).find(|file| now.has(file))
}

/// Searches the base folders for this name, nearest first. Returns the match, or `None` if there are several.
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
