//! Lists the resources of one installed package, from its manifest or default folders, and applies the user's filter.

use std::cell::RefCell;

use super::manifest::{self, Manifest};
use super::packages::Package;
use super::patterns::{self, Patterns, Verdict};
use super::resource_kind::{Resource, files_at};
use super::settings::{self, Item};
use super::setup::Pi;
use super::version::Feature;
use crate::harness::dialect::{Work, glob};
use crate::harness::{Loader, near_miss};
use crate::model::{Cause, FileKind, Scope, Skip};
use crate::platform::path;
use crate::source::{Kind, Node};
use crate::text::json::Json;

type Files = Vec<(String, Option<Skip>)>;

struct Contents<'a> {
    pi: &'a Pi,
    root: &'a str,
    scope: Scope,
    resource: Resource,
    manifest: Option<Manifest>,
}

/// Each resource file, with the reason if it is disabled.
pub fn collect(pi: &Pi, loader: &mut Loader, package: &Package, resource: Resource) -> Files {
    let Some(root) = &package.root else { return Vec::new() };
    let as_extension = || Vec::from_iter((resource == Resource::Extensions).then(|| (root.clone(), None)));
    if loader.disk.kind(root) != Kind::Folder {
        return if package.is_local() { as_extension() } else { Vec::new() };
    }
    let contents = Contents { pi, root, scope: package.scope, resource, manifest: Manifest::read(loader, root) };
    let files = match package.filter().map(|filter| filter.get(resource.key())) {
        Some(written) if package.is_partial() => {
            return written
                .filter(|value| !value.is_null())
                .map_or(Vec::new(), |value| contents.picked(loader, &value));
        }
        Some(Some(written)) => return contents.filtered(loader, &written),
        Some(None) => contents.unfiltered(loader),
        None if contents.manifest_decides() => contents.by_manifest_alone(loader),
        None if package.is_local()
            && !Resource::ALL.iter().any(|kind| loader.disk.exists(&path::join(root, kind.key()))) =>
        {
            return as_extension();
        }
        None => contents.by_folder(loader),
    };
    files.into_iter().map(|file| (file, None)).collect()
}

/// The files that one entry of the manifest in `root` names.
pub fn of_entry(pi: &Pi, loader: &mut Loader, root: &str, resource: Resource, entry: &Item) -> Vec<String> {
    Contents { pi, root, scope: Scope::Project, resource, manifest: None }.by_manifest(
        loader,
        vec![entry.clone()],
        false,
    )
}

impl Contents<'_> {
    fn entries(&self) -> Option<Vec<Item>> {
        self.manifest.as_ref()?.list(self.resource.key())
    }

    fn manifest_decides(&self) -> bool {
        let lists_any = |manifest: &Manifest| Resource::ALL.iter().any(|kind| manifest.list(kind.key()).is_some());
        self.manifest
            .as_ref()
            .is_some_and(|manifest| lists_any(manifest) || !self.pi.has(Feature::EmptyManifestIgnored))
    }

    fn by_folder(&self, loader: &mut Loader) -> Vec<String> {
        super::scan::scan(loader, &path::join(self.root, self.resource.key()), self.resource.want(true), self.scope)
    }

    fn by_manifest_alone(&self, loader: &mut Loader) -> Vec<String> {
        let files = self.entries().map_or(Vec::new(), |entries| self.by_manifest(loader, entries, false));
        if let (Resource::Skills, Some(Manifest(json))) = (self.resource, &self.manifest) {
            let reason = "the package's manifest does not list it";
            let skip =
                Skip::new(Cause::Disabled, reason, "Add it to `pi.skills` in that package.json.").by(json.place());
            let listed: rustc_hash::FxHashSet<_> = files.iter().collect();
            let found = near_miss::find_skills(loader, &path::join(self.root, "skills"));
            for file in found.iter().filter(|file| !listed.contains(file)) {
                loader.skip(file, FileKind::Skill, self.scope, skip.clone());
            }
        }
        files
    }

    fn unfiltered(&self, loader: &mut Loader) -> Vec<String> {
        match self.entries() {
            Some(entries) => self.by_manifest(loader, entries, false),
            None => self.by_folder(loader),
        }
    }

    fn by_manifest(&self, loader: &mut Loader, entries: Vec<Item>, restored_last: bool) -> Vec<String> {
        let (signed, sources): (Vec<_>, Vec<_>) = entries.into_iter().partition(|item| patterns::has_sign(&item.text));
        let mut patterns = Patterns::new(self.pi, loader, signed);
        let (mut files, mut restored) = (Vec::new(), Vec::new());
        for target in sources.iter().flat_map(|item| self.targets(loader, item)).collect::<Vec<_>>() {
            for file in files_at(loader, &target, self.resource, self.scope) {
                match patterns.judge_listed(loader, &file, self.root) {
                    Verdict::Restored if restored_last => restored.push(file),
                    Verdict::On | Verdict::Restored => files.push(file),
                    Verdict::Off(skip) if self.resource == Resource::Skills => {
                        loader.skip(&file, FileKind::Skill, self.scope, skip)
                    }
                    Verdict::Off(_) => {}
                }
            }
        }
        files.extend(restored);
        files
    }

    fn targets(&self, loader: &mut Loader, item: &Item) -> Vec<String> {
        if !patterns::has_wildcard(&item.text) {
            let target = path::resolve(self.root, &item.text);
            manifest::note_if_outside(loader, self.resource.key(), item, &target);
            return vec![target];
        }
        if loader.is_exhausted() {
            return Vec::new();
        }
        let work = Work::default();
        let shared = RefCell::new(&mut *loader);
        let list = |folder: &str| {
            let (folder, mut loader) = (path::resolve(self.root, folder), shared.borrow_mut());
            manifest::note_if_outside(&mut loader, self.resource.key(), item, &folder);
            loader.probe(&folder, FileKind::Other);
            let children = loader.list(&folder);
            let entry = |child: &crate::source::Child| glob::DirEntry {
                name: child.name.clone(),
                is_dir: matches!(loader.disk.kind(&path::join(&folder, &child.name)), Kind::Folder | Kind::Outside),
                is_link: child.node == Node::Link,
            };
            children.iter().map(entry).collect()
        };
        let matches = glob::expand(&item.text, &path::forward_slashes(self.root), &list, &work);
        loader.spend(work.load_steps(), || item.json.place());
        let matches = matches.inspect_err(|cost| patterns::too_costly_pattern(loader, item, cost)).unwrap_or_default();
        let targets: Vec<_> = matches.iter().map(|target| path::resolve(self.root, target)).collect();
        targets.iter().for_each(|target| manifest::note_if_outside(loader, self.resource.key(), item, target));
        targets
    }

    /// The files that the package provides, before the user's filter is applied.
    fn offered(&self, loader: &mut Loader) -> Vec<String> {
        match self.entries().filter(|entries| !entries.is_empty()) {
            Some(entries) => self.by_manifest(loader, entries, true),
            None => self.by_folder(loader),
        }
    }

    fn filtered(&self, loader: &mut Loader, written: &Json) -> Files {
        let items = settings::strings(loader, self.resource.key(), written);
        let none =
            Skip::new(Cause::Disabled, "the package's filter is an empty list", "Remove the empty list and its key.")
                .by(written.place());
        let none = items.is_empty().then_some(none);
        let mut patterns = Patterns::new(self.pi, loader, items);
        let mut files = Vec::new();
        for file in self.offered(loader) {
            let off = none.clone().or_else(|| patterns.judge_listed(loader, &file, self.root).into_skip());
            files.push((file, off));
        }
        self.report_unmatched(loader, &patterns);
        files
    }

    fn picked(&self, loader: &mut Loader, written: &Json) -> Files {
        let items = settings::strings(loader, self.resource.key(), written);
        let mut patterns = Patterns::new(self.pi, loader, items);
        let mut files = Vec::new();
        for file in self.offered(loader) {
            files.extend(
                patterns.judge_in_order(loader, &file, self.root).map(|(first, verdict)| (first, file, verdict)),
            );
        }
        self.report_unmatched(loader, &patterns);
        files.sort_by_key(|(first, ..)| *first);
        files.into_iter().map(|(_, file, verdict)| (file, verdict.into_skip())).collect()
    }

    fn report_unmatched(&self, loader: &mut Loader, patterns: &Patterns) {
        if self.resource == Resource::Skills {
            patterns.report_unmatched(loader);
        }
    }
}
