//! Loads tiny-agent's skills: every `SKILL.md` in its skills folder, then those given by `--skill`. All are listed.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::harness::near_miss::skill_path;
use crate::harness::{Loader, near_miss};
use crate::limits;
use crate::model::{Cause, Document, FileKind, Location, MisreadingKind, Scope, Skill, Skip};
use crate::platform::path;
use crate::source::{Kind, Node};

pub const FOLDER: &str = ".tiny-agent/skills";

pub fn load(loader: &mut Loader, given: &[String]) {
    let (root, mut found) = (path::join(loader.cwd, FOLDER), Vec::new());
    if loader.probe(&root, FileKind::Skill) == Kind::Folder {
        scan(loader, &root, 0, &mut found);
    }
    let found = found.into_iter().map(|file| (file, Scope::Project));
    let given = given.iter().map(|file| (path::resolve(loader.cwd, file), Scope::Flag));
    let mut seen = FxHashSet::default();
    for (file, scope) in found.chain(given).filter(|(file, _)| seen.insert(file.clone())).collect::<Vec<_>>() {
        load_one(loader, &file, scope);
    }
    note_shared_names(loader);
    let first = loader.stack.listed_skills().next().map(|(entry, _)| Location::file(&entry.path));
    if let Some(first) = first.filter(|_| !loader.stack.inputs.tools.iter().any(|tool| tool == "read")) {
        let message = "the skill list uses tokens, but the model cannot open any skill because the `read` tool is off";
        loader.misreading(MisreadingKind::UnopenableSkills, vec![first], message, "Add `read` to --plugin.");
    }
}

fn scan(loader: &mut Loader, folder: &str, depth: usize, found: &mut Vec<String>) {
    if depth >= limits::DEPTH {
        return loader.too_deep(folder);
    }
    for child in loader.list(folder).iter() {
        let file = path::join(folder, &child.name);
        if child.node == Node::Folder {
            scan(loader, &file, depth + 1, found);
        } else if child.name == "SKILL.md" {
            found.push(file);
        } else if child.name.eq_ignore_ascii_case("SKILL.md") {
            let skip =
                Skip::new(Cause::WrongCase, "tiny-agent reads only the exact name SKILL.md", "Rename it to SKILL.md.")
                    .belonging_at(skill_path(&file));
            loader.skip(&file, FileKind::Skill, Scope::Project, skip);
        } else if child.node == Node::Link {
            let fix = "Copy the folder here, or pass the file with --skill.";
            let skip = Skip::new(Cause::Misplaced, "tiny-agent does not follow links to folders", fix)
                .by(Location::file(&file))
                .lost();
            near_miss::skills_below(loader, &file, Scope::Project, &skip);
        }
    }
}

fn load_one(loader: &mut Loader, file: &str, scope: Scope) {
    if loader.probe(file, FileKind::Skill) == Kind::Outside {
        return;
    }
    let document = match loader.read(file) {
        Ok(document) => document,
        Err(error) => {
            return loader.refuse(
                Some(Location::file(file)),
                format!("a skill cannot be read: {error}"),
                "Give the path of a readable file.",
            );
        }
    };
    let head = find(&document.text).filter(|_| !document.had_bom);
    let field = |key: &str| field(&document.text, head.clone()?, key);
    let value = |key: &str| field(key).map_or("", |(value, _)| &document.text[value]);
    let name = Some(value("name")).filter(|name| !name.is_empty()).unwrap_or(path::name(path::parent(file)));
    let skill = Skill { name: name.to_owned(), description: value("description").to_owned(), packaged: false };
    if let Some((cause, fix, at)) = misreading(&document, head.is_some(), field("description")) {
        let place = Location::line(file, &document, document.line_at(at));
        loader.misreading(MisreadingKind::MisreadFrontmatter, vec![place], cause, fix);
    }
    let mut entry = loader.entry(file, FileKind::Skill, scope).holding(Some(Arc::clone(&document)));
    entry.skill = Some(Arc::new(skill));
    loader.add(entry);
}

type Field = Option<(std::ops::Range<usize>, usize)>;

fn misreading(document: &Document, has_header: bool, description: Field) -> Option<(String, &'static str, usize)> {
    let text = &document.text;
    let lost =
        |cause: &str, fix| Some((format!("tiny-agent lists this skill with no description, because {cause}"), fix, 0));
    let one_line = "Write the whole description on the same line as `description:`.";
    let Some((value, key)) = description else {
        return match () {
            () if has_header => lost("no line starts with `description:`", "Add a `description:` line."),
            () if document.had_bom => lost(
                "the file starts with a byte order mark (BOM)",
                "Save it as UTF-8 without a BOM, with LF line endings.",
            ),
            () if text.starts_with("---\r") => lost("the file has CRLF line endings", "Save it with LF line endings."),
            () => lost(
                "the file does not start with `---` and a line feed",
                "Start it with frontmatter, and save it as UTF-8.",
            ),
        };
    };
    let read = &text[value.clone()];
    let is_block_mark = read.starts_with(['>', '|']) && read.trim_end().len() <= 3;
    let on_next_line = text[key..value.start].contains('\n');
    let continues =
        text[value.end..].lines().nth(1).is_some_and(|next| next.starts_with([' ', '\t']) && !next.trim().is_empty());
    let took_next_key = on_next_line && text[..value.start].ends_with('\n');
    (is_block_mark || continues || took_next_key).then(|| {
        (format!("tiny-agent reads only one line of a description, so this one becomes `{read}`"), one_line, key)
    })
}

fn note_shared_names(loader: &mut Loader) {
    let (mut firsts, mut pairs) = (FxHashMap::default(), Vec::new());
    for (entry, skill) in loader.stack.listed_skills() {
        let first = *firsts.entry(&skill.name).or_insert(&entry.path);
        if *first != entry.path {
            let places = vec![
                Location::file(&entry.path).labelled("not sent by /skill"),
                Location::file(first).labelled("wins"),
            ];
            pairs.push((
                places,
                format!("two skills are named `{0}`: both are listed, but /skill:{0} sends only the first", skill.name),
            ));
        }
    }
    for (places, message) in pairs {
        loader.misreading(MisreadingKind::SharedSkillName, places, message, "Give one of them another `name`.");
    }
}

/// Whether JavaScript treats this character as a line terminator.
fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// The byte range between the two `---` lines.
pub fn find(text: &str) -> Option<Range<usize>> {
    const FENCE: &str = "---\n";
    Some(FENCE.len()..FENCE.len() + text.strip_prefix(FENCE)?.find("\n---")?)
}

/// The byte range of a field's value, and the offset of its key.
pub fn field(text: &str, header: Range<usize>, key: &str) -> Option<(Range<usize>, usize)> {
    let head = &text[header.clone()];
    let label = format!("{key}:");
    let (at, _) = head.match_indices(&label).find(|(at, _)| head[..*at].chars().next_back().is_none_or(ends_line))?;
    let rest = head[at + label.len()..].trim_start_matches(crate::harness::dialect::is_space);
    let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
    let line = rest.split(ends_line).next().unwrap_or_default();
    let start = header.end - rest.len();
    Some((start..start + line.strip_suffix(['"', '\'']).unwrap_or(line).len(), header.start + at))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn description(text: &str) -> Option<&str> {
        field(text, find(text)?, "description").map(|(value, _)| &text[value])
    }

    #[test]
    fn a_field_is_the_rest_of_its_line() {
        for (text, value) in [
            ("---\ndescription: Use when: asked # now\n---", Some("Use when: asked # now")),
            ("---\ndescription: \"Quoted'\n---", Some("Quoted")),
            ("---\ndescription: >\n  Folded\n---", Some(">")),
            ("---\ndescription:\nname: next\n---", Some("name: next")),
            ("---\n  description: Indented\n---", None),
            ("---\r\ndescription: CRLF\r\n---", None),
            ("\u{feff}---\ndescription: BOM\n---", None),
        ] {
            assert_eq!(description(text), value, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn a_value_never_spans_lines(body in "(description:|\n|\r|\u{2028}| |\"|中|---){0,12}") {
            let text = format!("---\n{body}\n---");
            prop_assert!(!description(&text).unwrap_or_default().contains(ends_line));
        }
    }
}
