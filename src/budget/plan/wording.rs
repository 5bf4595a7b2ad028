//! Describes a step's edits as text to paste and the place to paste it.

use itertools::Itertools;

use crate::model::{Edit, Key};
use crate::repo::Repo;

pub struct Paste {
    /// Ends in a colon when there is text to paste.
    pub place: String,
    pub text: Option<String>,
}

/// An edit that is the same in several files is described once.
pub fn pastes(edits: &[Edit], repo: &Repo) -> Vec<Paste> {
    let mut pastes = Vec::new();
    for run in edits.chunk_by(is_repeated) {
        let files = run.iter().filter_map(Edit::file).map(|file| repo.show(file)).collect_vec();
        let (place, text) = match &run[0] {
            Edit::Lines { lines, text, .. } if text.is_empty() && lines.len() == 1 => {
                (format!("Delete line {} of {}.", lines.start, files[0]), None)
            }
            Edit::Lines { lines, text, .. } if text.is_empty() => {
                (format!("Delete lines {}-{} of {}.", lines.start, lines.end - 1, files[0]), None)
            }
            Edit::Lines { lines, text, .. } => {
                let verb = if lines.is_empty() { "Insert as" } else { "Replace" };
                (format!("{verb} line {} of {}:", lines.start, braced(&files)), Some(text.clone()))
            }
            Edit::Setting { keys, value, .. } => setting(&files[0], keys, value),
            Edit::Flag { flag, items } => {
                ("Add to the command line:".to_owned(), Some(format!("{flag} {}", items.join(","))))
            }
        };
        pastes.push(Paste { place, text });
    }
    pastes
}

pub fn how(skills: &[String], advice: &str, edits: &[Edit], repo: &Repo) -> String {
    let mut how = advice.to_owned();
    if edits.is_empty() && skills.len() > 1 {
        how = format!("For each of {}: {advice}", skills.join(", "));
    }
    for Paste { place, text } in pastes(edits, repo) {
        how += &format!("\n{place}{}", text.map(|text| format!("\n{text}")).unwrap_or_default());
    }
    how
}

fn is_repeated(left: &Edit, right: &Edit) -> bool {
    match (left, right) {
        (Edit::Lines { lines, text, .. }, Edit::Lines { lines: others, text: other, .. }) => {
            !text.is_empty() && lines == others && text == other
        }
        _ => false,
    }
}

fn setting(file: &str, keys: &[Key], value: &serde_json::Value) -> (String, Option<String>) {
    let Some((last, outer)) = keys.split_last() else { return (format!("Write {file}:"), Some(format!("{value:#}"))) };
    let spelled = |key: &Key| match key {
        Key::Name(name) => name.clone(),
        Key::Index(index) => index.to_string(),
    };
    let within = outer.iter().map(spelled).join(".");
    match last {
        Key::Index(index) => {
            (format!("In {file}, replace entry {} of `{within}`:", index + 1), Some(format!("{value:#}")))
        }
        Key::Name(name) => {
            let within = if outer.is_empty() { String::new() } else { format!(" in `{within}`") };
            (format!("In {file}, set{within}:"), Some(format!("\"{name}\": {value:#}")))
        }
    }
}

/// `skills/{a, b}/SKILL.md`.
fn braced(files: &[String]) -> String {
    let paths = files.iter().map(|file| file.split_inclusive(['/', '\\']).collect_vec()).collect_vec();
    let shortest = paths.iter().map(Vec::len).min().unwrap_or(0);
    if paths.len() < 2 {
        return files.concat();
    }
    let start = (0..shortest - 1).take_while(|&index| paths.iter().map(|parts| parts[index]).all_equal()).count();
    let has_one_name = shortest - start > 1 && paths.iter().map(|parts| parts.last()).all_equal();
    let name = if has_one_name { format!("/{}", paths[0][paths[0].len() - 1]) } else { String::new() };
    let middle = |parts: &Vec<&str>| parts[start..parts.len() - usize::from(has_one_name)].concat();
    let middles = paths.iter().map(|parts| middle(parts).trim_end_matches(['/', '\\']).to_owned()).sorted().join(", ");
    format!("{}{{{middles}}}{name}", paths[0][..start].concat())
}
