//! The smallest change that gives every agent the team's rules and skills.
//!
//! Rules are gathered in each folder's shared file. An agent that looks elsewhere gets an import of it, or a link.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::gaps::{self, Shortfall};
use super::view::View;
use crate::fix::Original;
use crate::fix::instructions::{self, Bridge};
use crate::model::{Cause, Edit, Entry, Fix, Homes, Origin};
use crate::phrase;
use crate::platform::path;
use crate::report::compare::Step;
use crate::rules::size::is_for_people;
use crate::source::{Chooser, Disk};

pub fn steps(shortfalls: &[Shortfall], views: &[View], disk: &Disk) -> Vec<Step> {
    let cwd = &views[0].launch.cwd;
    let folders: Vec<_> = path::ancestors(cwd).take_while(|folder| disk.repo.contains(folder)).collect();
    let mut steps = Vec::new();
    for folder in folders.iter().rev() {
        let is_here = |shortfall: &&Shortfall| {
            let anchor = shortfall.entry.importer.as_ref().map_or(&shortfall.entry.path, |place| &place.path);
            folders.iter().find(|holder| path::contains(holder, anchor)) == Some(folder)
        };
        let (skills, rules): (Vec<_>, Vec<_>) =
            shortfalls.iter().filter(is_here).partition(|shortfall| shortfall.entry.skill.is_some());
        let advisor = Advisor { views, disk, folder, hub: path::join(folder, Homes::SHARED.rules) };
        steps.extend(advisor.rules(&rules));
        steps.extend(advisor.skills(&skills));
    }
    let mut files_by_fix = BTreeMap::<_, Vec<_>>::new();
    for shortfall in shortfalls {
        for view in &shortfall.lacking {
            let Some(fix) = own_fix(view, shortfall) else { continue };
            files_by_fix.entry((view.launch.name(), fix)).or_default().push(disk.repo.show(&shortfall.entry.path));
        }
    }
    for ((agent, fix), files) in files_by_fix {
        let what = format!("So that {agent} gets {}: {fix}", phrase::some_of(&files, 3));
        steps.push(by_hand(what));
    }
    steps.into_iter().unique_by(|step| step.what.clone()).collect()
}

/// The agent's own fix, for a file that is in the right place but is skipped for another reason.
fn own_fix<'a>(view: &'a View, shortfall: &Shortfall) -> Option<&'a str> {
    let entry = view.entry(&shortfall.real)?;
    let Some(skip) = &entry.skip else { return Some(&entry.cut()?.fix) };
    let looks_elsewhere = view.homes().rules != Homes::SHARED.rules;
    let is_shared_file = path::name(&entry.path) == Homes::SHARED.rules;
    let is_in_place = match skip.cause {
        Cause::Untrusted
        | Cause::OverBudget
        | Cause::Dropped
        | Cause::Disabled
        | Cause::Ignored
        | Cause::SwitchedOff => true,
        _ if entry.skill.is_some() || path::name(&entry.path) == "SKILL.md" => {
            path::forward_slashes(&entry.path).contains(view.homes().skills)
        }
        _ => is_shared_file && !looks_elsewhere && path::contains(path::parent(&entry.path), &view.launch.cwd),
    };
    is_in_place.then_some(&skip.fix)
}

struct Advisor<'a> {
    views: &'a [View],
    disk: &'a Disk,
    folder: &'a str,
    /// The folder's shared instruction file.
    hub: String,
}

impl Advisor<'_> {
    fn show(&self, file: &str) -> String {
        self.disk.repo.show(file)
    }

    fn is_taken(&self, file: &str) -> bool {
        self.disk.exists(file) || self.disk.is_link(file)
    }

    fn rules(&self, shortfalls: &[&Shortfall]) -> Vec<Step> {
        let real_hub = self.disk.real(&self.hub);
        let needs_edit = |view: &View, shortfall: &Shortfall| own_fix(view, shortfall).is_none();
        let strays: Vec<&Entry> = shortfalls
            .iter()
            .filter(|shortfall| {
                shortfall.real != real_hub && shortfall.lacking.iter().any(|view| needs_edit(view, shortfall))
            })
            .map(|shortfall| shortfall.entry)
            .collect();
        let mut steps = Vec::from_iter(self.gather(&strays));
        for view in self.views.iter().filter(|view| view.homes().rules != Homes::SHARED.rules) {
            let own = path::join(self.folder, view.homes().rules);
            let lacks_hub = shortfalls.iter().any(|shortfall| {
                shortfall.real == real_hub
                    && shortfall.lacking.iter().any(|other| std::ptr::eq(*other, view) && needs_edit(view, shortfall))
            });
            // Such an agent falls back to the shared file only if it finds none of its own files.
            let stem = view.homes().rules.trim_end_matches(".md");
            let has_own_files = view.stack.instructions().any(|(entry, _)| path::name(&entry.path).starts_with(stem));
            let is_bridged = self.disk.exists(&own) && self.disk.real(&own) == real_hub;
            if !is_bridged && (lacks_hub || (!strays.is_empty() && has_own_files)) {
                steps.push(self.bridge(view, &own, &strays));
            }
        }
        steps
    }

    fn gather(&self, strays: &[&Entry]) -> Option<Step> {
        if strays.is_empty() {
            return None;
        }
        let names: Vec<_> = strays.iter().map(|entry| self.show(&entry.path)).collect();
        // Lines copied into a link would end up in its target.
        if self.disk.is_link(&self.hub) && is_for_people(&self.disk.real(&self.hub)) {
            let (hub, guide) = (self.show(&self.hub), self.show(&self.disk.real(&self.hub)));
            let names = phrase::some_of(&names, 3);
            return Some(by_hand(format!(
                "{hub} is a link to {guide}. Replace it with a file that has the rules of {names} and says when to read {guide}."
            )));
        }
        let novelty = if self.disk.exists(&self.hub) { "" } else { "a new " };
        let title = format!("Move the rules of {} into {novelty}{}", phrase::some_of(&names, 3), self.show(&self.hub));
        let read = |entry: &&Entry| Original::read(self.disk, &entry.path).filter(|_| entry.origin == Origin::Team);
        let is_teams = self.disk.origin(&self.hub, Chooser::User) == Origin::Team;
        let Some(sources) = strays.iter().map(read).collect::<Option<Vec<_>>>().filter(|_| is_teams) else {
            return Some(by_hand(title + "."));
        };
        let mut edits = Vec::from_iter(instructions::merge(&sources, &self.hub, self.disk));
        // A document that is only imported may also be written for people, so it is kept.
        let moved = strays.iter().filter(|entry| entry.importer.is_none());
        edits.extend(moved.map(|entry| Edit::Delete { path: entry.path.clone() }));
        Some(step(Fix::not_safe(title, edits), Vec::new()))
    }

    fn bridge(&self, view: &View, own: &str, strays: &[&Entry]) -> Step {
        let (name, shared) = (self.show(own), Homes::SHARED.rules);
        let closes = vec![(self.disk.real(&self.hub), view.launch.name())];
        let expands_imports = view.launch.harness.profile().expands_imports;
        let how = if expands_imports { Bridge::for_all_below(self.folder, self.disk) } else { Bridge::Link };
        let why_link = "an import would not be followed from a subfolder";
        let old = Original::read(self.disk, own);
        let has_only_import = old.as_ref().is_some_and(|file| file.text().trim() == format!("@{shared}"));
        // The file's text may be replaced only if the shared file already has that text or will get it.
        let may_replace = strays.iter().any(|entry| entry.path == own)
            || self.disk.origin(own, Chooser::User) == Origin::Team
                && old.is_some_and(|file| instructions::merge(&[file], &self.hub, self.disk).is_none());
        if !may_replace && let Some(edit) = instructions::bridge(self.folder, how, view.homes(), self.disk) {
            let title = match &edit {
                Edit::Link { path, target } => format!("Make {} a link to {target}; {why_link}", self.show(path)),
                Edit::Create { .. } => format!("Add {name} with the line `@{shared}`"),
                _ => format!("Add the line `@{shared}` to {name}"),
            };
            return step(Fix::safe(title, vec![edit]), closes);
        }
        let title = match how {
            Bridge::Import if self.disk.is_link(own) => {
                format!("Replace the link {name} with a file that has the line `@{shared}`. Leave its target as it is")
            }
            Bridge::Import => format!("Replace the content of {name} with the line `@{shared}`"),
            Bridge::Link => format!("Make {name} a link to {shared}; {why_link}"),
        };
        let edits = vec![Edit::Delete { path: own.to_owned() }, instructions::new_bridge(own, how, &self.hub)];
        step(Fix { title, is_safe: has_only_import, edits }, closes)
    }

    fn skills(&self, shortfalls: &[&Shortfall]) -> Vec<Step> {
        let mut steps = Vec::new();
        for home in self.views.iter().map(|view| view.homes().skills).unique() {
            let is_wanted = |shortfall: &&&Shortfall| {
                shortfall.lacking.iter().any(|view| view.homes().skills == home && own_fix(view, shortfall).is_none())
            };
            let wanted: Vec<_> = shortfalls.iter().filter(is_wanted).map(|shortfall| shortfall.entry).collect();
            let home = path::join(self.folder, home);
            let twin = |entry: &Entry| path::join(&home, path::name(path::parent(&entry.path)));
            let elsewhere = wanted
                .into_iter()
                .filter(|entry| self.disk.real(&twin(entry)) != self.disk.real(path::parent(&entry.path)));
            let (blocked, free): (Vec<&Entry>, Vec<_>) =
                elsewhere.unique_by(|entry| twin(entry)).partition(|entry| self.is_taken(&twin(entry)));
            steps.extend(self.link_skills(&home, &free));
            for entry in blocked {
                let (twin, own) = (self.show(&twin(entry)), self.show(path::parent(&entry.path)));
                let what = format!(
                    "{twin} already exists. Merge it into {own}, and then replace it with a link to that folder."
                );
                steps.push(by_hand(what));
            }
        }
        steps
    }

    fn link_skills(&self, home: &str, skills: &[&Entry]) -> Option<Step> {
        let way = |from: &str, to: &str| path::forward_slashes(&path::relative(from, to));
        let link = |at: String, to: &str| Edit::Link { target: way(path::parent(&at), to), path: at };
        let first = gaps::shelf(skills.first()?);
        let agents = self
            .views
            .iter()
            .filter(|view| path::resolve(self.folder, view.homes().skills) == path::resolve(home, "."));
        let closes = skills
            .iter()
            .map(|entry| self.disk.real(&entry.path))
            .cartesian_product(agents.map(|view| view.launch.name()).collect_vec())
            .collect();
        if !self.is_taken(home) && skills.iter().all(|entry| gaps::shelf(entry) == first) {
            let title = format!("Make {} a link to {}", self.show(home), way(path::parent(home), first));
            return Some(step(Fix::safe(title, vec![link(home.to_owned(), first)]), closes));
        }
        let folders: Vec<_> = skills.iter().map(|entry| path::parent(&entry.path)).collect();
        let names: Vec<_> = folders.iter().map(|folder| self.show(folder)).collect();
        let title =
            format!("In {}, add a link to each skill's folder: {}", self.show(home), phrase::some_of(&names, 3));
        let real_home = self.disk.destination(home);
        let edits = folders.iter().map(|folder| link(path::join(&real_home, path::name(folder)), folder));
        Some(step(Fix::safe(title, edits.collect()), closes))
    }
}

fn by_hand(what: String) -> Step {
    Step { what, fix: None, closes: Vec::new() }
}

fn step(fix: Fix, closes: Vec<(String, &'static str)>) -> Step {
    Step { what: format!("{}.", fix.title), fix: Some(fix), closes }
}
