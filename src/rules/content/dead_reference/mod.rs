//! The `dead-reference` rule, which is the only rule that reads files. `paths` and `tasks` look up each reference in
//! `tree`, an index of the repository. `listed` adds the missing entries of directory trees and file lists.

mod evidence;
mod listed;
mod paths;
mod reference;
mod tasks;
mod tree;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use tree::Tree;

use crate::limits;
use crate::model::{Cause, Correction, Document, Entry, Facts, FileKind, Finding, Location, Severity, Stack};
use crate::platform::path;
use crate::repo::Repo;
use crate::rules::rule::{Check, Job, Rule};
use crate::text::is_one_of;
use crate::text::markdown::Markdown;
use reference::{Claim, Form, Target};

pub static RULE: Rule = Rule {
    id: "dead-reference",
    severity: Severity::Warning,
    jobs: &[Job::Check],
    summary: "An instruction file or skill refers to a path or task that does not exist",
    why: "The model cannot find the path or task, so it guesses. A task is a package script, a `make` target or a \
          `just` recipe. When you compare with a git revision, every reference that your change breaks is reported. \
          Older broken references are reported only in clear cases: links, `make` targets, `just` recipes, paths in \
          one person's home folder, entries of a directory tree or file list that is otherwise right, and paths that \
          clearly belong to this repository. Any other missing path gets a note if exactly one file has the same name.",
    example: &["Fares are calculated in `src/price.ts`.   <- it is now src/fares/price.ts"],
    fix: "Correct the line, or remove it.",
    check: Check::Command,
};

/// The ASCII characters that editors percent-encode in a link. They also encode all other characters.
const ENCODED: &AsciiSet = &CONTROLS.add(b' ');

/// The most distinct references that are looked up for one file.
const LOOKUPS: usize = 5_000;

/// Files in these folders describe the future or the past, so they may refer to things that do not exist today.
const PLAN_FOLDERS: &str = "specs plans rfcs proposals archive archived adr adrs decisions decision-records incidents \
                            postmortems retrospectives";

/// So do files whose names end in these words.
const PLAN_NAMES: &str = "plan roadmap todo backlog changelog prd decisions history";

/// The repository as it is now and, if a revision is being compared, as it was before the change.
pub struct States<'a> {
    pub now: Tree<'a>,
    pub before: Option<Tree<'a>>,
}

/// What is known about a path or task that was not found.
#[derive(Default)]
struct Missing {
    /// The target existed before this change.
    was_there: bool,
    is_note: bool,
    /// The file that should define the task.
    task_file: Option<String>,
    /// What the target may now be called, as it is shown to the user.
    suggestion: Option<String>,
    /// The target's absolute path, if that is certain.
    found_at: Option<String>,
    /// The folder from which the written path led to the target before this change.
    base: Option<String>,
}

/// The file that holds a reference.
struct Citing<'a> {
    /// The folders that contain the file. There are several if symlinks lead to it.
    folders: Vec<&'a str>,
    /// The folders that a cited path may be relative to, nearest first.
    bases: Vec<&'a str>,
    is_skill: bool,
    /// It is a skill that cites no source file of this repository.
    is_generic: bool,
    /// The names that instruction files and skills have in this repository.
    instruction_names: &'a FxHashSet<&'a str>,
}

/// A file to check, with every path that leads to it.
struct Source<'a> {
    entry: &'a Entry,
    document: &'a Document,
    paths: BTreeSet<&'a str>,
    is_selected: bool,
}

/// The results for one file.
#[derive(Default)]
struct Found {
    broken: Vec<Finding>,
    already_dead: Vec<Finding>,
    /// Missing targets that a line creates or treats as optional. Any file may refer to them before they exist.
    made_later: Vec<String>,
}

/// The flag with each stack says whether the user selected that folder for checking. In the other folders, only
/// references that this change broke are reported.
pub fn check<'a>(stacks: impl Iterator<Item = (&'a Stack, bool)>, states: &States) -> Vec<Finding> {
    let mut files = FxHashMap::<*const Document, Source>::default();
    for (stack, is_selected) in stacks.filter(|(_, is_selected)| *is_selected || states.before.is_some()) {
        for entry in stack.files.iter().filter(|entry| is_read_by_agents(entry)) {
            let Some(document) = &entry.document else { continue };
            let new = Source { entry, document, paths: BTreeSet::new(), is_selected };
            let source = files.entry(Arc::as_ptr(document)).or_insert(new);
            source.paths.insert(&entry.path);
            source.is_selected |= is_selected;
        }
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.sort_by_key(|source| &source.entry.path);
    let names = files.iter().flat_map(|source| &source.paths).map(|file| path::name(file));
    let names = names.filter(|name| name.starts_with(|first: char| first.is_ascii_uppercase())).collect();
    let found: Vec<_> = files.par_iter().map(|source| in_file(source, &names, states)).collect();
    let made_later: FxHashSet<_> = found.iter().flat_map(|file| file.made_later.iter().cloned()).collect();
    let is_dead = |finding: &Finding| !matches!(&finding.facts, Facts::Named(name) if made_later.contains(name));
    let reported = |file: Found| {
        let already_dead = file.already_dead.into_iter().filter(is_dead).sorted_by_key(|old| Reverse(old.severity));
        // An entry of a listing can also be a reference by itself.
        let all = file.broken.into_iter().chain(already_dead).unique_by(|finding| finding.locations.clone());
        all.take(limits::FINDINGS_PER_FILE)
    };
    found.into_iter().flat_map(reported).collect()
}

fn is_read_by_agents(entry: &Entry) -> bool {
    (entry.kind.is_instruction() || entry.kind == FileKind::Skill)
        && !matches!(entry.cause(), Some(Cause::NotASkill | Cause::Misplaced))
}

fn is_plan(relative: &str) -> bool {
    let last_word = relative.trim_end_matches(".md").rsplit(['/', '-', '_', '.']).next().unwrap_or_default();
    relative.split('/').any(|name| is_one_of(PLAN_FOLDERS, name)) || is_one_of(PLAN_NAMES, &last_word.to_lowercase())
}

fn in_file(source: &Source, instruction_names: &FxHashSet<&str>, states: &States) -> Found {
    let Source { entry, document, is_selected, .. } = *source;
    let disk = states.now.disk;
    // The user edits a link's target, but its paths may be relative to either the link or the target.
    let real = Some(disk.real(&entry.path)).filter(|real| disk.repo.contains(real)).unwrap_or(entry.path.clone());
    let mut seen = FxHashSet::default();
    let above = [&real, &entry.path].into_iter().flat_map(|file| path::ancestors(file).skip(1));
    let bases = above.filter(|folder| disk.repo.contains(folder) && seen.insert(*folder)).collect();
    let folders = [real.as_str()].into_iter().chain(source.paths.iter().copied()).map(path::parent).take(8).collect();

    // A bare word is reported only if it named a file before this change.
    let with_prose = states.before.is_some();
    let (text, markdown) = (document.lf_text(), document.derived(Markdown::parse));
    let mut references = reference::references(text, &markdown, with_prose);
    let is_skill = entry.kind == FileKind::Skill;
    let is_generic = is_skill && !references.iter().take(LOOKUPS).any(|it| evidence::cites_our_source(it, &states.now));
    let citing = Citing { folders, bases, is_skill, is_generic, instruction_names };
    for listing in reference::listings(text, &markdown) {
        references.extend(listed::missing(&listing, &citing, states));
    }
    let mut spans = IndexMap::<&Target, Vec<_>>::new();
    for reference in &references {
        if spans.len() < LOOKUPS {
            spans.entry(&reference.target).or_default().push(&reference.span);
        }
    }
    let describes_repository = is_selected && !is_plan(&disk.repo.relative(&real));
    let mut found = Found::default();
    for (target, spans) in spans {
        // Skills are copied between repositories, and name tasks that most repositories have.
        let may_be_generic = citing.is_skill && matches!(target, Target::Task(_));
        let wants_old = describes_repository && !may_be_generic && found.already_dead.len() < limits::FINDINGS_PER_FILE;
        let missing = match target {
            Target::Home(_) => Some(Missing::default()),
            Target::Path(written, form) => paths::look_up(written, *form, &citing, states),
            Target::Task(command) => tasks::look_up(command, &citing.bases, states, wants_old),
        };
        let Some(missing) = missing.filter(|missing| missing.was_there || wants_old) else { continue };
        let is_old_line = |line: &str| {
            let earlier = states.before.as_ref().and_then(|before| before.disk.read(&real).ok());
            earlier.is_none_or(|earlier| earlier.derived(Lines::of).0.contains(line))
        };
        let findings = if missing.was_there { &mut found.broken } else { &mut found.already_dead };
        let mut claims = claims(document, &spans);
        // A link is meant to work, so a nearby word such as "if" does not excuse it.
        if matches!(target, Target::Path(_, Form::Link)) && !citing.is_skill && !missing.was_there {
            claims.iter_mut().filter(|(_, claim)| *claim == Claim::Unclear).for_each(|it| it.1 = Claim::Exists);
        }
        if claims.iter().any(|(_, claim)| *claim == Claim::Later) {
            found.made_later.push(target.name().to_owned());
        }
        let reported = reported_spans(document, claims, &missing, is_old_line);
        // All paths in one home folder have the same cause.
        let most = if matches!(target, Target::Home(_)) { 1 } else { reported.len() };
        let cause = match target {
            Target::Path(written, _) => paths::folder_cause(written, &missing, &citing, &states.now),
            _ => None,
        };
        let listing = if let Target::Path(_, Form::Listed(start)) = target { Some(*start) } else { None };
        for span in reported.into_iter().take(most) {
            let place = Location::span(&real, document, span.clone());
            let correction = correction(target, &missing, &place, document, &disk.repo);
            let finding = finding(target, &missing, place, correction, &disk.repo);
            findings.push(Finding { cause: cause.clone(), listing, ..finding });
        }
    }
    found
}

struct Lines(FxHashSet<String>);

impl Lines {
    fn of(text: &str) -> Self {
        Self(text.lines().map(str::to_owned).collect())
    }
}

fn claims<'a>(document: &Document, spans: &[&'a Range<usize>]) -> Vec<(&'a Range<usize>, Claim)> {
    let (text, markdown) = (document.lf_text(), document.derived(Markdown::parse));
    spans.iter().take(limits::FINDINGS_PER_FILE).map(|&span| (span, reference::claim(text, &markdown, span))).collect()
}

/// Keeps the references whose sentence assumes that the missing target exists.
fn reported_spans<'a>(
    document: &Document,
    claims: Vec<(&'a Range<usize>, Claim)>,
    missing: &Missing,
    is_old_line: impl Fn(&str) -> bool,
) -> Vec<&'a Range<usize>> {
    let text = document.lf_text();
    // If one line gives the target as an example or as history, the file's other lines probably do too.
    let is_explained = claims.iter().any(|(_, claim)| *claim == Claim::None);
    let line = |span: &Range<usize>| &text[document.line_span(document.line_at(span.start))];
    // If the line also gives the real path, the missing path is probably in another project.
    let guess = missing.suggestion.as_ref().filter(|_| missing.found_at.is_none());
    let has_both = |span| guess.is_some_and(|new| line(span).contains(&format!("`{new}`")));
    let is_reported = |(span, claim): &(&'a Range<usize>, Claim)| match claim {
        Claim::Exists => missing.was_there || !is_explained && !has_both(span),
        // Report only unchanged lines. A new line may be describing the removal.
        Claim::Unclear => missing.was_there && is_old_line(line(span)),
        Claim::None | Claim::Later => false,
    };
    claims.into_iter().filter(is_reported).map(|(span, _)| span).collect()
}

/// Builds the corrected path. A link or an import is relative to its own file. Any other path is relative to the same
/// folder as before, or else to the repository's root.
fn correction(
    target: &Target,
    missing: &Missing,
    place: &Location,
    document: &Document,
    repo: &Repo,
) -> Option<Correction> {
    let (Target::Path(written, form), Some(found_at), Some(span)) = (target, &missing.found_at, &place.span) else {
        return None;
    };
    let (written, cited) = (written.trim_end_matches('/'), &document.text[span.clone()]);
    let all_encoded = utf8_percent_encode(written, ENCODED).to_string();
    let spelled = [written.to_owned(), written.replace(' ', "%20"), all_encoded];
    let (at, old) =
        spelled.iter().filter_map(|old| Some((cited.rfind(old.as_str())?, old))).max_by_key(|(at, _)| *at)?;
    let (start, is_link) = (span.start + at, *form == Form::Link);
    let is_import = document.text[..start].ends_with('@');
    let base = match &missing.base {
        _ if written.starts_with('/') => &repo.root,
        _ if is_link || is_import => path::parent(&place.path),
        Some(base) if path::contains(base, found_at) => base,
        _ => &repo.root,
    };
    let way = path::forward_slashes(&path::relative(base, found_at));
    let lead = ["/", "./"].into_iter().find(|lead| written.starts_with(lead) && !way.starts_with("../"));
    let text = format!("{}{way}", lead.unwrap_or_default());
    let text = match form {
        Form::Link if document.text[..start].ends_with('<') => text,
        Form::Link => text.replace(' ', "%20").replace('(', "%28").replace(')', "%29"),
        _ if is_import => text.replace(' ', "\\ "),
        Form::Code => text,
        _ if text.contains(' ') => return None,
        _ => text,
    };
    Some(Correction { span: start..start + old.len(), text })
}

fn finding(
    target: &Target,
    missing: &Missing,
    place: Location,
    correction: Option<Correction>,
    repo: &Repo,
) -> Finding {
    let name = target.name();
    let what = match target {
        Target::Task(command) => format!("the {} `{name}`", command.runner.noun()),
        _ => name.to_owned(),
    };
    let (citing, is_home) = (repo.show(&place.path), matches!(target, Target::Home(_)));
    let message = match (missing.was_there, missing.task_file.as_ref().map(|file| repo.show(file))) {
        (true, Some(file)) => format!("{citing} cites {what}, which this change removes from {file}"),
        (true, None) => format!("{citing} cites {what}, which this change removes"),
        (false, Some(file)) => format!("{citing} cites {what}, which {file} does not have"),
        (false, None) if is_home => {
            format!("{citing} cites a path in {what}, which exists only on one person's machine")
        }
        (false, None) => format!("{citing} cites {what}, which does not exist"),
    };
    let finding = RULE.finding(vec![place], message).with_facts(Facts::Named(name.to_owned())).note_if(missing.is_note);
    let finding = Finding { correction, ..finding };
    let fix = match (&finding.correction, &missing.suggestion) {
        (Some(correction), _) => format!("Change the path to {}.", correction.text),
        (None, Some(suggestion)) => format!("It may now be {suggestion}. {}", RULE.fix),
        (None, None) if is_home => {
            "Write the path from the repository's root, or move the line to a personal file.".to_owned()
        }
        (None, None) => return finding,
    };
    finding.with_fix(fix)
}
