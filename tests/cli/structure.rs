//! The shape that `docs/architecture.md` describes, held against the source.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::project_file;

/// Each source file's path below `src`, as its parts, and its text before the unit tests.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = project_file("src");
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let file = entry.unwrap().into_path();
        if file.extension().is_some_and(|ending| ending == "rs") && !file.ends_with("tests.rs") {
            let parts = file.strip_prefix(&root).unwrap().with_extension("");
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
            sources.push((parts.iter().map(|part| part.to_str().unwrap().to_owned()).collect(), code));
        }
    }
    sources
}

/// The paths that start at `text`, with braces expanded: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn paths(text: &str) -> Vec<Vec<&str>> {
    let (mut found, mut path, mut depths, mut rest) = (Vec::new(), Vec::new(), Vec::new(), text);
    loop {
        let end = rest.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(rest.len());
        path.extend(Some(&rest[..end]).filter(|name| !name.is_empty()));
        rest = &rest[end..];
        if let Some(inner) = rest.strip_prefix("::{") {
            depths.push(path.len());
            rest = inner.trim_start();
        } else if let Some(next) = rest.strip_prefix("::") {
            rest = next;
        } else {
            found.push(path.clone());
            let Some(stop) = rest.find([',', '}']).filter(|_| !depths.is_empty()) else { return found };
            if rest[stop..].starts_with('}') {
                depths.pop();
            }
            path.truncate(depths.last().copied().unwrap_or(0));
            rest = rest[stop + 1..].trim_start();
        }
    }
}

/// For each module, the modules beside it that it or anything inside it names.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let sources = sources();
    let module = |file: &[String]| -> Vec<String> { file.iter().filter(|part| *part != "mod").cloned().collect() };
    let mut re_exports = BTreeMap::new();
    for (file, code) in &sources {
        for path in code.split("\npub use ").skip(1).flat_map(paths).filter(|path| path.len() > 1) {
            re_exports.insert((module(file), path[path.len() - 1].to_owned()), path[0].to_owned());
        }
    }
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, code) in &sources {
        let own = module(file);
        let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
        for path in starts.filter(|(at, _)| !code[..*at].ends_with("::")).flat_map(|(at, _)| paths(&code[at..])) {
            let mut target = own.clone();
            for name in path {
                match name {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    _ => target
                        .push(re_exports.get(&(target.clone(), name.to_owned())).cloned().unwrap_or(name.to_owned())),
                }
            }
            let shared = own.iter().zip(&target).take_while(|(left, right)| left == right).count();
            if shared < own.len().min(target.len()) {
                imports.entry(own[..=shared].join("::")).or_default().insert(target[..=shared].join("::"));
            }
        }
    }
    imports
}

#[test]
fn no_modules_import_each_other() {
    let mut imports = imports();
    assert!(imports["rules"].contains("config") && imports["harness::pi::skills"].contains("harness::pi::resources"));
    // What is left once every module without imports has been taken away, again and again, is in or above a circle.
    while let Some(leaf) = imports.iter().find(|(_, used)| used.iter().all(|name| !imports.contains_key(name))) {
        imports.remove(&leaf.0.clone());
    }
    let left: Vec<_> = imports
        .iter()
        .map(|(name, used)| (name, used.iter().filter(|used| imports.contains_key(*used)).collect::<Vec<_>>()))
        .collect();
    assert!(left.is_empty(), "{left:#?}");
}

#[test]
fn only_the_harness_knows_an_agent() {
    let words = [
        "--approve",
        "--no-approve",
        "--pi ",
        ".pi/",
        "\".pi\"",
        "\"pi\"",
        "tiny-agent",
        "project_instructions",
        "SYSTEM.md",
        ".codex",
        "Codex",
        ".claude",
        "Claude Code",
    ];
    let mut known = Vec::new();
    for (file, code) in sources().iter().filter(|(file, _)| file[0] != "harness") {
        known
            .extend(words.iter().filter(|word| code.contains(*word)).map(|word| format!("{}: {word}", file.join("/"))));
    }
    assert!(known.is_empty(), "{known:#?}");
}
