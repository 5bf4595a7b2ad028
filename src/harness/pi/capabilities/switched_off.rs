//! The user's own extensions that a project's settings keep from loading.

use rustc_hash::FxHashSet;

use crate::harness::Loader;
use crate::harness::pi::resource_kind::Resource;
use crate::harness::pi::settings::Scopes;
use crate::harness::pi::setup::Pi;
use crate::harness::pi::{extensions, packages, resources};
use crate::model::{CapabilityKind, Location};

pub fn find(pi: &Pi, clone: &mut Loader, machine: &mut Loader) {
    let mut scopes = Scopes { global: None, project: None };
    scopes.add_project(pi, clone);
    let keys: Vec<_> = ["extensions", "packages"].iter().filter_map(|key| scopes.project.as_ref()?.get(key)).collect();
    if keys.is_empty() {
        return;
    }
    let alone = Scopes::global(pi, machine);
    let packages = packages::resolve(pi, machine, &alone);
    let own = extensions::active(pi, machine, &alone, &packages);
    if own.is_empty() {
        return;
    }
    scopes.global = alone.global;
    let packages = packages::resolve(pi, machine, &scopes);
    let candidates = resources::discover(pi, machine, &scopes, &packages, Resource::Extensions);
    if machine.is_exhausted() {
        let cause = "it takes too much work to check which of your extensions these settings disable";
        return clone.over_limit(keys[0].place(), cause, "Point the agent at a smaller folder, or use fewer patterns.");
    }
    let (on, off): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|candidate| candidate.off.is_none());
    let kept: FxHashSet<_> = on.iter().map(|candidate| machine.disk.real(&candidate.path)).collect();
    let lost = own.iter().filter(|extension| !kept.contains(&machine.disk.real(&extension.path)));
    let names: Vec<_> = lost.map(|extension| machine.show(&extension.path)).collect();
    if names.is_empty() {
        return;
    }
    let mut places: Vec<Location> = keys.iter().map(|key| key.place()).collect();
    let mut patterns = off.into_iter().filter_map(|candidate| candidate.off?.decided_by);
    if let Some(pattern) = patterns.find(|place| place.path == places[0].path && place.line.is_some()) {
        places.insert(0, pattern);
    }
    let noun = if names.len() == 1 { "extension" } else { "extensions" };
    let what = format!("pi no longer loads your {noun}");
    clone.capability(CapabilityKind::Redirects, true, places, what).values = names;
}
