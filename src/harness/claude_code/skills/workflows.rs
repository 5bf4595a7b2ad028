//! Finds saved workflows. Each is a script that starts with a `meta` object, which gives its entry in the skill list.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::{self, Candidate};
use super::listing::{self, Summary};
use super::plugins;
use crate::harness::Loader;
use crate::harness::claude_code::launch::Launch;
use crate::harness::claude_code::{layout, scan};
use crate::harness::dialect::javascript::{escape, is_space, push_code};
use crate::limits;
use crate::model::{Cause, FileKind, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

/// Returns the workflows of plugins, followed by the other workflows sorted by name.
pub fn find(launch: &Launch, loader: &mut Loader) -> Vec<Candidate> {
    let mut found = Vec::new();
    for installed in &launch.plugins {
        for part in &installed.workflows {
            let candidate = read(plugins::candidate(installed, part), loader);
            found.extend(candidate.map(|it| Candidate { name: installed.prefixed(&it.name), ..it }));
        }
    }
    // Two marketplaces can have plugins with the same name. The later plugin's workflow replaces the earlier one.
    let mut places = FxHashMap::default();
    for index in 0..found.len() {
        if found[index].off.is_none() {
            let first = *places.entry(found[index].name.clone()).or_insert(index);
            found.swap(first, index);
        }
    }
    let mut roots = launch.roots("workflows", loader);
    roots.retain(|root| root.scope != Scope::Flag && loader.probe(&root.folder, FileKind::Other) == Kind::Folder);
    // Unlike skills, workflows come neither from above a trusted folder, nor from a linked worktree's main checkout.
    let of_main = launch.layout.worktree().map(|_| layout::inside(&launch.layout.main, "workflows"));
    roots.retain(|root| {
        !launch.is_outside_trust(&root.folder, root.scope, loader) && Some(&root.folder) != of_main.as_ref()
    });
    // If two scripts have the same name, the nearest one wins, and the user's loses.
    roots.sort_by_key(|root| root.scope == Scope::Global);
    let (mut own, mut names) = (Vec::new(), FxHashSet::default());
    for root in &roots {
        for child in loader.list(&root.folder).iter().rev().filter(|child| child.name.ends_with(".js")) {
            let file = path::join(&root.folder, &child.name);
            if loader.follow(&file, child, FileKind::Template) != Kind::File {
                continue;
            }
            let Some(mut candidate) = read(discover::candidate(file, String::new(), root, false), loader) else {
                continue;
            };
            if candidate.off.is_none()
                && (listing::is_bundled(&candidate.name) || !names.insert(candidate.name.clone()))
            {
                let reason =
                    format!("another skill or workflow has the same name `{}`, and takes priority", candidate.name);
                candidate.off = Some(Skip::new(Cause::Replaced, reason, "Give it another `name`."));
            }
            own.push(candidate);
        }
    }
    own.sort_by_cached_key(|candidate| scan::collation_key(&candidate.name));
    found.append(&mut own);
    if let Some(off) = switched_off(launch) {
        found.iter_mut().for_each(|candidate| candidate.off = Some(off.clone()));
    }
    found
}

pub fn switched_off(launch: &Launch) -> Option<Skip> {
    let setting = launch.settings.get(&["disableWorkflows"]).filter(|value| value.boolean() == Some(true));
    let skip = Skip::new(Cause::SwitchedOff, "`disableWorkflows` is true", "Remove that setting.");
    setting
        .map(|value| skip.by(value.place().unquoted()))
        .or_else(|| launch.off_by_variable("CLAUDE_CODE_DISABLE_WORKFLOWS"))
}

/// The strings in a script's `meta`, by key.
struct Meta(Option<FxHashMap<String, String>>);

/// Gives the candidate its name and text, or records why it has none.
fn read(candidate: Candidate, loader: &mut Loader) -> Option<Candidate> {
    let meta = loader.read(&candidate.file).ok()?.derived(|code| Meta(Literal(code).meta()));
    let field = |key: &str| meta.0.as_ref()?.get(key).filter(|text| !text.is_empty());
    let (Some(name), Some(description)) = (field("name"), field("description")) else {
        let reason = "a workflow must start with `export const meta`, with its name and description as fixed strings";
        let fix = "Start it with `export const meta = { name: \"…\", description: \"…\" }`.";
        loader.skip_with_text(
            &candidate.file,
            FileKind::Template,
            candidate.scope,
            Skip::new(Cause::NotInPrompt, reason, fix),
        );
        return None;
    };
    let summary = Summary::of_workflow(description, field("whenToUse"), candidate.plugin.is_some());
    Some(Candidate { name: name.clone(), summary: Some(Arc::new(summary)), ..candidate })
}

/// A parser for JavaScript literals: objects, lists, strings, numbers and constants. The field is the remaining text.
struct Literal<'a>(&'a str);

impl<'a> Literal<'a> {
    fn meta(mut self) -> Option<FxHashMap<String, String>> {
        if self.0.starts_with("#!") {
            self.0 = self.0.split_once('\n')?.1;
        }
        let is_meta = ["export", "const", "meta"].into_iter().all(|word| self.word() == word);
        (is_meta && self.eat("=") && self.eat("{")).then(|| self.members("}", 0))?
    }

    fn skip_blanks(&mut self) {
        loop {
            self.0 = self.0.trim_start_matches(is_space);
            let end = match self.0.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.0 = self.0[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        self.skip_blanks();
        let end = self.0.find(|letter: char| !letter.is_alphanumeric() && !"_$.".contains(letter));
        let (word, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        self.0 = rest;
        word
    }

    /// Reads an object or a list up to its `end`, and returns an object's strings.
    fn members(&mut self, end: &str, depth: usize) -> Option<FxHashMap<String, String>> {
        let mut strings = FxHashMap::default();
        while !self.eat(end) {
            let mut key = String::new();
            if end == "}" {
                key = self.string().unwrap_or_else(|| self.word().to_owned());
                self.eat(":").then_some(())?;
            }
            match self.string() {
                Some(text) => drop(strings.insert(key, text)),
                None => self.other_value(depth)?,
            }
            if !self.eat(",") {
                return self.eat(end).then_some(strings);
            }
        }
        Some(strings)
    }

    fn other_value(&mut self, depth: usize) -> Option<()> {
        for (start, end) in [("{", "}"), ("[", "]")] {
            if depth < limits::DEPTH && self.eat(start) {
                return self.members(end, depth + 1).map(drop);
            }
        }
        self.eat("-");
        let word = self.word();
        (["true", "false", "null"].contains(&word) || word.starts_with(|first: char| first.is_ascii_digit()))
            .then_some(())
    }

    fn string(&mut self) -> Option<String> {
        self.skip_blanks();
        let mut letters = self.0.chars();
        let quote = letters.next().filter(|quote| "\"'`".contains(*quote))?;
        let mut units = Vec::new();
        loop {
            let code = match letters.next()? {
                letter if letter == quote => break,
                '$' if quote == '`' && letters.as_str().starts_with('{') => return None,
                '\n' if quote != '`' => return None,
                '\r' => continue,
                '\\' => match escape(&mut letters)? {
                    Some(code) => code,
                    None => continue,
                },
                letter => letter as u32,
            };
            push_code(&mut units, code)?;
        }
        self.0 = letters.as_str();
        Some(String::from_utf16_lossy(&units))
    }
}

#[cfg(test)]
mod tests {
    use super::Literal;

    fn description(members: &str) -> Option<String> {
        Literal(&format!("/* A. */ export const meta = {{ // B.\n{members}}};\nrun()")).meta()?.remove("description")
    }

    #[test]
    fn meta_may_hold_any_plain_value() {
        let members =
            r#"phases: [{title: 'a}', size: -2.5}, [], null,], "description": 'It\'s \u4e2d\ud83d\ude42\\n',"#;
        assert_eq!(description(members).as_deref(), Some("It's 中🙂\\n"));
        assert_eq!(description("description: `one\r\ntwo \\\r\n$`").as_deref(), Some("one\ntwo $"));
    }

    #[test]
    fn meta_with_code_in_it_is_refused() {
        let deep = format!("description: 'a', list: {}", "[".repeat(100_000));
        for members in
            ["description: 'a' + 'b'", "description: `${a}`", "description: 'a', b: c", "description: 'a", &deep]
        {
            assert_eq!(description(members), None);
        }
    }
}
