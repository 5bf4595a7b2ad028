//! Builds the skill list that the model gets, and reports the skills and descriptions that are cut.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;

use super::fit::{self, Wish};
use super::header;
use super::roots::{Rank, Root};
use crate::harness::Loader;
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::Setting;
use crate::harness::skill_header::report_cut_description;
use crate::model::{Cause, Cut, Document, Entry, Excerpt, Location, MisreadingKind, Skill, Skip};
use crate::phrase;
use crate::platform::path;

const BUDGET: &str = "skills.max_context_tokens";
const MAX_BUDGET: usize = 10_000;
const MAX_DESCRIPTION: usize = 1024;

/// Replaces the clone's path in shared results. Paths use up budget, and the result must be the same on every machine.
const ANY_CLONE: &str = "/home/user/project";

pub struct Candidate<'a> {
    /// `None` for a skill that is bundled with Codex.
    pub entry: Option<&'a Entry>,
    pub skill: Arc<Skill>,
    pub root: &'a Root,
    pub real: Cow<'a, str>,
    pub walked: Cow<'a, str>,
}

/// `candidates` must be in the order of their root folders.
pub fn build(loader: &mut Loader, config: &Config, mut candidates: Vec<Candidate>) {
    let roots = aliased_roots(loader, &candidates);
    candidates.sort_by(|left, right| {
        (left.root.rank, &left.skill.name, &left.real).cmp(&(right.root.rank, &right.skill.name, &right.real))
    });
    let has_descriptions = config.switched_off("features.omit_skill_descriptions").is_some();
    let description = |skill| if has_descriptions { capped(skill) } else { Cow::Borrowed("") };
    let texts: Vec<_> =
        candidates.iter().map(|candidate| (description(&candidate.skill), shown(loader, &candidate.walked))).collect();
    let wishes = candidates.iter().zip(&texts);
    let wishes: Vec<_> = wishes
        .map(|(candidate, (description, path))| Wish { name: &candidate.skill.name, description, path })
        .collect();
    let window = loader.stack.inputs.model.as_ref().and_then(|model| model.context_window).unwrap_or_default();
    let budget =
        config.get(BUDGET).and_then(Setting::count).map_or((window / 50).max(1), |asked| asked.min(MAX_BUDGET));
    let list = fit::fit(&wishes, &roots.iter().map(String::as_str).collect::<Vec<_>>(), budget, has_descriptions);

    let reason = format!("codex limits the skill list to {} (`{BUDGET}`)", phrase::count(budget, "token"));
    let fix = match budget {
        ..MAX_BUDGET => {
            "Raise `max_context_tokens` under `[skills]` in config.toml, to at most 10000, or list fewer skills."
        }
        _ => "List fewer skills. The budget is already at codex's maximum.",
    };
    for (index, (candidate, wish)) in candidates.iter().zip(&wishes).enumerate() {
        let Some(entry) = candidate.entry.cloned() else { continue };
        let Some(kept) = list.kept[index] else {
            loader.add(entry.skipped(Skip::new(Cause::OverBudget, &reason, fix)));
            continue;
        };
        if has_descriptions {
            note_lost_words(loader, &entry, &candidate.skill);
        }
        let description = wish.description[..kept].to_owned();
        let text = Document::of_text(&fit::line(wish.name, &description, &list.paths[index]));
        let cut = (kept < wish.description.len()).then(|| Cut {
            lost: description_place(&entry),
            lost_headings: Vec::new(),
            reason: reason.clone(),
            fix: fix.to_owned(),
        });
        let skill = Arc::new(Skill { name: wish.name.to_owned(), description, packaged: false });
        loader.add(Entry { skill: Some(skill), excerpt: Some(Excerpt { text, cut }), ..entry });
    }
    loader.stack.inputs.skills_preface = list.kept.iter().any(Option::is_some).then_some(list.table);
}

/// The root folders that get a path alias. A plugin with only one skill uses its marketplace's folder.
fn aliased_roots(loader: &Loader, candidates: &[Candidate]) -> Vec<String> {
    let mut roots = Vec::new();
    for group in candidates.chunk_by(|left, right| std::ptr::eq(left.root, right.root)) {
        let root = group[0].root;
        let folder = root.marketplace.as_ref().filter(|_| group.len() == 1).unwrap_or(&root.folder);
        let real = if root.rank == Rank::Bundled {
            path::parent(path::parent(&group[0].real)).to_owned()
        } else {
            loader.disk.real(folder)
        };
        roots.push(shown(loader, &real));
    }
    roots.into_iter().unique().collect()
}

fn shown(loader: &Loader, file: &str) -> String {
    let root = loader.disk.is_sealed().then(|| loader.disk.real(&loader.disk.repo.root));
    match root.and_then(|root| file.strip_prefix(&root).filter(|_| path::contains(&root, file))) {
        Some(rest) => path::forward_slashes(&format!("{ANY_CLONE}{rest}")),
        None => path::forward_slashes(file),
    }
}

fn capped(skill: &Arc<Skill>) -> Cow<'_, str> {
    if skill.description.chars().count() <= MAX_DESCRIPTION {
        return Cow::Borrowed(&skill.description);
    }
    skill.description.chars().take(MAX_DESCRIPTION - 3).chain("...".chars()).collect()
}

fn description_place(entry: &Entry) -> Location {
    let place = |document: &Arc<Document>| {
        Some(Location::line(&entry.path, document, header::line_of(document, "description")?.0))
    };
    entry.document.as_ref().and_then(place).unwrap_or_else(|| Location::file(&entry.path))
}

fn note_lost_words(loader: &mut Loader, entry: &Entry, skill: &Skill) {
    if skill.description.chars().count() > MAX_DESCRIPTION {
        let message = format!("the description is over {MAX_DESCRIPTION} characters, and codex drops the rest");
        let fix = "Move the detail into the skill's body.";
        loader.misreading(MisreadingKind::SkillLimit, vec![description_place(entry)], message, fix);
    }
    let written = entry.document.as_ref().and_then(|document| header::line_of(document, "description"));
    let rest = written.and_then(|(_, value)| value.strip_prefix(&skill.description));
    if let Some(lost) = rest.map(str::trim_start).filter(|rest| rest.starts_with('#')) {
        report_cut_description(loader, description_place(entry), lost);
    }
}
