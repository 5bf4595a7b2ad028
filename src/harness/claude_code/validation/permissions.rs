//! Finds permission rules that Claude Code skips, or keeps although they can never match.

use rustc_hash::FxHashSet;

use super::tools;
use crate::harness::Loader;
use crate::harness::dropped::{Fault, quoted};
use crate::model::MisreadingKind;
use crate::text::is_one_of;
use crate::text::json::Json;

pub fn report(permissions: &Json, loader: &mut Loader) {
    let (mut lost, mut idle) = (Vec::new(), Vec::new());
    for list in ["deny", "ask", "allow"] {
        let rules = permissions.items_at(list);
        let written: FxHashSet<_> = rules.iter().filter_map(Json::text).collect();
        for rule in &rules {
            if let Some((cause, fix)) = malformed(rule.text().as_deref(), list) {
                lost.push(Fault::new(rule, format!("claude-code skips this `{list}` rule: {cause}"), fix));
                continue;
            }
            let text = rule.text().unwrap_or_default();
            let (tool, pattern) = split(&text);
            let Some((cause, right)) = never_matches(tool, pattern) else { continue };
            let cause = format!("this `{list}` rule never matches: {cause}");
            let fault = Fault::new(rule, cause, format!("Write it as `{right}` or `{right}(PATTERN)`."));
            // Do not report a rule that a working rule repeats. An `allow` rule that never matches is less serious,
            // because Claude Code then asks the user.
            let is_covered = written.contains(right) || written.contains(&format!("{right}{}", &text[tool.len()..]));
            if !is_covered {
                if list == "allow" { &mut idle } else { &mut lost }.push(fault);
            }
        }
    }
    loader.report_faults(MisreadingKind::IgnoredSetting, lost);
    loader.report_faults(MisreadingKind::IdleSetting, idle);
}

/// The tool's name, and the text between the parentheses.
pub fn split(rule: &str) -> (&str, Option<&str>) {
    match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, pattern)) => (tool, Some(pattern)),
        None => (rule, None),
    }
}

/// The cause and the fix, if Claude Code cannot parse the rule.
fn malformed(rule: Option<&str>, list: &str) -> Option<(&'static str, &'static str)> {
    let Some(rule) = rule.filter(|rule| !rule.trim().is_empty()) else {
        return Some(("it is empty, or is not a string", "Write it as \"Tool\" or \"Tool(PATTERN)\"."));
    };
    let (tool, pattern) = split(rule);
    let is_server = tool.starts_with("mcp__");
    let is_scoped = tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
    Some(match pattern {
        None if rule.contains(['(', ')']) => {
            ("its parentheses do not close at the very end", "Write it as \"Tool(PATTERN)\", with nothing after it.")
        }
        Some("") => ("its parentheses are empty", "Remove them, or put a pattern in them."),
        _ if list == "allow" && tool.contains('*') && is_scoped.is_none_or(|(server, _)| server.contains('*')) => {
            ("an `allow` rule cannot have a wildcard in a tool's name", "Name each tool, or write mcp__SERVER__*.")
        }
        Some(_) if is_server && (is_scoped.is_none() || list == "allow") => {
            ("this kind of MCP rule takes no parentheses", "Write mcp__SERVER or mcp__SERVER__TOOL.")
        }
        _ if tool.starts_with(char::is_lowercase) && !tool.contains('_') => (
            "it does not start with a tool's name, which has a capital letter",
            "Write the tool as in Bash(COMMAND), Read(PATH) or Edit(PATH).",
        ),
        Some(":*") if tool == "Bash" => ("there is no command before `:*`", "Write \"Bash\" to match every command."),
        Some(path) if is_one_of("Read Edit Write Glob NotebookEdit", tool) && path.contains(":*") => {
            ("`:*` works only for commands", "Use `*` or `**` in a path.")
        }
        Some(address) if tool == "WebFetch" && !address.starts_with("domain:") && address != "*" => {
            ("its pattern does not start with `domain:`", "Write it as WebFetch(domain:example.com).")
        }
        Some(words) if tool == "WebSearch" && words.contains(['*', '?']) && words != "*" => {
            ("WebSearch takes no wildcards", "Write \"WebSearch\" to match every search.")
        }
        _ => return None,
    })
}

/// The cause, and the tool that the rule should name.
fn never_matches(tool: &str, pattern: Option<&str>) -> Option<(String, &'static str)> {
    let right = match tool {
        "Write" | "NotebookEdit" => "Edit",
        "Glob" => "Read",
        _ if tool.starts_with(['.', '/', '~']) || tool.starts_with("**/") => {
            return Some(("it is a path without a tool".to_owned(), "Read"));
        }
        _ => {
            let right = tools::instead_of(tool).filter(|_| !tool.ends_with('*') || tool.contains([' ', ':']))?;
            // Quote only a single word, because longer text may be a command that contains a secret.
            let is_name = !tool.contains([' ', ':']);
            let cause = if is_name {
                format!("there is no tool {}", quoted(tool))
            } else {
                "a `(` must follow the tool's name directly".to_owned()
            };
            return Some((cause, right));
        }
    };
    pattern.filter(|path| *path != "*")?;
    Some((format!("claude-code checks a path only against `Read` and `Edit` rules, not `{tool}`"), right))
}
