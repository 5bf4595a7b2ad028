//! Writes changes to files as a diff for `git apply`.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::model::{Content, FileChange};
use crate::platform::path;
use crate::text::secrets;

/// The time limit for finding the shortest diff. After it, the diff is still correct but may be longer.
const PATIENCE: Duration = Duration::from_secs(2);

type Side<'a> = Option<(String, &'a Content)>;

pub fn render(changes: &[FileChange], root: &str) -> String {
    let mut out = String::new();
    for FileChange { old, new } in changes {
        let [old, new] = [old, new].map(|side| {
            side.as_ref().map(|(file, content)| (path::forward_slashes(&path::relative(root, file)), content))
        });
        match (&old, &new) {
            // git cannot change a file into a link, so one is deleted and the other is made.
            (Some((_, before)), Some((_, after))) if mode(before) != mode(after) => {
                write_file(&mut out, &old, &None);
                write_file(&mut out, &None, &new);
            }
            _ => write_file(&mut out, &old, &new),
        }
    }
    out
}

fn mode(content: &Content) -> &'static str {
    match content {
        Content::File(_) => "100644",
        Content::Link(_) => "120000",
    }
}

fn write_file(out: &mut String, old: &Side, new: &Side) {
    let (Some((from, before)), Some((to, after))) = (old.as_ref().or(new.as_ref()), new.as_ref().or(old.as_ref()))
    else {
        return;
    };
    let (a, b) = (quoted(&format!("a/{from}")), quoted(&format!("b/{to}")));
    *out += &format!("diff --git {a} {b}\n");
    if old.is_none() {
        *out += &format!("new file mode {}\n", mode(after));
    } else if new.is_none() {
        *out += &format!("deleted file mode {}\n", mode(before));
    } else if from != to {
        *out += &format!("rename from {}\nrename to {}\n", quoted(from), quoted(to));
    }
    let (old_text, new_text) = (text(old), text(new));
    if old_text == new_text {
        return;
    }
    // git ends a name that has a space with a tab.
    let label = |side: &Side, name: String| match side {
        None => "/dev/null".to_owned(),
        Some(_) if name.contains(' ') => name + "\t",
        Some(_) => name,
    };
    *out += &format!("--- {}\n+++ {}\n", label(old, a), label(new, b));
    // Use less context if the file may hold a secret. git needs at least one line of context.
    let has_tables = from.ends_with(".json") && !secrets::in_json_tables(&old_text).is_empty();
    let context = if has_tables || !secrets::find(&old_text).is_empty() { 1 } else { 3 };
    *out += &hunks(&old_text, &new_text, context);
}

/// The text of one side. Only UTF-8 files are edited. Other files can only be renamed, which prints none of their text.
fn text(side: &Side) -> String {
    match side {
        Some((_, Content::File(bytes))) => String::from_utf8_lossy(bytes).into_owned(),
        Some((_, Content::Link(target))) => target.clone(),
        None => String::new(),
    }
}

fn hunks(old: &str, new: &str, context: usize) -> String {
    // Split the lines here: git ends a line only at LF, but `similar` would also end one at a lone CR.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let (mut out, mut shift) = (String::new(), 0);
    for group in diff.grouped_ops(context) {
        let changes: Vec<_> = group.iter().flat_map(|operation| diff.iter_changes(operation)).collect();
        let count = |other: ChangeTag| changes.iter().filter(|change| change.tag() != other).count();
        let (removed, added) = (count(ChangeTag::Insert), count(ChangeTag::Delete));
        let start = changes.iter().find_map(|change| change.old_index()).unwrap_or(0);
        let range = |start: usize, lines: usize| format!("{},{lines}", start + usize::from(lines > 0));
        out += &format!("@@ -{} +{} @@\n", range(start, removed), range(start.saturating_add_signed(shift), added));
        shift += added as isize - removed as isize;
        for change in changes {
            out += &format!("{}{}", change.tag(), change.value());
            if !change.value().ends_with('\n') {
                out += "\n\\ No newline at end of file\n";
            }
        }
    }
    out
}

/// Quotes a name as git does with `core.quotePath` off, so that Chinese stays readable.
fn quoted(name: &str) -> String {
    if !name.contains(|next: char| next.is_control() || matches!(next, '"' | '\\')) && !name.ends_with(' ') {
        return name.to_owned();
    }
    let mut out = String::from('"');
    for next in name.chars() {
        match next {
            '"' | '\\' => out.extend(['\\', next]),
            _ if next.is_control() => out.extend(next.to_string().bytes().map(|byte| format!("\\{byte:03o}"))),
            _ => out.push(next),
        }
    }
    out + "\""
}

#[cfg(all(test, unix))]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;
    use std::process::Command;
    use std::sync::Arc;

    use proptest::prelude::*;

    use super::*;
    use crate::fix::Draft;
    use crate::model::{Edit, Fix};
    use crate::repo::Repo;
    use crate::source::{Changes, Disk, Node};

    const NAMES: [&str; 9] =
        ["a.md", "b c.md", "规则.md", "d/e.md", "d/新 的/f.md", "g \"h\".md", "i\tj\\k", "l b/m n", "d"];
    const TEXT: &str = "\u{feff}?(one|two|中文|--- a|\\\\| |\n|\n|\n|\r\n|\r\n|\r){0,30}";

    fn everything(disk: &Disk, folder: &str, found: &mut BTreeMap<String, Option<Content>>) {
        for child in disk.list(folder).unwrap().iter() {
            let file = path::join(folder, &child.name);
            if child.node == Node::Folder {
                everything(disk, &file, found);
            }
            found.insert(file.clone(), disk.content(&file).ok().flatten());
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn git_apply_gives_what_was_applied_in_memory(
            files in prop::collection::btree_map(0..8usize, (TEXT, prop::bool::weighted(0.15)), 1..7),
            edits in prop::collection::vec((0..9u8, 0..9usize, 0..9usize, 0..90usize, 0..12usize, TEXT), 1..14),
        ) {
            let (folder, beside) = (tempfile::tempdir().unwrap(), tempfile::NamedTempFile::new().unwrap());
            let root = path::from_os(&folder.path().canonicalize().unwrap());
            let at = |index: usize| path::join(&root, NAMES[index]);
            for (&index, (text, is_link)) in &files {
                fs::create_dir_all(path::parent(&at(index))).unwrap();
                if *is_link { std::os::unix::fs::symlink("no where", at(index)) } else { fs::write(at(index), text) }.unwrap();
            }
            let repo = Repo::around(&root, None);
            let (disk, mut draft) = (Disk::open(&repo), Draft::default());
            for (kind, index, other, start, length, text) in edits {
                let (path, target) = (at(index), NAMES[other].to_owned());
                let old = files.get(&index).map_or("", |(text, _)| text);
                let range = old.floor_char_boundary(start)..old.floor_char_boundary(start + length);
                let delete = Edit::Delete { path: path.clone() };
                let fix = Fix::safe(String::new(), match kind {
                    0 => vec![Edit::Create { path, text }],
                    1 => vec![Edit::Link { path, target }],
                    2 => vec![Edit::Rename { path, to: at(other) }],
                    3 => vec![delete],
                    4 => vec![delete, Edit::Link { path, target }],
                    5 => vec![delete, Edit::Create { path, text }],
                    _ => vec![Edit::Replace { path, range, text }],
                });
                let mut alone = Draft::default();
                alone.add(&fix);
                if alone.apply(&disk).is_ok() && !draft.overlaps(&fix) {
                    draft.add(&fix);
                }
            }
            let changes = draft.apply(&disk).unwrap();
            let (mut in_memory, mut on_disk) = (BTreeMap::new(), BTreeMap::new());
            everything(&disk.edited(&Arc::new(Changes::of(&changes))), &root, &mut in_memory);

            let patch = render(&changes, &root);
            fs::write(&beside, &patch).unwrap();
            let mut git = Command::new("git");
            git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CEILING_DIRECTORIES", path::parent(&root));
            let applied = git.args(["-C", &root, "apply"]).arg(beside.path()).output().unwrap();
            prop_assert!(applied.status.success() || changes.is_empty(), "{}\n{patch}", String::from_utf8_lossy(&applied.stderr));
            everything(&Disk::open(&repo), &root, &mut on_disk);
            prop_assert_eq!(on_disk, in_memory, "{}", patch);
        }
    }
}
