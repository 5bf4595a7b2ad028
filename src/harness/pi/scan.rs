//! Searches a folder for resources as pi does: in Node's order, following links, and applying pi's ignore rules.

use std::sync::Arc;

use itertools::Itertools;

use super::manifest::{self, Manifest};
use crate::harness::dialect::Work;
use crate::harness::dialect::ignore_rules::IgnoreRules;
use crate::harness::{Loader, near_miss};
use crate::limits;
use crate::model::{Cause, Document, FileKind, LoadErrorKind, Location, Purpose, Scope, Skip};
use crate::platform::path;
use crate::source::{self, Child, Kind};

const SKILL: &str = "SKILL.md";

/// What a scan collects.
#[derive(Clone, Copy, PartialEq)]
pub enum Want {
    /// Each `SKILL.md`, and other Markdown files directly in the root folder.
    Skills,
    /// Each `SKILL.md`. Other Markdown files count only if they are in a subfolder of the scanned folder.
    SharedSkills,
    Extensions,
    /// Files with this extension, in the root folder only or (if `deep`) at any depth.
    Files {
        ending: &'static str,
        deep: bool,
    },
}

impl Want {
    pub fn role(self) -> FileKind {
        match self {
            Self::Skills | Self::SharedSkills => FileKind::Skill,
            Self::Extensions => FileKind::Extension,
            Self::Files { ending: ".md", .. } => FileKind::Template,
            Self::Files { .. } => FileKind::Other,
        }
    }
}

struct Scan<'a, 'disk> {
    loader: &'a mut Loader<'disk>,
    want: Want,
    scope: Scope,
    rules: IgnoreRules,
    ignore_files: Vec<(String, Arc<Document>)>,
    /// The real paths of the current folder and of the folders that led to it, for detecting link loops.
    trail: Vec<String>,
    loop_turns: usize,
    found: Vec<String>,
}

pub fn scan(loader: &mut Loader, root: &str, want: Want, scope: Scope) -> Vec<String> {
    if loader.probe(root, want.role()) != Kind::Folder {
        return Vec::new();
    }
    if let Some(entry_points) = (want == Want::Extensions).then(|| extension_entry_points(loader, root)).flatten() {
        return entry_points;
    }
    let rules = IgnoreRules::default();
    let mut scan = Scan {
        loader,
        want,
        scope,
        rules,
        ignore_files: Vec::new(),
        trail: Vec::new(),
        loop_turns: 0,
        found: Vec::new(),
    };
    scan.enter(root, "");
    if scan.loop_turns > limits::LOOP_TURNS {
        // Keep only the shortest path to each file, so that the rest of the audit is readable.
        let mut seen = rustc_hash::FxHashSet::default();
        scan.found.sort_by_key(String::len);
        scan.found.retain(|file| seen.insert(scan.loader.disk.real(file)));
        let cause = "it contains several links that loop back into it; pi would follow them all and hang";
        scan.loader.over_limit(Location::file(root), cause, "Remove the links that loop.");
    }
    scan.found
}

fn extension_entry_points(loader: &mut Loader, folder: &str) -> Option<Vec<String>> {
    let listed = Manifest::read(loader, folder).and_then(|manifest| manifest.list("extensions")).unwrap_or_default();
    let mut files: Vec<_> = listed.iter().map(|item| path::resolve(folder, &item.text)).collect();
    for (item, file) in listed.iter().zip(&files) {
        manifest::note_if_outside(loader, "extensions", item, file);
    }
    files.retain(|file| loader.exists(file, FileKind::Extension));
    if files.is_empty() {
        let mut indexes = ["index.ts", "index.js"].into_iter().map(|name| path::join(folder, name));
        files.push(indexes.find(|file| loader.exists(file, FileKind::Extension))?);
    }
    Some(files)
}

impl Scan<'_, '_> {
    /// `prefix` is the folder's path relative to the root, ending in a slash.
    fn enter(&mut self, folder: &str, prefix: &str) {
        let real = self.loader.disk.real(folder);
        if self.trail.contains(&real) {
            self.loop_turns += 1;
            if self.loop_turns > limits::LOOP_TURNS {
                return;
            }
        }
        if self.trail.len() >= limits::DEPTH {
            return self.loader.too_deep(folder);
        }
        if !self.loader.disk.exists(folder) && folder.contains('\u{fffd}') {
            let cause = "its name is not valid Unicode, so it cannot be opened".to_owned();
            return self.loader.load_error(LoadErrorKind::Unread, Some(Location::file(folder)), cause, "Rename it.");
        }
        self.trail.push(real);
        let children = self.list(folder);
        self.read_ignore_files(folder, prefix, &children);
        if !(self.wants_skills() && self.take_skill(folder, prefix, &children)) {
            children.iter().for_each(|child| self.visit(folder, prefix, child));
        }
        self.trail.pop();
    }

    /// Lists a folder in Node's order: sorted by bytes, except on Windows. A sealed disk always sorts, so that the
    /// result is the same on every machine.
    fn list(&mut self, folder: &str) -> Arc<[Child]> {
        let children = self.loader.list(folder);
        if !cfg!(windows) || self.loader.disk.is_sealed() {
            return children;
        }
        let order = source::listing_order(folder);
        children.iter().cloned().sorted_by_key(|child| order.get(&child.name).copied()).collect()
    }

    fn wants_skills(&self) -> bool {
        self.want.role() == FileKind::Skill
    }

    fn read_ignore_files(&mut self, folder: &str, prefix: &str, children: &[Child]) {
        for name in [".gitignore", ".ignore", ".fdignore"] {
            if !children.iter().any(|child| child.name.eq_ignore_ascii_case(name)) {
                continue;
            }
            let file = path::join(folder, name);
            if !matches!(self.loader.probe(&file, FileKind::Other), Kind::File | Kind::Special) {
                continue;
            }
            let Ok(document) = self.loader.read(&file) else { continue };
            self.loader.consult(&file, Purpose::IgnoreRules);
            if let Err(cost) = self.rules.add(&document.with_bom().text, prefix, self.ignore_files.len()) {
                self.loader.over_limit(
                    Location::file(&file),
                    format!("it is too costly to apply: {}", cost.0),
                    "Simplify it.",
                );
            }
            self.ignore_files.push((file, document));
        }
    }

    fn ignored(&mut self, way: &str) -> Option<Skip> {
        let (first_file, _) = self.ignore_files.first().filter(|_| !self.loader.is_exhausted())?;
        let work = Work::default();
        let rule = self.rules.ignored(way, &work);
        self.loader.spend(work.load_steps(), || Location::file(first_file));
        let rule = rule?;
        let (file, document) = &self.ignore_files[rule.file];
        let reason = format!("`{}` in {}:{} hides it", rule.pattern, self.loader.show(file), rule.line);
        let fix = "Remove that line. To keep a file out of git without hiding it from pi, use .git/info/exclude.";
        Some(Skip::new(Cause::Ignored, reason, fix).by(Location::line(file, document, rule.line)))
    }

    /// Collects the folder's `SKILL.md`, if it has one. pi then looks at nothing else in that folder.
    fn take_skill(&mut self, folder: &str, prefix: &str, children: &[Child]) -> bool {
        let Some(child) = children.iter().find(|child| child.name == SKILL) else { return false };
        let file = path::join(folder, SKILL);
        if self.loader.follow(&file, child, FileKind::Skill) != Kind::File
            || self.ignored(&format!("{prefix}{SKILL}")).is_some()
        {
            return false;
        }
        let inner: Vec<_> = children.iter().filter(|child| child.node != crate::source::Node::File).collect();
        if !inner.is_empty() {
            let reason = format!(
                "it is inside the skill {}, and pi does not search a skill's subfolders",
                self.loader.show(&file)
            );
            let skip = Skip::new(Cause::Misplaced, reason, "Move its folder next to the outer skill's folder.")
                .by(Location::file(&file));
            for child in inner.iter().filter(|child| child.name != "node_modules" && !child.name.starts_with('.')) {
                near_miss::skills_below(self.loader, &path::join(folder, &child.name), self.scope, &skip);
            }
        }
        self.found.push(file);
        true
    }

    fn visit(&mut self, folder: &str, prefix: &str, child: &Child) {
        let (file, way) = (path::join(folder, &child.name), format!("{prefix}{}", child.name));
        if child.name.starts_with('.') || child.name == "node_modules" {
            if self.wants_skills() && child.name != ".git" && child.node != crate::source::Node::File {
                let reason = format!(
                    "pi skips the folder `{}`, as it skips node_modules and every name that starts with a dot",
                    child.name
                );
                let skip = Skip::new(Cause::Misplaced, reason, "Move the skill out of that folder.");
                near_miss::skills_below(self.loader, &file, self.scope, &skip);
            }
            return;
        }
        match self.loader.follow(&file, child, self.want.role()) {
            Kind::File => self.visit_file(file, &way, prefix.is_empty()),
            Kind::Folder => self.visit_folder(&file, &format!("{way}/")),
            Kind::Missing if self.wants_skills() => {
                let skip = Skip::new(Cause::Unreadable, "it is a broken link", "Point the link at the skill.");
                self.loader.skip(&file, FileKind::Skill, self.scope, skip);
            }
            _ => {}
        }
    }

    fn visit_folder(&mut self, folder: &str, way: &str) {
        match (self.ignored(way), self.want) {
            (Some(skip), Want::Skills | Want::SharedSkills) => {
                for file in near_miss::find_skills(self.loader, folder) {
                    self.hidden(&file, skip.clone());
                }
            }
            (Some(_), _) | (None, Want::Files { deep: false, .. }) => {}
            (None, Want::Extensions) => {
                self.found.extend(extension_entry_points(self.loader, folder).unwrap_or_default())
            }
            (None, _) => self.enter(folder, way),
        }
    }

    fn visit_file(&mut self, file: String, way: &str, in_root: bool) {
        let name = path::name(&file);
        let wanted = match self.want {
            Want::Skills => in_root && name.ends_with(".md"),
            Want::SharedSkills => !in_root && name.ends_with(".md"),
            Want::Extensions => name.ends_with(".ts") || name.ends_with(".js"),
            Want::Files { ending, .. } => name.ends_with(ending),
        };
        let could_be_skill = self.wants_skills() && (name.ends_with(".md") || name.eq_ignore_ascii_case(SKILL));
        match (wanted || could_be_skill).then(|| self.ignored(way)) {
            Some(None) if wanted => self.found.push(file),
            Some(None) => super::skill_file::note_if_misplaced(self.loader, &file, self.scope),
            Some(Some(skip)) if self.wants_skills() && (wanted || name == SKILL) => self.hidden(&file, skip),
            _ => {}
        }
    }

    /// Records an ignored skill with its text, so that a clone cannot use an ignore file to hide it from an audit.
    fn hidden(&mut self, file: &str, skip: Skip) {
        if self.loader.probe(file, FileKind::Skill) == Kind::File {
            self.loader.skip_with_text(file, FileKind::Skill, self.scope, skip);
        }
    }
}
