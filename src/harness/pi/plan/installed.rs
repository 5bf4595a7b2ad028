//! Recognizes skills that were installed from elsewhere without a pi package.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::harness::Loader;
use crate::model::Entry;
use crate::platform::path;
use crate::text::json::Json;

/// Where `npx skills` records what it installed, relative to the folder that holds `skills`.
const LOCK_FILES: [&str; 2] = [".skill-lock.json", "../skills-lock.json"];

/// The names of the installed skills, for each folder of skills.
#[derive(Default)]
pub struct Installers(FxHashMap<String, FxHashSet<String>>);

impl Installers {
    /// Whether the skill was installed: a lock file lists it, or it is in a clone or submodule inside a skills folder.
    pub fn has(&mut self, entry: &Entry, loader: &Loader) -> bool {
        let (disk, real) = (loader.disk, loader.disk.real(&entry.path));
        let is_shelf = |folder: &&str| path::name(folder) == "skills";
        if let Some(shelf) = path::ancestors(&entry.path).filter(is_shelf).last() {
            let mut inside = path::ancestors(path::parent(&entry.path)).take_while(|folder| *folder != shelf);
            if inside.any(|folder| !path::contains(folder, &disk.repo.root) && disk.exists(&path::join(folder, ".git")))
            {
                return true;
            }
        }
        let Some(shelf) = path::ancestors(&real).find(is_shelf) else { return false };
        let names = self.0.entry(shelf.to_owned()).or_insert_with(|| locked(path::parent(shelf), loader));
        names.contains(path::name(path::parent(&real)))
            || entry.skill.as_ref().is_some_and(|it| names.contains(&it.name))
    }
}

fn locked(folder: &str, loader: &Loader) -> FxHashSet<String> {
    let mut names = FxHashSet::default();
    for file in LOCK_FILES.map(|name| path::resolve(folder, name)) {
        let Ok(document) = loader.disk.read(&file) else { continue };
        let Some(skills) = Json::parse(&file, &document).ok().and_then(|lock| lock.get("skills")) else { continue };
        let is_fetched = |about: &Json| about.text_at("sourceType").as_deref() != Some("local");
        names.extend(skills.members().into_iter().filter(|(_, about)| is_fetched(about)).map(|(name, _)| name));
    }
    names
}
