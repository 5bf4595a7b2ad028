use super::file_too_large::{excess, most_expensive_headings, ways_round};
use crate::budget::{Size, Tokenizer};
use crate::model::{Document, Entry, Facts, Finding, Location, Severity, Stack};
use crate::phrase::{self, number};
use crate::platform::path;
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "prompt-too-large",
    severity: Severity::Error,
    jobs: &[Job::Check],
    summary: "A folder's instruction files and skill list together exceed the size limit",
    why: "Every request includes the instruction files from the root down to the folder where the agent starts, and \
          an entry for each skill.",
    example: &["AGENTS.md + api/AGENTS.md + 60 skills   <- 16,000 tokens, but the limit is 15,000"],
    fix: "Trim the largest file, or list fewer skills.",
    check: Check::Stack(check),
};

/// The tokens that the repository adds to one folder's prompt: its files, and its skill list with relative paths.
pub fn tokens(stack: &Stack, context: &Context) -> usize {
    let (files, skills) = parts(stack, context);
    files + skills
}

fn parts(stack: &Stack, context: &Context) -> (usize, usize) {
    let files =
        stack.instructions().filter_map(|(entry, _)| entry.sent()).map(|text| Size::of_document(text).tokens).sum();
    let listings = stack.listed_skills().map(|(entry, skill)| {
        let listing = || (context.profile.skill_listing)(skill, &context.repo.relative(&entry.path));
        let key = [entry.path.as_str(), &skill.name, &skill.description].join("\0");
        context.listings.get(&key, || Tokenizer::O200kBase.count(&listing()))
    });
    (files, listings.sum())
}

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    Vec::from_iter(judge(stack, context))
}

fn judge(stack: &Stack, context: &Context) -> Option<Finding> {
    let folder = context.repo.relative(&stack.cwd);
    let (files, skills) = parts(stack, context);
    let amount = files + skills;
    let limit = context.policy?.limits_for(&folder).max_prompt_tokens.filter(|limit| amount > *limit)?;
    let is_overridden = context.policy?.overrides_for(&folder).max_prompt_tokens.is_some();
    let largest = stack.instructions().max_by_key(|(_, document)| Size::of_document(document).tokens);
    let parent = largest.map(|(entry, _)| entry).filter(|entry| path::parent(&entry.path) != stack.cwd);
    let heavy_parent = parent.map(|entry| entry.real_path().to_owned());
    let largest = largest.map(|(entry, document)| {
        let tokens = number(Size::of_document(document).tokens);
        format!(
            "; the largest file is {} ({tokens}){}",
            context.repo.relative(&entry.path),
            most_expensive_headings(document)
        )
    });
    let message = format!(
        "the text loaded in {} has {}, {}: {} in {} and {} in the list of {}{}",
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
    let finding = Finding { heavy_parent, ..RULE.finding(vec![Location::file(&innermost.path)], message) };
    let finding = finding.with_fix(format!("{} {}", RULE.fix, ways_round("max-prompt-tokens", amount, is_overridden)));
    Some(finding.with_facts(Facts::StackSize { folder: stack.cwd.clone(), tokens: amount }))
}

/// Reports only the topmost folder that is over the limit, with a count of its subfolders that are over it too.
pub fn fold_nested(findings: &mut Vec<Finding>) {
    let folder = |finding: &Finding| Some((finding.known, finding.facts.folder()?.to_owned()));
    let mut below: std::collections::BTreeMap<_, usize> =
        findings.iter().filter_map(folder).map(|key| (key, 0)).collect();
    findings.retain(|finding| {
        let Some((known, own)) = folder(finding) else { return true };
        let above = path::ancestors(&own).skip(1);
        let topmost = above.map(|parent| (known, parent.to_owned())).filter(|key| below.contains_key(key)).last();
        topmost.and_then(|key| below.get_mut(&key)).map(|count| *count += 1).is_none()
    });
    for finding in findings {
        if let Some(count) = folder(finding).map(|key| below[&key]).filter(|count| *count > 0) {
            finding.message += &format!("; the limit is also exceeded in {} below it", phrase::count(count, "folder"));
        }
    }
}

/// Whether `added` fits in a loaded file without exceeding the file's limits or the folder's total limit.
pub fn has_room(entry: &Entry, document: &Document, added: &str, stack: &Stack, context: &Context) -> bool {
    let Some(policy) = context.policy else { return true };
    let limits = policy.limits_for(&context.repo.relative(&entry.path));
    let stack_limit = policy.limits_for(&context.repo.relative(&stack.cwd)).max_prompt_tokens;
    let (size, more) = (Size::of_document(document), Size::of(added, Tokenizer::O200kBase));
    let fits = |amount: usize, limit: Option<usize>| limit.is_none_or(|limit| amount <= limit);
    fits(size.tokens + more.tokens, limits.max_file_tokens)
        && fits(size.chars + more.chars, limits.max_file_chars)
        && fits(document.lf_text().lines().count() + added.lines().count(), limits.max_file_lines)
        && fits(tokens(stack, context) + more.tokens, stack_limit)
}
