//! Checks a repository that is itself a pi package, and reports the resources that its users would not get.

use super::report_template;
use crate::harness::Loader;
use crate::harness::dropped::{Fault, meant};
use crate::harness::pi::manifest::Manifest;
use crate::harness::pi::resource_kind::Resource;
use crate::harness::pi::settings::Item;
use crate::harness::pi::setup::Pi;
use crate::harness::pi::{package_files, patterns, skill_file};
use crate::model::{Cause, FileKind, MisreadingKind, Scope};
use crate::platform::path;
use crate::source::Kind;
use crate::text::is_one_of;

/// Folders that a build or an install creates, so a checkout need not have them.
const GENERATED: &str = "node_modules dist build out lib target";

/// The folders where a repository with several packages keeps those packages.
const COLLECTIONS: [&str; 2] = ["packages", "extensions"];

pub fn report(pi: &Pi, loader: &mut Loader) {
    let mut roots = vec![loader.cwd.to_owned()];
    for collection in COLLECTIONS {
        roots.extend(loader.paths_in(&path::join(loader.cwd, collection)));
    }
    for root in &roots {
        // Most `package.json` files have no `pi` key, and must not be listed as files that pi reads.
        let file = path::join(root, "package.json");
        let mentions_pi = loader.disk.kind(&file) == Kind::File
            && loader.disk.read(&file).is_ok_and(|document| document.text.contains("\"pi\""));
        if let Some(manifest) = mentions_pi.then(|| Manifest::read(loader, root)).flatten() {
            Resource::ALL.into_iter().for_each(|resource| report_kind(pi, loader, root, &manifest, resource));
        }
    }
}

fn report_kind(pi: &Pi, loader: &mut Loader, root: &str, manifest: &Manifest, resource: Resource) {
    let key = resource.key();
    let Some(entries) = manifest.list(key) else {
        let lists_another = Resource::ALL.iter().any(|other| manifest.list(other.key()).is_some());
        // If the manifest lists nothing, pi uses the default folder.
        let is_lost = lists_another || !loader.disk.exists(&path::join(root, key));
        if let Some(value) = manifest.0.get(key).filter(|value| is_lost && !value.is_null()) {
            let cause = format!("pi ignores `pi.{key}`, because it is not a list of strings");
            loader.report_faults(
                MisreadingKind::IgnoredSetting,
                [Fault::new(&value, cause, "Write it as [\"./PATH\"].")],
            );
        }
        return;
    };
    for item in entries.iter().filter(|item| !patterns::has_sign(&item.text)) {
        let mut scratch = Loader::new(loader.disk, loader.cwd, None);
        let files = package_files::of_entry(pi, &mut scratch, root, resource, item);
        if !loader.spend(scratch.stack.reads.steps, || item.json.place()) {
            return;
        }
        if files.is_empty() {
            report_unmatched(loader, root, key, item);
        }
        for file in &files {
            match resource {
                Resource::Skills => report_skill(loader, file),
                Resource::Prompts => report_template(loader, file, Scope::Project),
                Resource::Extensions | Resource::Themes => {}
            }
        }
    }
}

fn report_unmatched(loader: &mut Loader, root: &str, key: &str, item: &Item) {
    let (disk, target) = (loader.disk, path::resolve(root, &item.text));
    let is_generated = item.text.split('/').any(|name| is_one_of(GENERATED, name));
    if is_generated || !disk.repo.contains(&target) || disk.git_ignores(&target).unwrap_or_default() {
        return;
    }
    let siblings = loader.browse(path::parent(&target));
    let siblings: Vec<_> = siblings.iter().map(|child| child.name.as_str()).collect();
    let siblings = siblings.join(" ");
    let near = meant(path::name(&target), &siblings).filter(|_| !disk.exists(&target));
    // Packages often list all four default folders, before they have anything in them.
    let is_placeholder = target == path::join(root, key) && near.is_none() && key != "skills"
        || disk.exists(&target)
            && disk.list(&target).is_ok_and(|children| children.iter().all(|child| child.name.starts_with('.')));
    let kind = if is_placeholder { MisreadingKind::IdlePattern } else { MisreadingKind::UnmatchedPattern };
    let message =
        format!("\"{}\" in `pi.{key}` matches no {key}, so users of this package get nothing from it", item.text);
    let fix = match near {
        Some(name) => format!("Write `{name}` instead of `{}`.", path::name(&target)),
        None => "Correct the path, which is relative to this package.json, or remove it.".to_owned(),
    };
    loader.misreading(kind, vec![item.json.place()], message, fix);
}

fn report_skill(loader: &mut Loader, file: &str) {
    let Some(document) = loader.peek(file) else { return };
    let mut scratch = Loader::new(loader.disk, loader.cwd, None);
    if let Some(skip) =
        skill_file::read(&mut scratch, file, &document).err().filter(|skip| skip.cause == Cause::Dropped)
    {
        loader.skip(file, FileKind::Skill, Scope::Project, skip);
    }
}
