//! Adds what a folder can do only on macOS and Windows, where `.PI/Extensions` is the same as `.pi/extensions`.

use rustc_hash::FxHashSet;

use crate::model::{Entry, Location, Misreading, Stack};
use crate::source::Disk;

const CONDITION: &str = "on macOS and Windows, which ignore letter case";

/// Loads a folder twice, once as it is and once ignoring letter case, because each load can find files that the other
/// misses.
pub fn load(disk: &Disk, load: impl Fn(&Disk) -> Stack) -> Stack {
    let (mut stack, mut other) = (load(disk), load(disk.any_case()));
    respell(&mut other, disk.any_case());

    let key = |entry: &Entry| (entry.path.clone(), entry.document.is_some(), entry.escape.is_some());
    let mut files: FxHashSet<_> = stack.files.iter().map(key).collect();
    let is_read = |entry: &Entry| entry.document.is_some() || entry.escape.is_some();
    stack.files.extend(other.files.into_iter().filter(|entry| is_read(entry) && files.insert(key(entry))));

    let places: FxHashSet<_> = stack.capabilities.iter().map(|found| (found.kind, found.places.clone())).collect();
    for mut capability in other.capabilities {
        if !places.contains(&(capability.kind, capability.places.clone())) {
            capability.condition = format!("{} ({CONDITION})", capability.condition).trim_start().to_owned();
            stack.capabilities.push(capability);
        }
    }

    let consulted: FxHashSet<_> = stack.reads.consulted.iter().map(|(file, _)| file.clone()).collect();
    stack.reads.consulted.extend(other.reads.consulted.into_iter().filter(|(file, _)| !consulted.contains(file)));
    let reaches: FxHashSet<_> = stack.reads.credentials.iter().map(|reach| reach.place.clone()).collect();
    stack.reads.credentials.extend(other.reads.credentials.into_iter().filter(|new| !reaches.contains(&new.place)));
    let failed: FxHashSet<_> = stack.diagnostics.errors.iter().map(|error| error.place.clone()).collect();
    stack.diagnostics.errors.extend(other.diagnostics.errors.into_iter().filter(|new| !failed.contains(&new.place)));
    let misread: FxHashSet<_> = stack.diagnostics.misreadings.iter().map(|known| known.places.clone()).collect();
    let is_broken = |new: &Misreading| new.kind.is_broken_file() && !misread.contains(&new.places);
    stack.diagnostics.misreadings.extend(other.diagnostics.misreadings.into_iter().filter(is_broken));
    stack.reads.steps = stack.reads.steps.max(other.reads.steps);
    stack
}

/// Replaces the paths that the agent asked for with the paths as they are spelled on the disk, for the report.
fn respell(stack: &mut Stack, disk: &Disk) {
    let mut places: Vec<&mut Location> = Vec::new();
    let mut paths: Vec<&mut String> = stack.reads.consulted.iter_mut().map(|(file, _)| file).collect();
    for entry in &mut stack.files {
        paths.push(&mut entry.path);
        paths.extend(entry.escape.as_mut().map(|escape| &mut escape.link));
        places.extend(&mut entry.importer);
    }
    for capability in &mut stack.capabilities {
        paths.extend(&mut capability.files);
        places.extend(&mut capability.places);
    }
    places.extend(stack.reads.credentials.iter_mut().map(|reach| &mut reach.place));
    places.extend(stack.diagnostics.errors.iter_mut().filter_map(|error| error.place.as_mut()));
    places.extend(stack.diagnostics.misreadings.iter_mut().flat_map(|misreading| &mut misreading.places));
    for file in paths.into_iter().chain(places.into_iter().map(|place| &mut place.path)) {
        *file = disk.as_written(file);
    }
}
