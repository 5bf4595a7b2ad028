//! The edits that make pi send fewer tool definitions.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::filter;
use crate::harness::Loader;
use crate::harness::pi::owners::{Installed, Server};
use crate::harness::pi::resource_kind::Resource;
use crate::harness::pi::setup::Pi;
use crate::model::{Adjustment, Key, Lever, LeverKind, Owner, OwnerKind, Parts, Recorded, Request, SectionKind};
use crate::phrase;

/// The size of what pi 1.10.0 adds for deferred servers: `tool_search` with the list's wrapper, and a line per server.
const TOOL_SEARCH: Recorded = Recorded(831, 184, 183);
const SERVER_LINE: Recorded = Recorded(30, 10, 10);
/// The size of the rule that tells the model to use the shell, which pi adds when no search tool is active.
const SHELL_HINT: Recorded = Recorded(49, 13, 13);
const TOOLS_IN_A_FLAG: usize = 128;
const SEARCH_TOOLS: [&str; 3] = ["grep", "find", "ls"];

fn names(request: &Request, parts: &Parts) -> Vec<String> {
    parts.tools.iter().map(|&index| request.tools[index].name.clone()).collect()
}

pub fn of_servers(installed: &Installed, request: &Request, claims: &[(Owner, Parts)]) -> Vec<Lever> {
    let has = |name: &str| request.tools.iter().any(|tool| tool.name == name);
    let exposure = if has("codemode") && !has("tool_search") { "codemode" } else { "deferred" };
    let mut levers = Vec::new();
    for (owner, parts) in claims {
        let Some(server) = installed.servers.iter().find(|server| server.owner == *owner) else { continue };
        let edits = undeclare(server, exposure);
        if edits.is_empty() {
            continue;
        }
        let mut adds = vec![(server.namespace(), SERVER_LINE)];
        if !has("codemode") && !has("tool_search") {
            adds.push(("tool_search".to_owned(), TOOL_SEARCH));
        }
        let subject = format!("{} of the MCP server {}", phrase::count(parts.tools.len(), "tool"), owner.name);
        let advice = "The model then looks them up when it needs them.";
        let lever = Lever::new(LeverKind::DefersTools, &subject, advice, parts.clone());
        levers.push(Lever { edits, adds, is_estimate: true, tools: names(request, parts), ..lever });
    }
    levers
}

/// Replaces each `direct` exposure in a server's entry. The rest of the entry may contain secrets, so is never shown.
fn undeclare(server: &Server, exposure: &str) -> Vec<Adjustment> {
    let mut edits = Vec::new();
    for key in ["exposure", "toolExposure"] {
        let Some((file, written)) = server.get(key) else { continue };
        let Ok(mut value) = serde_json::from_str::<Value>(written.raw()) else { continue };
        let choices = match &mut value {
            Value::Object(by_tool) => by_tool.values_mut().collect(),
            single => vec![single],
        };
        let direct: Vec<_> = choices.into_iter().filter(|choice| **choice == "direct").collect();
        if !direct.is_empty() {
            direct.into_iter().for_each(|choice| *choice = exposure.into());
            let keys = ["mcpServers", &server.owner.name, key].map(|name| Key::Name(name.to_owned())).to_vec();
            edits.push(Adjustment::Setting { file: file.clone(), keys, value });
        }
    }
    edits
}

pub fn of_extensions(
    loader: &mut Loader,
    installed: &Installed,
    request: &Request,
    claims: &[(Owner, Parts)],
) -> Vec<Lever> {
    let section = |span: &Range<usize>| request.section_at(span.start);
    let mut levers = Vec::new();
    for (owner, parts) in claims {
        let entries = installed.extensions.iter().filter(|(known, _)| known == owner);
        let off =
            entries.map(|(_, file)| filter::switch_off(loader, installed, Resource::Extensions, file, owner.scope?));
        let Some(edits) = off.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty()) else { continue };
        let mut removes = parts.clone();
        removes.spans.retain(|span| section(span).kind != SectionKind::Skill || section(span).is_from_session);
        // A tool that pi's `codemode` tool hides has no definition in the request, and appears only in the prompt's
        // text.
        let in_text = removes.spans.iter().map(section).filter(|section| section.kind == SectionKind::Tools);
        let in_text = in_text.filter_map(|section| section.name.clone());
        let tools = names(request, parts).into_iter().chain(in_text).unique().collect_vec();
        let of = if owner.kind == OwnerKind::Package { " of" } else { "" };
        let subject = format!("the extension{of} {} ({})", owner.name, phrase::count(tools.len(), "tool"));
        // Tool call counts cannot show whether a prompt section is useful, so do not judge this extension by them.
        let has_section = removes.spans.iter().any(|span| section(span).kind == SectionKind::Other);
        let tools = if has_section { Vec::new() } else { tools };
        let advice = "This disables the extension, including its commands and hooks.";
        levers.push(Lever { edits, tools, ..Lever::new(LeverKind::RemovesTools, &subject, advice, removes) });
    }
    levers
}

/// Suggests `--exclude-tools`, which accepts any tool. pi has no setting that disables one tool of an extension.
pub fn by_flag(pi: &Pi, request: &Request, claims: &[(Owner, Parts)]) -> Vec<Lever> {
    let lines = lines_by_tool(request);
    let lever = |kind, advice, tools: Vec<usize>| {
        let mut removes = Parts { spans: Vec::new(), tools };
        let tools = names(request, &removes);
        removes.spans.extend(tools.iter().filter_map(|name| lines.get(name.as_str()).cloned()));
        let subject = format!("the tool{} {}", if tools.len() == 1 { "" } else { "s" }, tools.join(", "));
        // pi uses only the last `--exclude-tools`, so the new flag must repeat the tools already given.
        let items = pi.flags.exclude_tools.iter().chain(&tools).cloned().collect();
        let edits = vec![Adjustment::Flag { flag: "--exclude-tools", items }];
        Lever { edits, tools, ..Lever::new(kind, &subject, advice, removes) }
    };
    let mut levers = Vec::new();
    let is_search = |index: &usize| SEARCH_TOOLS.contains(&request.tools[*index].name.as_str());
    let search: Vec<_> = (0..request.tools.len()).filter(is_search).collect();
    if !search.is_empty() && request.tools.iter().any(|tool| tool.name == "bash") {
        let has_rules = request.sections.iter().any(|section| section.kind == SectionKind::Rules);
        let adds = Vec::from_iter(has_rules.then(|| ("shell hint".to_owned(), SHELL_HINT)));
        levers.push(Lever { adds, ..lever(LeverKind::RemovesTools, "The model then searches with bash.", search) });
    }
    let is_safe_to_paste =
        |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.".contains(letter));
    let of_extensions = claims.iter().filter(|(owner, _)| !matches!(owner.kind, OwnerKind::Server | OwnerKind::Agent));
    for (_, parts) in of_extensions {
        // Removing a tool also removes its rules, but a session does not record which rules those are.
        let is_estimate = parts.spans.iter().any(|span| request.section_at(span.start).kind == SectionKind::Rules);
        let tools = parts.tools.iter().filter(|&&index| is_safe_to_paste(&request.tools[index].name));
        for &index in tools.take(TOOLS_IN_A_FLAG) {
            let advice = "The rest of the extension stays enabled.";
            levers.push(Lever { is_estimate, ..lever(LeverKind::RemovesIdleTools, advice, vec![index]) });
        }
    }
    levers
}

/// Each tool's line in the prompt's tool list.
fn lines_by_tool(request: &Request) -> FxHashMap<&str, Range<usize>> {
    let mut lines = FxHashMap::default();
    for section in request.sections.iter().filter(|section| section.kind == SectionKind::Tools) {
        let mut start = section.span.start;
        for line in request.text[section.span.clone()].split_inclusive('\n') {
            if let Some((name, _)) = line.strip_prefix("- ").and_then(|item| item.split_once(": ")) {
                lines.insert(name, start..start + line.len());
            }
            start += line.len();
        }
    }
    lines
}
