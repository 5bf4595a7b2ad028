//! What one agent gets in the folder, indexed for the comparison.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::launch::Launch;
use crate::fix::passages::gist;
use crate::model::{Cause, Document, Entry, FileKind, Homes, Stack};
use crate::report::compare::Status;
use crate::source::Disk;

/// A file that points to another file counts as a stub if it has at most this many other lines.
const STUB_LINES: usize = 2;

pub struct View {
    pub launch: Launch,
    pub stack: Stack,
    /// For each real file, the index of the entry that sends the most of it.
    best: FxHashMap<String, usize>,
    /// Every line of instructions that the agent sends.
    lines: FxHashSet<String>,
    skills: FxHashSet<String>,
}

pub fn status(entry: &Entry) -> Status {
    match entry.cause() {
        None if entry.cut().is_some() => Status::Cut,
        None => Status::Loaded,
        Some(Cause::OnDemand | Cause::ManualOnly) => Status::OnDemand,
        Some(_) => Status::Skipped,
    }
}

impl View {
    pub fn new(launch: Launch, stack: Stack, disk: &Disk) -> Self {
        let mut best = FxHashMap::default();
        for (position, entry) in stack.files.iter().enumerate() {
            let kept = best.entry(disk.real(&entry.path)).or_insert(position);
            if status(entry) < status(&stack.files[*kept]) {
                *kept = position;
            }
        }
        let texts = stack.instructions().filter_map(|(entry, _)| entry.sent());
        let lines = texts.flat_map(|text| text.lf_text().lines().filter_map(gist)).map(str::to_owned).collect();
        let reachable =
            stack.files.iter().filter(|entry| entry.kind == FileKind::Skill && status(entry) != Status::Skipped);
        let skills = reachable.filter_map(|entry| Some(entry.skill.as_ref()?.name.clone())).collect();
        Self { launch, stack, best, lines, skills }
    }

    pub fn homes(&self) -> Homes {
        self.launch.harness.homes()
    }

    pub fn entry(&self, real: &str) -> Option<&Entry> {
        self.best.get(real).map(|&position| &self.stack.files[position])
    }

    pub fn status(&self, real: &str) -> Status {
        self.entry(real).map_or(Status::Skipped, status)
    }

    pub fn has_skill(&self, name: &str) -> bool {
        self.skills.contains(name)
    }

    pub fn has_line(&self, line: &str) -> bool {
        gist(line).is_none_or(|gist| self.lines.contains(gist))
    }

    /// How many of a file's rules this agent does not get from any file.
    pub fn missed_rules(&self, text: &Document, pointers: &[&str]) -> usize {
        let (pointing, rest): (Vec<_>, Vec<_>) = text.lf_text().lines().partition(|line| is_pointer(line, pointers));
        let rules: Vec<_> = rest.into_iter().filter(|line| !line.starts_with('#') && gist(line).is_some()).collect();
        let is_stub =
            !pointing.is_empty() && rules.len() <= STUB_LINES && !rules.iter().any(|line| line.starts_with(['-', '*']));
        if is_stub { 0 } else { rules.iter().filter(|line| !self.has_line(line)).count() }
    }
}

/// Whether the line is an import, only refers to another instruction file, or only says which agent the file is for.
pub fn is_pointer(line: &str, pointers: &[&str]) -> bool {
    let line = line.trim();
    (line.starts_with('@') && !line.contains(' '))
        || (!line.starts_with(['-', '*']) && pointers.iter().any(|name| line.contains(name)))
}
