//! The shell lines in a skill or a command, which run when it is used.

use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::dialect::is_space;
use crate::limits;
use crate::model::{CapabilityKind, Document, Location, Trigger};
use crate::text::is_one_of;

/// Reports the shell lines of one skill. `is_granted` says whether its `allowed-tools` has a rule for the shell.
pub fn find(loader: &mut Loader, file: &str, document: &Document, name: &str, is_granted: bool) {
    let mut lines = shell_lines(&document.text, Header::of(document).body_start);
    if lines.is_empty() {
        return;
    }
    lines.sort_by_key(|(_, command)| is_read_only(command));
    let runs_code = !is_read_only(lines[0].1);
    let kind = if runs_code { CapabilityKind::RunsCode } else { CapabilityKind::Provides };
    let first = lines.iter().take(limits::FINDINGS_PER_FILE);
    let places = first.map(|(at, command)| Location::span(file, document, *at..at + command.len())).collect();
    let capability = loader.capability(kind, false, places, "").started_by(Trigger::Skill, name);
    capability.commands = lines.iter().map(|(_, command)| vec![command.to_string()]).collect();
    if runs_code {
        let permit = if is_granted { "its own `allowed-tools` allows" } else { "your permission rules allow" };
        (capability.condition, capability.is_uncertain) = (format!("if {permit} it"), !is_granted);
    }
}

/// Each `` !`command` `` and ```` ```! ```` block, with the offset of its command. Both also run inside code blocks.
pub fn shell_lines(text: &str, start: usize) -> Vec<(usize, &str)> {
    let (mut found, mut at) = (Vec::new(), start);
    while let Some(mark) = text[at..].find('!').map(|offset| at + offset) {
        let (before, after) = (&text[start..mark], &text[mark + 1..]);
        let is_inline = after.starts_with('`') && before.chars().next_back().is_none_or(is_space);
        let (rest, closing) = if before.ends_with("```") {
            (after, "```")
        } else if is_inline {
            (&after[1..], "`")
        } else {
            ("", "")
        };
        at = mark + 1;
        if closing.is_empty() {
            continue;
        }
        let Some((command, _)) = rest.split_once(closing) else { continue };
        at = text.len() - rest.len() + command.len();
        found.extend((!command.trim().is_empty()).then(|| (at - command.trim_start().len(), command.trim())));
    }
    found
}

/// Whether a line only prints the state of the checkout, perhaps through a filter or with a fallback message.
fn is_read_only(line: &str) -> bool {
    let line = line.replace(" 2>/dev/null", "").replace(" 2>&1", "");
    let mut commands = line.split(" || ").flat_map(|part| part.split(" && ")).flat_map(|part| part.split(" | "));
    commands.next().is_some_and(prints_state) && commands.all(|next| prints_state(next) || only_formats(next))
}

fn prints_state(command: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " -.=_/".contains(letter);
    let mut words = command.split(' ');
    let is_known = match words.next() {
        Some("git") => words.next().is_some_and(|verb| {
            is_one_of("status diff log show rev-parse ls-files", verb) || command == "git branch --show-current"
        }),
        Some("ls") => true,
        _ => is_one_of("pwd date", command),
    };
    // These write a file, start another program, or leave the repository.
    let risky = ["--ou", "--ext", "--no-index", " /", "=/", "../", " .."];
    is_known && command.chars().all(is_plain) && !risky.iter().any(|part| command.contains(part))
}

fn only_formats(command: &str) -> bool {
    let (program, arguments) = command.split_once(' ').unwrap_or((command, ""));
    let is_count = |word: &str| is_one_of("-n -l -c", word) || word.trim_start_matches('-').parse::<u32>().is_ok();
    match program {
        "head" | "tail" | "wc" | "sort" | "true" => arguments.split_whitespace().all(is_count),
        "echo" => arguments.chars().all(|letter| letter.is_alphanumeric() || " -.,:_/'\"".contains(letter)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn shell_lines_are_told_from_prose() {
        let text = "!`one` Done! `no` and `!`, no!`no`\n- State: !`two -x`\n```!\nthree\nfour\n```\n";
        let found = super::shell_lines(text, 0);
        assert!(found.iter().all(|(at, command)| text[*at..].starts_with(command)));
        assert_eq!(found.iter().map(|(_, command)| *command).collect::<Vec<_>>(), ["one", "two -x", "three\nfour"]);
    }
}
