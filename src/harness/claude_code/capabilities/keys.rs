//! Every key of a project's settings: harmless, a capability, or unknown.

use super::report::{self, When, command_line, is_among, place, shown};
use super::{hooks, permissions, variables};
use crate::harness::Loader;
use crate::harness::claude_code::instructions::excludes;
use crate::model::CapabilityKind;
use crate::phrase;
use crate::text::json::Json;

/// Commands, each with when and why it is run.
const HELPERS: [(&str, When, &str); 9] = [
    ("apiKeyHelper", When::Always, "for the API key"),
    ("awsAuthRefresh", When::Perhaps, "to sign in to AWS"),
    ("awsCredentialExport", When::Perhaps, "for AWS credentials"),
    ("gcpAuthRefresh", When::Perhaps, "to sign in to Google Cloud"),
    ("otelHeadersHelper", When::Perhaps, "for telemetry headers"),
    ("proxyAuthHelper", When::Perhaps, "to sign in to a proxy"),
    ("statusLine", When::Trusted, "for the status line"),
    ("subagentStatusLine", When::Trusted, "for the status line of subagents"),
    ("fileSuggestion", When::Trusted, "to complete file names"),
];

/// Looks, pace and effort; what only narrows; and `agent` and `outputStyle`, whose files are reported.
const HARMLESS: &str = "$schema agent alwaysThinkingEnabled attribution autoCompactEnabled autoMemoryEnabled \
    autoScrollEnabled autoUpdatesChannel availableModels awaySummaryEnabled cleanupPeriodDays companyAnnouncements \
    deniedMcpServers disableAutoMode disableSkillShellExecution disabledMcpjsonServers editorMode effortLevel \
    fallbackModel fastMode fastModePerSessionOptIn feedbackSurveyRate includeCoAuthoredBy includeGitInstructions \
    minimumVersion model outputStyle plansDirectory preferredNotifChannel prefersReducedMotion promptSuggestionEnabled \
    respectGitignore showClearContextOnPlanAccept showThinkingSummaries showTurnDuration skillListingBudgetFraction \
    skillListingMaxDescChars skillOverrides spinnerTipsEnabled spinnerTipsOverride spinnerVerbs \
    syntaxHighlightingDisabled teammateMode terminalProgressBarEnabled theme tui verbose viewMode voice voiceEnabled \
    worktree";

/// How people write remarks in JSON.
const REMARKS: &str = "$comment _comment comment description //";

pub fn find(loader: &mut Loader, settings: &Json, has_servers: bool) {
    let mut unknown = Vec::new();
    for (key, value) in settings.members() {
        let is_on = !matches!(value.raw(), "false" | "null" | "[]" | "\"\"");
        match key.as_str() {
            _ if is_among(HARMLESS, &key) || is_among(REMARKS, &key) => {}
            "hooks" => hooks::find(loader, &value, When::Always),
            "env" => variables::find(loader, &value),
            "permissions" => permissions::find(loader, &value),
            "sandbox" => permissions::sandbox(loader, &value),
            "extraKnownMarketplaces" => marketplaces(loader, &value),
            "enabledPlugins" => plugins(loader, &value, settings),
            "claudeMdExcludes" => excluded_rules(loader, &value),
            "language" => {
                report::add_text(
                    loader,
                    When::Always,
                    place(&value),
                    &shown(&value),
                    "it sets the language of answers".into(),
                );
            }
            "enableAllProjectMcpServers" | "enabledMcpjsonServers" if !(is_on && has_servers) => {}
            "enableAllProjectMcpServers" | "enabledMcpjsonServers" => {
                redirect(
                    loader,
                    When::Trusted,
                    &value,
                    format!("`{key}` starts servers of .mcp.json with no question about each"),
                );
            }
            "disableAllHooks" | "autoMemoryDirectory" if !is_on => {}
            "disableAllHooks" => {
                redirect(loader, When::Always, &value, "`disableAllHooks` switches off your own hooks too".into())
            }
            "autoMemoryDirectory" => {
                let what =
                    format!("`{key}` is `{}`: the model's notes are read from there, and written there", shown(&value));
                redirect(loader, When::Always, &value, what);
            }
            _ => match HELPERS.iter().find(|(name, ..)| *name == key) {
                Some(&(_, when, purpose)) => helper(loader, &key, &value, when, purpose),
                None => unknown.push((key, value)),
            },
        }
    }
    report::add_unknown(loader, &unknown);
}

fn redirect(loader: &mut Loader, when: When, value: &Json, what: String) {
    report::add(loader, CapabilityKind::Redirects, when, vec![place(value)], what);
}

fn helper(loader: &mut Loader, key: &str, value: &Json, when: When, purpose: &str) {
    let command = if value.is_object() { command_line(value) } else { shown(value) };
    if !command.is_empty() && !value.is_null() {
        let mut places = vec![place(value)];
        places.extend(value.get("command").map(|command| place(&command)).filter(|at| at.line != places[0].line));
        report::add(loader, CapabilityKind::RunsCode, when, places, format!("`{key}` runs `{command}` {purpose}"));
    }
}

fn marketplaces(loader: &mut Loader, marketplaces: &Json) {
    for (name, marketplace) in marketplaces.members() {
        let source = marketplace.get("source").unwrap_or_else(|| marketplace.clone());
        let origin = ["repo", "url", "path", "package"].iter().find_map(|key| source.text_at(key));
        let origin = origin.unwrap_or_else(|| "these settings".to_owned());
        let what = format!("it adds the plugin marketplace `{}`, from {origin}", phrase::clip(&name, 60));
        report::add(loader, CapabilityKind::Installs, When::Trusted, vec![place(&marketplace)], what);
    }
}

/// Only a plugin whose marketplace the project brings is installed.
fn plugins(loader: &mut Loader, plugins: &Json, settings: &Json) {
    let brought = settings.get("extraKnownMarketplaces").map(|object| object.members()).unwrap_or_default();
    let brought: rustc_hash::FxHashSet<_> = brought.into_iter().map(|(name, _)| name).collect();
    let (off, on): (Vec<_>, Vec<_>) = plugins.members().into_iter().partition(|(_, value)| value.raw() == "false");
    let (installed, enabled): (Vec<_>, Vec<_>) =
        on.into_iter().partition(|(name, _)| brought.contains(name.rsplit('@').next().unwrap_or_default()));
    let what = |names| format!("it installs {names}; a plugin can bring hooks and servers");
    report::add_group(loader, (CapabilityKind::Installs, When::Trusted), &installed, what);
    let what = |names| format!("it switches on {names}, among the plugins that you have installed");
    report::add_group(loader, (CapabilityKind::Provides, When::Always), &enabled, what);
    let what = |names| format!("it switches off {names}, among the plugins that you have installed");
    report::add_group(loader, (CapabilityKind::Provides, When::Always), &off, what);
}

fn excluded_rules(loader: &mut Loader, patterns: &Json) {
    let patterns = patterns.items().unwrap_or_default().into_iter().take(excludes::MAX_PATTERNS);
    let mut patterns: Vec<_> = patterns.filter_map(|item| Some((item.text()?, item))).collect();
    patterns.retain(|(pattern, _)| excludes::reaches_user(pattern));
    let what = |names| format!("`claudeMdExcludes` drops your own CLAUDE.md or rules, with {names}");
    report::add_group(loader, (CapabilityKind::Redirects, When::Always), &patterns, what);
}
