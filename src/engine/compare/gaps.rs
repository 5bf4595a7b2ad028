//! The team's rules and skills that some agents get and others do not.

use itertools::Itertools;

use super::view::View;
use crate::model::{Entry, FileKind};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;
use crate::report::compare::{Gap, Row, Status};
use crate::source::Disk;

pub struct Shortfall<'a> {
    /// The file's entry, from an agent that loads it.
    pub entry: &'a Entry,
    pub real: String,
    pub lacking: Vec<&'a View>,
    /// The smallest and the largest number of lines that any of those agents misses.
    lines: (usize, usize),
}

pub fn find<'a>(views: &'a [View], rows: &[Row], disk: &Disk) -> Vec<Shortfall<'a>> {
    let shared = Disk::shared(&disk.repo);
    let pointers = pointers(views);
    let mut shortfalls = Vec::new();
    for row in rows {
        let real = disk.real(&row.paths[0]);
        let Some(best) = views.iter().min_by_key(|view| view.status(&real)) else { continue };
        let Some(entry) = best.entry(&real).filter(|_| best.status(&real) <= Status::Cut) else { continue };
        // The lines of a UTF-16 file are garbage to every agent, so they must not be counted or copied.
        if entry.document.as_ref().and_then(|document| document.misencoding).is_some_and(|found| found.is_wide()) {
            continue;
        }
        // Compare only the team's rules and skills. A system prompt or a slash command is meant for one agent, and an
        // ignored or local file is meant for one person.
        let is_teams = (entry.kind == FileKind::Context || path::name(&entry.path) == "SKILL.md")
            && disk.repo.contains(&entry.path)
            && shared.exists(&entry.path)
            && !entry.path.ends_with(".local.md");
        let missed = |view: &View| match (&entry.skill, entry.sent()) {
            (Some(skill), _) => usize::from(view.status(&real) == Status::Skipped && !view.has_skill(&skill.name)),
            (None, Some(text)) if view.status(&real) != Status::Loaded => view.missed_rules(text, &pointers),
            _ => 0,
        };
        let lacking: Vec<_> = views.iter().filter(|view| is_teams && missed(view) > 0).collect();
        if let Some(lines) = lacking.iter().map(|view| missed(view)).minmax().into_option() {
            shortfalls.push(Shortfall { entry, real, lacking, lines });
        }
    }
    shortfalls
}

/// The names of the agents' instruction files.
pub fn pointers(views: &[View]) -> Vec<&'static str> {
    views.iter().map(|view| view.homes().rules).unique().collect()
}

/// Skills or rule files in one folder are reported together if the same agents miss them.
pub fn describe(shortfalls: &[Shortfall], repo: &Repo) -> Vec<Gap> {
    let names = |shortfall: &Shortfall| -> Vec<_> { shortfall.lacking.iter().map(|view| view.launch.name()).collect() };
    let key =
        |shortfall: &&Shortfall| (shortfall.entry.skill.is_some(), shelf(shortfall.entry).to_owned(), names(shortfall));
    let groups = shortfalls.iter().into_group_map_by(key);
    let mut gaps = Vec::new();
    for key in shortfalls.iter().map(|shortfall| key(&shortfall)).unique() {
        let group = &groups[&key];
        let (is_skill, folder, lacking) = key;
        let bound = if group.iter().all(|shortfall| shortfall.lines.0 == shortfall.lines.1) { "" } else { "up to " };
        let lines = format!("{bound}{}", phrase::count(group.iter().map(|shortfall| shortfall.lines.1).sum(), "line"));
        let what = match &group[..] {
            _ if is_skill => {
                let names: Vec<_> = group
                    .iter()
                    .filter_map(|shortfall| shortfall.entry.shown_skill_name().map(str::to_owned))
                    .collect();
                format!(
                    "{} in {} ({})",
                    phrase::count(names.len(), "skill"),
                    repo.show(&folder),
                    phrase::some_of(&names, 3)
                )
            }
            [only] => format!("{lines} of {}", repo.show(&only.entry.path)),
            _ => format!("{lines} of {} in {}", phrase::count(group.len(), "file"), repo.show(&folder)),
        };
        gaps.push(Gap { what, paths: group.iter().map(|shortfall| shortfall.entry.path.clone()).collect(), lacking });
    }
    gaps
}

/// The folder that holds a file, or that holds a skill's own folder.
pub fn shelf(entry: &Entry) -> &str {
    let folder = path::parent(&entry.path);
    if entry.skill.is_some() { path::parent(folder) } else { folder }
}
