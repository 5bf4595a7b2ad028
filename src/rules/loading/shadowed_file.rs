use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::rewording::Said;
use super::signposts;
use crate::model::{Cause, Document, Entry, Facts, Finding, Location, Severity, Stack};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::rules::size;

pub static RULE: Rule = Rule {
    id: "shadowed-file",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "An instruction file is ignored because another file takes precedence",
    why: "When a folder has several instruction files, an agent may load one and silently ignore the rest. Links, \
          copies, stubs and short summaries of the loaded file are not reported. It is only a note for a complete \
          override, and when the model is told to read the ignored file. It is also a note if the ignored file \
          adds very little, has only text that a tool wrote, tells its reader to follow the loaded file, or is \
          lost only when the agent starts more than three folders below it.",
    example: &["AGENTS.md:  - Use pnpm.", "CLAUDE.md:  - Run the tests before each commit.   <- never sent"],
    fix: "Move the rules into the file that is loaded, or remove the loaded file.",
    check: Check::Stack(check),
};

/// A file that refers to the loaded file is not reported if it adds up to `STUB_LINES` lines of prose, and is only a
/// note if it adds up to `SIGNPOST_LINES` lines.
const STUB_LINES: usize = 3;
const SIGNPOST_LINES: usize = 15;

/// Files with up to this many unique lines are checked for being a summary of the loaded file.
const SUMMARY_LINES: usize = 12;

/// A file counts as a copy if fewer than 1 in this many of its lines are unique.
const COPY_RATIO: usize = 10;
/// A file with up to `STUB_LINES` unique lines is only a note if they are fewer than 1 in this many.
const MIRROR_RATIO: usize = 4;

/// People start an agent in `apps/web/src`, but seldom further down.
const START_DEPTH: usize = 3;

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let shadowed =
        stack.files.iter().filter(|entry| matches!(entry.cause(), Some(Cause::Shadowed | Cause::Overridden)));
    shadowed.filter_map(|entry| judge(entry, stack, context)).collect()
}

fn judge(entry: &Entry, stack: &Stack, context: &Context) -> Option<Finding> {
    let (skip, lost) = (entry.skip.as_ref()?, entry.document.as_ref()?);
    let winner = stack.entry(&skip.decided_by.as_ref()?.path)?;
    let (kept, winner_name) = (winner.document.as_ref()?, path::name(&winner.path));
    if lost.text == kept.text {
        return None;
    }
    let points_elsewhere = |line: &str| {
        ["agents.md", "claude", &winner_name.to_lowercase()].iter().any(|word| line.to_lowercase().contains(word))
    };
    // The winner may hold only an import of the file that has the rules.
    let imported = stack.instructions().filter(|(entry, _)| entry.importer.is_some()).map(|(_, document)| document);
    let sent: Vec<&Document> = imported.chain([&**kept]).collect();
    let mut own: Vec<_> = lines_not_in(lost, &sent).filter(|(_, line)| !points_elsewhere(line)).collect();
    if (1..=SUMMARY_LINES).contains(&own.len()) {
        let said = kept.derived(|_| Said::of(rule_lines(kept).map(|(_, line)| line)));
        own.retain(|(_, line)| !said.is_reworded_by(line));
    }
    let all = rule_lines(lost).count();
    let is_pointer = lost.text.contains(winner_name);
    let is_list_item =
        |(number, _): &(usize, &str)| lost.text[lost.line_span(*number)].trim_start().starts_with(['-', '*']);
    let is_stub = is_pointer && own.len() <= STUB_LINES && !own.iter().any(is_list_item);
    if own.is_empty() || own.len() * COPY_RATIO < all || is_stub {
        return None;
    }
    let is_deliberate = if skip.cause == Cause::Overridden {
        // An override that is much shorter than the file it replaces was probably meant as an addition.
        rule_lines(kept).count() * 2 >= all && !kept.text.contains(path::name(&entry.path))
    } else {
        let imports =
            |line: &str| line.trim().strip_prefix('@').is_some_and(|file| file.trim_start_matches("./") == winner_name);
        let has_no_rules = own.iter().filter(|line| is_list_item(line)).all(|(_, line)| line.contains(".md"));
        let is_signpost =
            own.len() <= SIGNPOST_LINES && (is_pointer || has_no_rules && signposts::leads_to_known(lost, stack));
        let is_caption =
            own.len() == 1 && has_no_rules && entry.link_target.as_deref().is_some_and(size::is_for_people);
        let depth = path::relative(path::parent(&entry.path), &stack.cwd).split(['/', '\\']).count();
        let is_only_deep_down = depth > START_DEPTH && path::parent(&winner.path) == stack.cwd;
        is_signpost
            || is_only_deep_down
            || is_caption
            || own.len() <= STUB_LINES && own.len() * MIRROR_RATIO < all
            || is_written_by_tools(lost, &own)
            || signposts::defers_to(lost, winner_name)
            || lost.lf_text().lines().any(imports)
            || signposts::is_pointed_at(entry, stack)
    };
    let places = vec![Location::line(&entry.path, lost, own[0].0), Location::file(&winner.path).labelled("wins")];
    let name = context.repo.show(&entry.path);
    let message = format!("{name} has {} that the model never sees: {}", phrase::count(own.len(), "line"), skip.reason);
    let added = own.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
    let fix = match &entry.link_target {
        Some(target) if size::is_for_people(target) => format!(
            "{name} is a link to {0}. Leave that file as it is, and say in {winner_name} when to read {0}.",
            context.repo.show(target)
        ),
        _ if winner.link_target.as_ref().is_some_and(|target| size::is_for_people(target)) => format!(
            "{winner_name} is a link to {}, a guide for people. Replace the link with a real file. Put these rules \
             in it, and a line that tells the model when to read the guide.",
            context.repo.show(winner.real_path())
        ),
        _ if size::has_room(winner, kept, &added, stack, context) => skip.fix.clone(),
        _ => format!(
            "Adding these lines would put {winner_name} over a size limit. Move the rules that you still need into a \
             skill, and delete the rest. {}",
            size::SKILL_CAVEAT
        ),
    };
    let finding = RULE.finding(places, message).with_fix(fix).note_if(is_deliberate);
    Some(finding.with_facts(Facts::LostLines(own.len())))
}

/// Whether all these lines are in blocks such as `<!-- acme:start -->…<!-- acme:end -->`. A tool rewrites its block,
/// so the user cannot move the lines.
fn is_written_by_tools(document: &Document, lines: &[(usize, &str)]) -> bool {
    let mut is_open = false;
    let mut in_block = |line: &str| {
        let comment = line.trim().strip_prefix("<!--").unwrap_or_default().to_lowercase();
        let has = |word| comment.split(|c: char| !c.is_alphanumeric()).any(|found| found == word);
        is_open = (is_open || has("start") || has("begin")) && !has("end");
        is_open
    };
    let in_blocks: Vec<bool> = document.lf_text().lines().map(&mut in_block).collect();
    !is_open && lines.iter().all(|(number, _)| in_blocks[number - 1])
}

/// Merges the findings for all the files that one file shadows. There can be one in every folder below it.
pub fn merged(mut group: Vec<Finding>, repo: &Repo) -> Finding {
    let winner = group[0].locations[group[0].locations.len() - 1].clone();
    let names: Vec<_> = group.iter().map(|finding| repo.show(finding.path())).collect();
    let lines = group.iter().filter_map(|finding| finding.facts.amount()).sum();
    let message = format!(
        "{} shadows {}, with {} that the model never sees",
        repo.show(&winner.path),
        phrase::some_of(&names, 3),
        phrase::count(lines, "line")
    );
    let locations = group.iter().map(|finding| finding.locations[0].clone()).chain([winner]).collect();
    Finding { message, locations, facts: Facts::LostLines(lines), ..group.swap_remove(0) }
}

/// Merges the findings for two files that shadow each other under different agents. Their fixes point opposite ways, so
/// only the one that moves fewer lines is kept.
pub fn mutual(mut group: Vec<Finding>) -> Finding {
    group.sort_by_key(|finding| finding.facts.amount());
    let message = group.iter().map(|finding| &finding.message).join(". Also, ");
    let places = (0..2).flat_map(|index| group.iter().map(move |finding| finding.locations[index].clone()));
    Finding { message, locations: places.collect(), ..group[0].clone() }
}

/// The numbered content lines, without list markers. Headings, comments and code fences are skipped.
fn rule_lines(document: &Document) -> impl Iterator<Item = (usize, &str)> {
    let lines =
        (1..).zip(document.lf_text().lines().map(|line| line.trim().trim_start_matches(['-', '*', '+', '>', ' '])));
    lines.filter(|(_, line)| {
        line.contains(char::is_alphanumeric) && !["#", "<!--", "```"].iter().any(|mark| line.starts_with(mark))
    })
}

pub fn is_near_copy(lost: &Document, kept: &Document) -> bool {
    lines_not_in(lost, &[kept]).count() * COPY_RATIO < rule_lines(lost).count()
}

pub fn lines_not_in<'a>(lost: &'a Document, kept: &[&'a Document]) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
    let kept: FxHashSet<&str> = kept.iter().flat_map(|document| rule_lines(document)).map(|(_, line)| line).collect();
    rule_lines(lost).filter(move |(_, line)| !kept.contains(line))
}
