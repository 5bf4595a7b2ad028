//! What a project lets the model do without asking: `permissions` and `sandbox`.

use crate::harness::Loader;
use crate::harness::capabilities::{Named, is_among, named, words};
use crate::model::CapabilityKind::{Provides, Redirects};
use crate::phrase;
use crate::text::json::Json;

/// Programs that run whatever they are given, reach the network, or delete.
const OPEN_ENDED: &str = "sh bash zsh fish pwsh powershell cmd eval exec env xargs sudo su doas source . python python3 \
    node deno bun ruby perl php npx bunx uvx pipx docker curl wget ssh scp nc rsync rm dd chmod";

/// Commands that can start any other program.
const RUNNERS: [&str; 9] = ["git", "npm", "pnpm", "yarn", "uv", "uv run", "npm exec", "pnpm exec", "pnpm dlx"];

/// These keys only limit what the model may do.
const NARROWING: &str = "deny ask disableBypassPermissionsMode disableAutoMode denyRead denyWrite deniedDomains \
    failIfUnavailable autoAllowBashIfSandboxed";

pub fn find(loader: &mut Loader, permissions: &Json) {
    let mut unknown = Vec::new();
    for (key, value) in permissions.members() {
        match key.as_str() {
            "allow" => allow_rules(loader, &value),
            "defaultMode" => default_mode(loader, &value),
            "additionalDirectories" => {
                loader.report_list(Redirects, true, texts(&value), "the model may also work in these folders");
            }
            _ if is_among(NARROWING, &key) => {}
            _ => unknown.push(named(format!("permissions.{key}"), &value)),
        }
    }
    loader.report_unknown(false, unknown);
}

/// The strings in a list.
pub fn texts(list: &Json) -> Vec<Named> {
    list.items().unwrap_or_default().into_iter().filter_map(|item| Some(named(item.text()?, &item))).collect()
}

/// The whole list gives one finding, which is a warning if any rule is broad.
fn allow_rules(loader: &mut Loader, list: &Json) {
    let rules = texts(list);
    let all = phrase::count(rules.len(), "allow rule");
    let broad: Vec<_> = rules.iter().filter(|(rule, _)| is_broad(rule)).cloned().collect();
    if broad.is_empty() {
        loader.report_list(Provides, true, rules, &format!("{all}, none of them broad"));
    } else {
        let what = format!("the model may act without asking under {all}, and these are broad");
        loader.report_list(Redirects, true, broad, &what);
    }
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
    let (kind, gated, is_uncertain, effect) = match words(mode).join(" ").as_str() {
        "default" | "manual" | "plan" | "dontAsk" => return,
        "acceptEdits" => (Redirects, false, false, "the model edits files without asking"),
        "bypassPermissions" => (Provides, true, false, "nothing changes: claude-code ignores this value in a project"),
        _ => (Redirects, false, true, "the model may act without asking"),
    };
    loader.report_setting(kind, gated, named("defaultMode", mode), words(mode), effect).is_uncertain = is_uncertain;
}

/// Each key counts as loosening the sandbox, unless we know that it does not.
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
    let members = members.iter().map(|(key, value)| named(format!("{key}: {}", words(value).join(" ")), value));
    if let Some(found) = loader.report_list(Redirects, false, members.collect(), "the settings loosen the sandbox") {
        found.is_uncertain = true;
    }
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
