//! Makes the edits that fix a finding. A fix made here is only a proposal until `engine/patch` has verified it.

mod draft;
mod frontmatter;
mod imports;
pub mod instructions;
mod links;
pub mod moves;
mod original;
mod outline;
pub mod passages;
pub mod plans;
pub mod sections;
pub mod settings;

use rustc_hash::{FxHashMap, FxHashSet};

pub use draft::Draft;
pub use original::Original;

use crate::model::{Correction, Entry, Facts, Finding, Fix, Homes, Location, Origin, Stack};
use crate::platform::path;
use crate::source::{Chooser, Disk};

pub struct Workspace<'a> {
    /// The working tree, with its real line ends. A patch applies to it even if the index was checked.
    pub disk: &'a Disk,
    /// The stacks that the findings are about, each with the places where its agent looks.
    stacks: Vec<(Homes, &'a Stack)>,
    /// The skipped files for which an agent knows a better path.
    skipped: FxHashMap<&'a str, &'a Entry>,
    private: FxHashSet<&'a str>,
    /// The instruction files that some agent does not load, by folder.
    passed_over: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Workspace<'a> {
    pub fn new(disk: &'a Disk, stacks: Vec<(Homes, &'a Stack)>) -> Self {
        let (mut skipped, mut private) = (FxHashMap::default(), FxHashSet::default());
        let mut passed_over = FxHashMap::<_, Vec<_>>::default();
        for entry in stacks.iter().flat_map(|(_, stack)| &stack.files) {
            if entry.kind.is_instruction() && entry.skip.is_some() {
                passed_over.entry(path::parent(&entry.path)).or_default().push(entry.path.as_str());
            }
            if entry.origin == Origin::Private {
                private.insert(entry.path.as_str());
            } else if entry.skip.as_ref().is_some_and(|skip| skip.belongs_at.is_some()) {
                skipped.insert(entry.path.as_str(), entry);
            }
        }
        Self { disk, stacks, skipped, private, passed_over }
    }

    /// Reads a file for editing. `None` for a private file, because a fix would show its text.
    pub fn read(&self, file: &str) -> Option<Original> {
        let is_private = self.private.contains(file) || self.disk.origin(file, Chooser::User) == Origin::Private;
        if is_private { None } else { Original::read(self.disk, file) }
    }

    pub fn show(&self, file: &str) -> String {
        self.disk.repo.show(file)
    }
}

/// The fixes that may mend a finding, the best first. There are none where the right edit would be a guess.
pub fn for_finding(finding: &Finding, workspace: &Workspace) -> Vec<Fix> {
    let Some(place) = finding.locations.first() else { return Vec::new() };
    let in_file = |mend: &dyn Fn(&Original, &str) -> Option<Fix>| {
        Vec::from_iter(workspace.read(&place.path).and_then(|file| mend(&file, &workspace.show(&file.path))))
    };
    if let Some(correction) = &finding.correction {
        return in_file(&|file, name| correct(file, place, correction, name));
    }
    match (finding.rule, &finding.facts) {
        ("dropped-skill" | "cut-description" | "misread-frontmatter", _) => {
            in_file(&|file, name| frontmatter::mend(file, place, name))
        }
        ("dropped-file", _) if place.line.is_some() => in_file(&|file, name| frontmatter::mend(file, place, name)),
        ("broken-settings", _) => in_file(&settings::remove_trailing_commas),
        ("lost-import", _) => in_file(&|file, name| imports::mend(file, place, name, workspace.disk)),
        ("shadowed-file", _) => instructions::for_shadowed(finding, workspace),
        (_, Facts::Repeat { .. }) => Vec::from_iter(passages::drop_duplicate(finding, workspace)),
        (_, Facts::FileSize { .. } | Facts::StackSize { .. } | Facts::LostLines(_)) => {
            sections::shrink(&place.path, workspace)
        }
        _ => Vec::from_iter(moves::for_file(&place.path, workspace)),
    }
}

fn correct(file: &Original, place: &Location, correction: &Correction, name: &str) -> Option<Fix> {
    let start = file.find(place)?.start + correction.span.start.checked_sub(place.span.as_ref()?.start)?;
    let range = start..start + correction.span.len();
    let title =
        format!("In {}, change {} to {}", place.cited_as(name), file.text().get(range.clone())?, correction.text);
    let mut edits = vec![file.replace(range.clone(), &correction.text)];
    // A link's label is often the same as its path. If so, change both.
    if let Some(before) = file.text()[..start].strip_suffix(&format!("[{}](", &file.text()[range.clone()])) {
        edits.push(file.replace(before.len() + 1..before.len() + 1 + range.len(), &correction.text));
    }
    Some(Fix::safe(title, edits))
}
