//! The last step before a report is printed: it takes out the text that its readers may not see, and masks secrets.

use rustc_hash::FxHashSet;

use crate::budget::tree::{Node, NodeKind};
use crate::memo::Memo;
use crate::model::{Entry, Facts, Finding, Fix, Location, Origin, Origins, SectionKind};
use crate::platform::path;
use crate::repo::Repo;
use crate::report::{Body, Budget, Disclosure, Item, Report, Verdict};
use crate::rules;
use crate::source::{Chooser, Disk};
use crate::text::secrets;

/// Who reads a report, from the narrowest audience to the widest.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    /// The user, at a terminal. Some screens quote private Markdown too.
    Screen,
    /// The user's own programs, or people with whom the user chose to share personal files.
    User,
    Team,
}

struct Filter<'a> {
    disk: Disk,
    loaded: Origins<'a>,
    others: Memo<Origin>,
    audience: Audience,
}

impl Filter<'_> {
    /// The origin of a file. A path that has no entry is a settings file or a folder.
    fn origin(&self, file: &str) -> Origin {
        self.loaded.get(file).unwrap_or_else(|| self.others.get(file, || self.disk.origin(file, Chooser::User)))
    }

    fn may_show(&self, file: &str) -> bool {
        match self.origin(file) {
            Origin::Team => true,
            Origin::Personal => self.audience != Audience::Team,
            Origin::Private => self.audience == Audience::Screen && self.disk.is_prose(file),
        }
    }

    fn withholds_private(&self, file: &str) -> bool {
        self.origin(file) == Origin::Private && !self.may_show(file)
    }

    /// An audit must name what the repository can run, even if a file such as `.npmrc` sets it.
    fn may_show_capability(&self, file: &str) -> bool {
        self.audience != Audience::Team || self.disk.is_shipped(&self.disk.real(file)) || self.may_show(file)
    }
}

pub fn disclose(report: &mut Report, audience: Audience) {
    let files = report.files.clone();
    let is_about_repository = matches!(report.body, Body::Audit(_) | Body::Check(_));
    let disk = if is_about_repository { Disk::sealed(&report.repo) } else { Disk::open(&report.repo) };
    let audience = match (&report.body, audience) {
        (Body::Audit(_), Audience::User) => Audience::Team,
        (
            Body::Audit(_) | Body::Check(_) | Body::Diff { .. } | Body::Compare(_) | Body::CompareAll(_),
            Audience::Screen,
        ) => Audience::User,
        _ => audience,
    };
    let filter = Filter { disk, loaded: Origins::of(&files), others: Memo::default(), audience };

    let shown = named_paths(report).filter(|file| filter.may_show(file)).cloned().collect();
    report.disclosure = Disclosure { with_personal: audience != Audience::Team, shown };
    // In these commands findings are only advice, so drop those about text that cannot be shown.
    if matches!(
        report.body,
        Body::Prompt { .. }
            | Body::Files
            | Body::Why(_)
            | Body::AfterReading(_)
            | Body::Budget(_)
            | Body::Folders { .. }
    ) {
        let is_hidden = |place: &Location| filter.withholds_private(&place.path);
        report.findings.retain(|finding| finding.facts.names_paths_only() || !finding.locations.iter().any(is_hidden));
    }
    report.findings.iter_mut().for_each(|finding| filter_finding(finding, &filter));
    report.files.iter_mut().for_each(|entry| filter_entry(entry, &filter));
    report.caveats.iter_mut().for_each(mask);
    if let Some(place) = report.trust.as_mut().and_then(|trust| trust.place.as_mut()) {
        filter_place(place, &filter);
    }
    if let Some(patch) = &mut report.patch {
        let left_out = patch.left_out.iter_mut().flat_map(|(title, reason)| [title, reason]);
        patch.fixed.iter_mut().chain(left_out).for_each(mask);
    }
    match &mut report.body {
        Body::CompareAll(folders) => {
            folders
                .iter_mut()
                .flat_map(|(_, comparison)| &mut comparison.advice)
                .for_each(|step| filter_fix(&mut step.fix));
        }
        Body::Compare(comparison) => comparison.advice.iter_mut().for_each(|step| filter_fix(&mut step.fix)),
        Body::Budget(budget) => {
            hide_skill_names(budget, &filter);
            filter_budget(budget, &report.disclosure.shown);
        }
        Body::Prompt { summary: Some(summary), .. } => {
            for share in &mut summary.owners {
                mask(&mut share.owner.name);
                remove_headings(&mut share.nodes, &report.disclosure.shown);
            }
        }
        Body::Search(search) => {
            for found in &mut search.matches {
                filter_place(&mut found.place, &filter);
                filter_entry(&mut found.entry, &filter);
            }
        }
        Body::AfterReading(reading) => {
            for (file, reason) in &mut reading.added {
                *reason =
                    if filter.may_show(file) { secrets::hide(reason) } else { "it applies to this file".to_owned() };
            }
        }
        Body::FileBudget(budget) => remove_headings(std::slice::from_mut(&mut budget.tree), &report.disclosure.shown),
        Body::Audit(verdicts) => verdicts.iter_mut().for_each(|verdict| filter_verdict(verdict, &filter)),
        _ => {}
    }
}

/// Filters files whose reasons and fixes are copied into a report that has no list of files.
pub(super) fn disclose_files(files: &mut [Entry], repo: &Repo) {
    let loaded = files.to_vec();
    let filter = Filter {
        disk: Disk::open(repo),
        loaded: Origins::of(&loaded),
        others: Memo::default(),
        audience: Audience::User,
    };
    files.iter_mut().for_each(|entry| filter_entry(entry, &filter));
}

fn named_paths(report: &Report) -> impl Iterator<Item = &String> {
    let owners = if let Body::Budget(budget) = &report.body { &budget.owners[..] } else { &[] };
    let steps = if let Body::Budget(budget) = &report.body { &budget.plan.steps[..] } else { &[] };
    let owners = owners.iter().map(|share| &share.owner).chain(steps.iter().map(|step| &step.owner));
    let places = report.findings.iter().flat_map(|finding| &finding.locations);
    let files = report.files.iter().map(|entry| &entry.path);
    files.chain(places.map(|place| &place.path)).chain(owners.filter_map(|owner| owner.path.as_ref()))
}

fn mask(text: &mut String) {
    *text = secrets::hide(text);
}

/// Edits must be exact, so a fix that holds a secret is left out instead of being masked.
fn filter_fix(fix: &mut Option<Fix>) {
    fix.take_if(|fix| fix.edits.iter().any(|edit| super::patch::has_secret(edit.path(), edit.text())));
    fix.iter_mut().for_each(|fix| mask(&mut fix.title));
}

fn filter_place(place: &mut Location, filter: &Filter) {
    place.quote.take_if(|_| !filter.may_show(&place.path));
    if let Some(quote) = &mut place.quote {
        secrets::hide_in_quote(quote);
    }
}

/// A finding about text that may not be shown keeps its rule, its severity and its places.
fn filter_finding(finding: &mut Finding, filter: &Filter) {
    let may_show = |file: &str| match finding.facts {
        Facts::Capability(_) => filter.may_show_capability(file),
        _ => finding.facts.names_paths_only() || filter.may_show(file),
    };
    let withheld = finding.locations.iter().find(|place| !may_show(&place.path));
    if let Some(place) = withheld {
        let rule = rules::find(finding.rule).expect("every finding has a rule");
        let origin = if filter.origin(&place.path) == Origin::Personal { "personal" } else { "private" };
        let file = filter.disk.repo.show(&place.path);
        finding.message = format!("{}. The details are not shown, because {file} is a {origin} file", rule.summary);
        finding.fix = rule.fix.to_owned();
        finding.detail.clear();
        finding.patch = None;
        if matches!(finding.facts, Facts::Named(_) | Facts::Repeat { .. } | Facts::Capability(_)) {
            finding.facts = Facts::None;
        }
    }
    finding.locations.iter_mut().for_each(|place| filter_place(place, filter));
    // An audit has masked a capability's command already.
    if !matches!(finding.facts, Facts::Capability(_)) {
        mask(&mut finding.message);
    }
    mask(&mut finding.fix);
    filter_fix(&mut finding.patch);
    finding.detail.iter_mut().for_each(mask);
}

fn filter_entry(entry: &mut Entry, filter: &Filter) {
    if let Some(place) = &mut entry.importer {
        filter_place(place, filter);
    }
    if let Some(skip) = &mut entry.skip {
        // A reason can repeat a part of the line that decided, such as the file's own frontmatter or an ignore pattern.
        let is_quoted = |place: &&Location| place.path == entry.path || place.line.is_some();
        if let Some(place) = skip.decided_by.as_ref().filter(is_quoted).filter(|place| !filter.may_show(&place.path)) {
            let file = filter.disk.repo.show(&place.path);
            skip.reason = format!("text in {file} keeps it out of the prompt, and that text is not shown here");
            skip.fix = "Open that file to see the cause.".to_owned();
        }
        mask(&mut skip.reason);
        mask(&mut skip.fix);
        skip.decided_by.iter_mut().for_each(|place| filter_place(place, filter));
    }
    if let Some(cut) = entry.excerpt.as_mut().and_then(|excerpt| excerpt.cut.as_mut()) {
        cut.lost_headings.retain(|_| filter.may_show(&entry.path));
        filter_place(&mut cut.lost, filter);
    }
}

fn filter_budget(budget: &mut Budget, shown: &FxHashSet<String>) {
    remove_headings(&mut budget.sections, shown);
    for share in &mut budget.owners {
        mask(&mut share.owner.name);
        remove_headings(&mut share.nodes, shown);
    }
    for step in &mut budget.plan.steps {
        // A step that cuts a part of a file names that part's heading.
        if step.skills.is_empty() && step.owner.path.as_ref().is_some_and(|file| !shown.contains(file)) {
            step.what = format!("text from {}", step.owner.name);
        }
        filter_fix(&mut step.fix);
        [&mut step.owner.name, &mut step.what, &mut step.advice, &mut step.how].into_iter().for_each(mask);
    }
}

/// Replaces each private skill's name with its folder's name, and removes the edits that contain the name.
fn hide_skill_names(budget: &mut Budget, filter: &Filter) {
    let mut hidden = FxHashSet::default();
    let mut hide = |name: &mut String, file: &Option<String>| {
        if let Some(file) = file.as_ref().filter(|file| filter.withholds_private(file)) {
            hidden.insert(std::mem::replace(name, path::name(path::parent(file)).to_owned()));
        }
    };
    for section in budget.counted.request.sections.iter_mut().filter(|section| section.kind == SectionKind::Skill) {
        section.name.iter_mut().for_each(|name| hide(name, &section.path));
    }
    let listed = budget.sections.iter_mut().flat_map(|section| &mut section.children);
    let owned = budget.owners.iter_mut().flat_map(|share| &mut share.nodes);
    let nodes = listed.chain(owned).chain(&mut budget.on_demand).filter(|node| node.kind == NodeKind::Skill);
    nodes.for_each(|node| hide(&mut node.label, &node.path));
    // An edit to a settings file repeats those of earlier steps.
    let has_name = |text: &str| hidden.iter().any(|name| text.contains(&format!("\"{name}\"")));
    for step in &mut budget.plan.steps {
        let is_cut = step.skills.iter().any(|name| hidden.contains(name));
        if is_cut {
            step.what = format!("skill listings from {}", step.owner.name);
        }
        if is_cut || has_name(&step.how) || step.fix.iter().flat_map(|fix| &fix.edits).any(|it| has_name(it.text())) {
            step.how = "This edit contains the name of a private skill. To see it, run `pi-inspect budget` without `--format`.".to_owned();
            (step.adjustments, step.fix) = (Vec::new(), None);
        }
    }
}

/// Removes the headings of files that may not be shown. In a file of secrets, a `#` comment looks like a heading.
fn remove_headings(nodes: &mut [Node], shown: &FxHashSet<String>) {
    for node in nodes {
        if node.path.as_ref().is_some_and(|file| !shown.contains(file)) {
            node.children.clear();
        }
        remove_headings(&mut node.children, shown);
    }
}

fn filter_verdict(verdict: &mut Verdict, filter: &Filter) {
    let is_withheld = |item: &&mut Item| {
        let is_users = |file: &str| filter.disk.repo.contains(file) && !filter.may_show_capability(file);
        item.place.as_ref().is_some_and(|place| place.line.is_some() && is_users(&place.path))
    };
    for item in verdict.without_trust.iter_mut().chain(&mut verdict.with_trust).filter(is_withheld) {
        item.text = "a setting in a personal file, which is not shown".to_owned();
    }
}
