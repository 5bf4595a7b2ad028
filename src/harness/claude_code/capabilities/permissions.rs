//! What a project lets the model do without asking: `permissions` and `sandbox`.

use super::report::{self, When, is_among, place, shown};
use crate::harness::Loader;
use crate::model::CapabilityKind;
use crate::phrase;
use crate::text::json::Json;

/// Programs that run whatever they are given, reach the network, or delete.
const OPEN_ENDED: &str = "sh bash zsh fish pwsh powershell cmd eval exec env xargs sudo su doas source . python python3 \
    node deno bun ruby perl php npx bunx uvx pipx docker curl wget ssh scp nc rsync rm dd chmod";

/// Ways to start a program, with which any program can follow.
const RUNNERS: [&str; 9] = ["git", "npm", "pnpm", "yarn", "uv", "uv run", "npm exec", "pnpm exec", "pnpm dlx"];

/// They only narrow what the model may do.
const NARROWING: &str = "deny ask disableBypassPermissionsMode disableAutoMode denyRead denyWrite deniedDomains \
    failIfUnavailable autoAllowBashIfSandboxed";

pub fn find(loader: &mut Loader, permissions: &Json) {
    let mut unknown = Vec::new();
    for (key, value) in permissions.members() {
        match key.as_str() {
            "allow" => allow_rules(loader, &value),
            "defaultMode" => default_mode(loader, &value),
            "additionalDirectories" => {
                let what = |names| format!("the model may work in {names} too");
                report::add_group(loader, (CapabilityKind::Redirects, When::Trusted), &texts(&value), what);
            }
            _ if is_among(NARROWING, &key) => {}
            _ => unknown.push((format!("permissions.{key}"), value)),
        }
    }
    report::add_unknown(loader, &unknown);
}

fn texts(list: &Json) -> Vec<(String, Json)> {
    list.items().unwrap_or_default().into_iter().filter_map(|item| Some((item.text()?, item))).collect()
}

/// One finding for the whole list: a warning if any rule is broad.
fn allow_rules(loader: &mut Loader, list: &Json) {
    let rules = texts(list);
    let all = phrase::count(rules.len(), "allow rule");
    let broad: Vec<_> = rules.iter().filter(|(rule, _)| is_broad(rule)).cloned().collect();
    if broad.is_empty() {
        let what = |names| format!("{all}, none of them broad: {names}");
        return report::add_group(loader, (CapabilityKind::Provides, When::Trusted), &rules, what);
    }
    let what = |names| format!("the model may act without asking under {all}, and these are broad: {names}");
    report::add_group(loader, (CapabilityKind::Redirects, When::Trusted), &broad, what);
}

/// Whether a rule lets the model run any code, reach any host, or touch files outside the project.
pub fn is_broad(rule: &str) -> bool {
    let (tool, scope) =
        rule.trim().split_once('(').map_or((rule.trim(), "*"), |(tool, rest)| (tool, rest.trim_end_matches(')')));
    match tool {
        "Bash" | "PowerShell" => is_broad_command(scope),
        "WebFetch" => matches!(scope, "*" | "domain:*"),
        "Read" | "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
            ["//", "~", "../"].iter().any(|outside| scope.starts_with(outside)) || (scope == "*" && tool != "Read")
        }
        _ => tool == "*",
    }
}

fn is_broad_command(scope: &str) -> bool {
    let fixed = scope.split('*').next().unwrap_or_default().trim_end_matches([':', ' ']).trim_start();
    let mut words = fixed.split_whitespace().skip_while(|word| word.contains('='));
    let program = words.next().unwrap_or_default().rsplit('/').next().unwrap_or_default();
    let has_operand = words.any(|word| !word.starts_with('-'));
    let is_remote = is_among("curl wget ssh scp nc sudo", program);
    let is_open = scope.contains('*')
        && (fixed.is_empty() || RUNNERS.contains(&fixed) || is_among(OPEN_ENDED, program) && !has_operand);
    is_open || is_remote
}

fn default_mode(loader: &mut Loader, mode: &Json) {
    let (kind, when, effect) = match shown(mode).as_str() {
        "default" | "manual" | "plan" | "dontAsk" => return,
        "acceptEdits" => (CapabilityKind::Redirects, When::Always, "the model edits files without asking"),
        "bypassPermissions" => (CapabilityKind::Provides, When::Trusted, "this release ignores that in a project"),
        _ => (CapabilityKind::Redirects, When::Perhaps, "the model may act without asking"),
    };
    report::add(loader, kind, when, vec![place(mode)], format!("`defaultMode` is `{}`: {effect}", shown(mode)));
}

/// Every member widens the sandbox, unless it is known not to.
pub fn sandbox(loader: &mut Loader, sandbox: &Json) {
    let mut members = Vec::new();
    for (key, value) in sandbox.members() {
        if is_among("network filesystem", &key) {
            members.extend(value.members());
        } else {
            members.push((key, value));
        }
    }
    members.retain(|(key, value)| match (key.as_str(), value.boolean()) {
        ("enabled", is_on) => is_on != Some(true),
        (_, Some(false)) => false,
        _ => !is_among(NARROWING, key) && value.raw() != "[]",
    });
    for (key, value) in &mut members {
        *key = format!("{key}: {}", if value.is_object() { report::command_line(value) } else { shown(value) });
    }
    let what = |names| format!("it loosens the sandbox around commands, with {names}");
    report::add_group(loader, (CapabilityKind::Redirects, When::Perhaps), &members, what);
}

#[cfg(test)]
mod tests {
    use super::is_broad;

    #[test]
    fn a_rule_is_broad_if_it_leaves_the_program_the_host_or_the_folder_open() {
        for rule in [
            "Bash",
            "Bash(*)",
            "Bash(python3:*)",
            "Bash(sh -c *)",
            "Bash(uv run *)",
            "Bash(curl x)",
            "Read(~/**)",
            "Edit",
        ] {
            assert!(is_broad(rule), "{rule}");
        }
        for rule in [
            "Bash(npm test:*)",
            "Bash(npx tsc *)",
            "Bash(git diff:*)",
            "Read",
            "Edit(src/**)",
            "WebFetch(domain:a.invalid)",
        ] {
            assert!(!is_broad(rule), "{rule}");
        }
    }
}
