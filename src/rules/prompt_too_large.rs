use super::file_too_large::{excess, most_expensive_headings, ways_round};
use super::{Check, Context, Finding, Job, Rule, Severity};
use crate::budget::{Size, Tokenizer};
use crate::builder;
use crate::harness::Loadout;
use crate::model::Location;
use crate::phrase::{self, number};
use crate::platform::Style;

pub static RULE: Rule = Rule {
    id: "prompt-too-large",
    severity: Severity::Error,
    jobs: &[Job::Check],
    summary: "A folder's stack of files and its skill list are over the limit",
    why: "An agent that starts there gets every file from the root down, and an entry for each skill, with every request.",
    fix: "Trim the largest file, or list fewer skills.",
    check: Check::Stack(check),
};

/// The repository's share of one folder's prompt: its files, and its skill list with relative paths.
pub fn tokens(stack: &Loadout, context: &Context) -> usize {
    let (files, skills) = parts(stack, context);
    files + skills
}

fn parts(stack: &Loadout, context: &Context) -> (usize, usize) {
    let files = stack.instructions().map(|(_, document)| Size::of_document(document).tokens).sum();
    let listings = stack.listed_skills().map(|(entry, skill)| {
        let listing = || builder::skill_entry(&skill.name, &skill.description, &context.repo.relative(&entry.path));
        context.listings.get(&entry.path, || Tokenizer::O200kBase.count(&listing()))
    });
    (files, listings.sum())
}

fn check(stack: &Loadout, context: &Context) -> Vec<Finding> {
    Vec::from_iter(judge(stack, context))
}

fn judge(stack: &Loadout, context: &Context) -> Option<Finding> {
    let folder = context.repo.relative(&stack.cwd);
    let (files, skills) = parts(stack, context);
    let amount = files + skills;
    let limit = context.policy?.limits_for(&folder).max_prompt_tokens.filter(|limit| amount > *limit)?;
    let is_overridden = context.policy?.overrides_for(&folder).max_prompt_tokens.is_some();
    let largest =
        stack.instructions().max_by_key(|(_, document)| Size::of_document(document).tokens).map(|(entry, document)| {
            let tokens = number(Size::of_document(document).tokens);
            format!(
                "; the largest file is {} ({tokens}){}",
                context.repo.relative(&entry.path),
                most_expensive_headings(document)
            )
        });
    let message = format!(
        "the stack of {} has {}, {}: {} in {} and {} in the list of {}{}",
        if folder == "." { "the root folder" } else { &folder },
        phrase::count(amount, "token"),
        excess(amount, limit),
        number(files),
        phrase::count(stack.instructions().count(), "file"),
        number(skills),
        phrase::count(stack.listed_skills().count(), "skill"),
        largest.unwrap_or_default(),
    );
    let innermost = stack.instructions().last().map(|(entry, _)| entry).or_else(|| stack.loaded().next())?;
    let finding = Finding::new(&RULE, vec![Location::file(&innermost.path)], message);
    let finding = finding.with_fix(format!("{} {}", RULE.fix, ways_round("max-prompt-tokens", amount, is_overridden)));
    Some(Finding { amount: Some(amount), subject: Some(folder), ..finding })
}

/// The folder that a finding of this rule is about, with `/` for the root.
pub fn folder(finding: &Finding) -> Option<String> {
    Some(Style::Posix.resolve("/", finding.subject.as_ref().filter(|_| finding.rule.id == RULE.id)?))
}

/// When a folder is over the limit, so are all below it; only the topmost is reported, with their number.
pub fn fold_nested(findings: &mut Vec<Finding>) {
    let folder = |finding: &Finding| Some((finding.known, folder(finding)?));
    let mut below: std::collections::BTreeMap<_, usize> =
        findings.iter().filter_map(folder).map(|key| (key, 0)).collect();
    findings.retain(|finding| {
        let Some((known, own)) = folder(finding) else { return true };
        let above = std::iter::successors(Style::Posix.split(&own), |(parent, _)| Style::Posix.split(parent));
        let topmost = above.map(|(parent, _)| (known, parent.to_owned())).filter(|key| below.contains_key(key)).last();
        topmost.and_then(|key| below.get_mut(&key)).map(|count| *count += 1).is_none()
    });
    for finding in findings {
        if let Some(count) = folder(finding).map(|key| below[&key]).filter(|count| *count > 0) {
            finding.message += &format!("; it is also over in {} below", phrase::count(count, "folder"));
        }
    }
}
