//! Fixes for an `@path` import that plainly means an existing file, but is not written as the agent needs it.

use super::Original;
use super::instructions::{Bridge, new_bridge};
use crate::model::{Edit, Fix, Location};
use crate::platform::path;
use crate::source::{Disk, Kind};

/// The longest path to look for after the `@`, in bytes.
const PATH_BYTES: usize = 300;

pub fn mend(file: &Original, place: &Location, name: &str, disk: &Disk) -> Option<Fix> {
    let span = file.find(place)?;
    let start = span.start + file.text()[span].find('@')? + 1;
    let line_end = file.document.line_span(place.line?).end;
    let rest = &file.text()[start..file.text().floor_char_boundary(line_end.min(start + PATH_BYTES)).max(start)];
    let folder = path::parent(&file.path);
    let existing = |written: &str| {
        let written = written.replace("\\ ", " ");
        if let (Some(rest), Some(home)) = (written.strip_prefix("~/"), &disk.repo.home) {
            return Some(path::resolve(home, rest)).filter(|file| disk.kind(file) == Kind::File);
        }
        let from_root = path::resolve(&disk.repo.root, written.trim_start_matches('/'));
        [path::resolve(folder, &written), from_root].into_iter().find(|file| disk.kind(file) == Kind::File)
    };
    // The longest path that exists, among those that end before a space or a punctuation mark.
    let ends = rest.char_indices().filter(|(_, next)| !next.is_alphanumeric()).map(|(at, _)| at).chain([rest.len()]);
    let (written, target) = ends.rev().find_map(|end| Some((&rest[..end], existing(&rest[..end])?)))?;

    // A path that starts with `~/` or is absolute keeps that form.
    let is_absolute =
        path::equal(&path::forward_slashes(&written.replace("\\ ", " ")), &path::forward_slashes(&target));
    let is_anchored = written.starts_with("~/") || is_absolute;
    let way =
        if is_anchored { written.replace("\\ ", " ") } else { path::forward_slashes(&path::relative(folder, &target)) };
    let way = way.replace(' ', "\\ ");
    let needs_dot = written.starts_with("./") || !way.starts_with(|first: char| first.is_ascii_alphanumeric());
    let dot = if needs_dot && !is_anchored && !way.starts_with('.') { "./" } else { "" };
    let is_apart = rest[written.len()..].chars().next().is_none_or(char::is_whitespace);
    let mended = format!("{dot}{way}{}", if is_apart { "" } else { " " });
    let title = match mended.strip_suffix(' ') {
        Some(same) if same == written => format!("In {}, put a space after @{written}", place.cited_as(name)),
        _ => format!("In {}, change @{written} to @{}", place.cited_as(name), mended.trim_end()),
    };
    if mended != written {
        return Some(Fix::safe(title, vec![file.replace(start..start + written.len(), &mended)]));
    }
    // The import is correct, but the agent ignores it when started in a subfolder. A symlink works there, if the
    // checkout supports symlinks.
    let edits = vec![Edit::Delete { path: file.path.clone() }, new_bridge(&file.path, Bridge::Link, &target)];
    let is_only_import = file.text().trim().strip_prefix('@') == Some(written) && disk.repo.contains(&target);
    is_only_import.then(|| Fix::not_safe(format!("Replace {name} with a link to {written}"), edits))
}
