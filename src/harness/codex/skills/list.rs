//! Fits the skill list into its budget as Codex does, which counts four bytes as one token, and reports what is cut.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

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
    /// The skill's file, or `None` for a skill that is bundled with Codex.
    pub entry: Option<&'a Entry>,
    pub skill: Arc<Skill>,
    pub root: &'a Root<'a>,
    pub real: Cow<'a, str>,
    pub walked: Cow<'a, str>,
}

/// Builds the skill list and fits it into its budget. `candidates` must be in the order in which Codex searches the
/// skills folders, because that order decides the path aliases.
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
    let list = fit(&wishes, &roots.iter().map(String::as_str).collect::<Vec<_>>(), budget, has_descriptions);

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
        let text = Document::of_text(&line(wish.name, &description, &list.paths[index]));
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
    let skills = candidates.iter().filter_map(|candidate| Some(&candidate.root.plugin?.id)).counts();
    for group in candidates.chunk_by(|left, right| std::ptr::eq(left.root, right.root)) {
        let root = group[0].root;
        let folder =
            root.plugin.filter(|plugin| skills[&plugin.id] == 1).map_or(&root.folder, |plugin| &plugin.marketplace);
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

/// A skill to be listed, before the list is fitted into the budget.
pub struct Wish<'a> {
    pub name: &'a str,
    /// The skill's description. Empty when the list leaves out descriptions.
    pub description: &'a str,
    pub path: &'a str,
}

pub struct List {
    /// The lines that define each path alias (`r0`, `r1`, …). Empty when the list uses full paths.
    pub table: String,
    /// For each skill, the path shown in its line.
    pub paths: Vec<String>,
    /// For each skill, how many bytes of its description are kept, or `None` if the skill is left out.
    pub kept: Vec<Option<usize>>,
    tokens: usize,
}

pub fn line(name: &str, description: &str, path: &str) -> String {
    let space = if description.is_empty() { "" } else { " " };
    format!("- {name}: {description}{space}(file: {path})\n")
}

/// The size in bytes of a [`line`] without its name, description and path.
const PUNCTUATION: usize = "- : (file: )\n".len();

fn tokens(bytes: usize) -> usize {
    bytes.div_ceil(4)
}

/// Codex builds the list with full paths and with path aliases, and uses the one that fits more skills and text.
pub fn fit(wishes: &[Wish], roots: &[&str], budget: usize, has_descriptions: bool) -> List {
    let whole = fill(wishes, wishes.iter().map(|wish| wish.path.to_owned()).collect(), budget);
    let table: String = roots.iter().enumerate().map(|(number, root)| format!("- `r{number}` = `{root}`\n")).collect();
    // The text before the list is different when aliases are used. Only the difference in size uses the budget.
    let charge = if has_descriptions {
        tokens(table.len() + 310).saturating_sub(113)
    } else {
        tokens(table.len()).saturating_sub(36)
    };
    if charge >= budget {
        return whole;
    }
    let mut short = fill(wishes, wishes.iter().map(|wish| shortened(wish.path, roots)).collect(), budget - charge);
    (short.table, short.tokens) = (table, short.tokens + charge);
    let merit = |list: &List| {
        let kept = || wishes.iter().zip(&list.kept).filter_map(|(wish, kept)| Some(&wish.description[..(*kept)?]));
        (kept().count(), kept().map(|text| text.chars().count()).sum::<usize>(), Reverse(list.tokens))
    };
    if merit(&short) > merit(&whole) { short } else { whole }
}

fn shortened(path: &str, roots: &[&str]) -> String {
    let rests = roots.iter().enumerate().filter_map(|(number, root)| Some((number, path.strip_prefix(root)?)));
    let nearest = rests.filter(|(_, rest)| rest.starts_with('/')).min_by_key(|(_, rest)| rest.len());
    nearest.map_or_else(|| path.to_owned(), |(number, rest)| format!("r{number}{rest}"))
}

fn fill(wishes: &[Wish], paths: Vec<String>, budget: usize) -> List {
    let bare: Vec<_> =
        wishes.iter().zip(&paths).map(|(wish, path)| PUNCTUATION + wish.name.len() + path.len()).collect();
    let cost = |index: usize, kept: usize| tokens(bare[index] + kept + usize::from(kept > 0));
    let (mut kept, mut used) = (Vec::new(), 0);
    for index in 0..wishes.len() {
        let fits = used + cost(index, 0) <= budget;
        used += if fits { cost(index, 0) } else { 0 };
        kept.push(fits.then_some(0));
    }
    // If all skills fit, their descriptions take turns to grow by one character until the budget is used.
    let mut growing: Vec<_> = if kept.contains(&None) { Vec::new() } else { (0..wishes.len()).collect() };
    while !growing.is_empty() {
        growing.retain(|&index| {
            let now = kept[index].unwrap_or(0);
            let Some(next) = wishes[index].description[now..].chars().next() else { return false };
            let then = used - cost(index, now) + cost(index, now + next.len_utf8());
            if then <= budget {
                (used, kept[index]) = (then, Some(now + next.len_utf8()));
            }
            then <= budget
        });
    }
    List { table: String::new(), paths, kept, tokens: used }
}
