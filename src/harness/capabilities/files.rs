//! Finds the repository files that a command or a variable mentions. We run no shell, so we try every word as a path.

use itertools::Itertools;

use crate::harness::Loader;
use crate::model::Capability;
use crate::platform::path;
use crate::source::Kind;

const LONGEST_PATH: usize = 1024;

/// Fills in `files` for each capability that the loader has.
pub fn find(loader: &mut Loader) {
    let mut capabilities = std::mem::take(&mut loader.stack.capabilities);
    for capability in &mut capabilities {
        let paths = possible_paths(loader, capability);
        if !paths.is_empty() && loader.spend(paths.len(), || capability.places[0].clone()) {
            capability.files.extend(paths.into_iter().filter(|file| loader.disk.kind(file) == Kind::File));
        }
    }
    loader.stack.capabilities = capabilities;
}

fn possible_paths(loader: &Loader, capability: &Capability) -> Vec<String> {
    let Some(place) = capability.places.first() else { return Vec::new() };
    let steering = capability.variables.iter().filter(|variable| variable.steers).map(|variable| &variable.value);
    let mut folder = path::resolve(loader.cwd, capability.folder.as_deref().unwrap_or("."));
    let mut paths = Vec::new();
    for text in capability.commands.iter().flatten().chain(steering) {
        let text = text.replace('\\', "/");
        // Do not split only at spaces: a quoted path or a whole argument may be one path that contains spaces.
        let (quoted, bare) = (text.split(['"', '\'']), text.replace(['"', '\''], ""));
        let words = bare.split(|next: char| next.is_whitespace() || ";&|<>()`=".contains(next));
        let mut previous = "";
        for word in words.chain(quoted).filter(|word| (1..LONGEST_PATH).contains(&word.len())) {
            match word.split_once('/') {
                // A variable or `$(…)` before the slash usually stands for the project's, plugin's or skill's folder.
                Some((start, rest)) if start.is_empty() || start.starts_with('$') => {
                    paths.extend(path::ancestors(&place.path).skip(1).map(|above| path::resolve(above, rest)));
                }
                _ if previous == "cd" => folder = path::resolve(&folder, word),
                _ => {}
            }
            paths.extend([path::resolve(&folder, word), path::resolve(loader.cwd, word)]);
            previous = word;
        }
    }
    paths.into_iter().filter(|file| loader.disk.repo.contains(file)).unique().collect()
}
