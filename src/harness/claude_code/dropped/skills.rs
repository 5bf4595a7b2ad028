//! Finds shell lines that are only meant as examples in skills and commands. Claude Code runs them even inside Markdown
//! code. If such a line is not permitted, the whole skill fails to load.

use crate::harness::Loader;
use crate::harness::claude_code::capabilities::shell_lines::shell_lines;
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::settings::Settings;
use crate::harness::claude_code::validation::permissions;
use crate::model::{Document, Entry, FileKind, Location, MisreadingKind};
use crate::text::is_one_of;
use crate::text::markdown::Markdown;

/// Programs that can run without a permission rule, at least with some arguments.
const UNASKED: &str = "basename cat cd cut date diff dirname du echo false file find gh git grep head hostname id jq ls \
    printf pwd realpath rg sed sort stat tail test tr tree true uname uniq wc which whoami [";

/// The offset and text of the first shell line that is inside Markdown code and needs a permission.
struct Example(Option<(usize, String)>);

pub fn report(settings: &Settings, loader: &mut Loader) {
    let allowed: Vec<_> = settings.items(&["permissions", "allow"]).iter().filter_map(|rule| rule.text()).collect();
    let is_usable = |entry: &&Entry| entry.kind == FileKind::Skill && entry.skill.is_some();
    let mut places = Vec::new();
    for entry in loader.stack.files.iter().filter(is_usable) {
        let Some(document) = entry.document.as_ref().filter(|document| document.text.contains("!`")) else { continue };
        let (header, markdown) = (Header::of(document), document.derived(Markdown::parse));
        if let Some((at, command)) = &document.derived(|_| example(document, &header, &markdown)).0
            && !allowed.iter().any(|rule| may_permit(rule, command))
        {
            places.push(Location::span(&entry.path, document, *at..at + command.len()));
        }
    }
    for place in places {
        let message = "claude-code runs a !`command` even inside a code example. Nothing permits this one, so the \
                       model gets an error instead of the skill";
        let fix =
            "If it is an example, put a backslash before the `!`. If it should run, permit it in `allowed-tools`.";
        loader.misreading(MisreadingKind::UnusableSkill, vec![place], message, fix);
    }
}

fn example(document: &Document, header: &Header, markdown: &Markdown) -> Example {
    let own_rules = header.text("allowed-tools").unwrap_or_default();
    let own_rules: Vec<_> =
        own_rules.match_indices("Bash").map(|(at, _)| first_rule(&own_rules[at..])).take(200).collect();
    for (at, command) in shell_lines(&document.text, header.body_start) {
        // A block that opens with three backticks and `!` is meant to run.
        let Some(before) = document.text[..at].trim_end().strip_suffix("!`") else { continue };
        let program = command.split_whitespace().next().unwrap_or_default();
        if markdown.is_code_at(before.len())
            && !is_one_of(UNASKED, program)
            && !own_rules.iter().any(|rule| may_permit(rule, command))
        {
            return Example(Some((at, command.to_owned())));
        }
    }
    Example(None)
}

/// The rule at the start of a list of rules for the shell.
fn first_rule(list: &str) -> &str {
    list.find(')').filter(|_| list.starts_with("Bash(")).map_or("Bash", |end| &list[..=end])
}

/// Whether the rule may permit the command. Only the program names are compared, to avoid false alarms.
fn may_permit(rule: &str, command: &str) -> bool {
    match permissions::split(rule) {
        ("Bash", None) => true,
        ("Bash", Some(pattern)) => {
            command.contains(pattern.split([' ', ':', '*', '$', ',']).next().unwrap_or_default())
        }
        _ => false,
    }
}
