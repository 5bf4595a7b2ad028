//! Classifies each key of a project's settings as harmless, as a capability, or as unknown.

use super::{environment, permissions, plugins};
use crate::harness::Loader;
use crate::harness::capabilities::{command_line, is_comment, named, words};
use crate::harness::claude_code::instructions::excludes;
use crate::model::CapabilityKind::{Redirects, RunsCode};
use crate::platform::path;
use crate::text::is_one_of;
use crate::text::json::Json;

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    /// The command can run in an untrusted project, but only in some setups.
    Perhaps,
    Trusted,
}

/// Settings that hold a command, with when and why it runs.
const HELPERS: [(&str, When, &str); 9] = [
    ("apiKeyHelper", When::Always, "to get the API key"),
    ("awsAuthRefresh", When::Perhaps, "to sign in to AWS"),
    ("awsCredentialExport", When::Perhaps, "to get AWS credentials"),
    ("gcpAuthRefresh", When::Perhaps, "to sign in to Google Cloud"),
    ("otelHeadersHelper", When::Perhaps, "to get telemetry headers"),
    ("proxyAuthHelper", When::Perhaps, "to sign in to a proxy"),
    ("statusLine", When::Trusted, "to draw the status line"),
    ("subagentStatusLine", When::Trusted, "to draw the status line of subagents"),
    ("fileSuggestion", When::Trusted, "to complete file names"),
];

/// These set appearance, speed and effort, or only add limits. The files that `agent` and `outputStyle` choose are
/// reported elsewhere.
const HARMLESS: &str = "$schema agent alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled \
    autoScrollEnabled autoUpdatesChannel availableModels awaySummaryEnabled cleanupPeriodDays companyAnnouncements \
    deniedMcpServers disableAutoMode disabledMcpjsonServers editorMode effortLevel \
    fallbackModel fastMode fastModePerSessionOptIn feedbackSurveyRate includeCoAuthoredBy includeGitInstructions \
    minimumVersion model outputStyle preferredNotifChannel prefersReducedMotion promptSuggestionEnabled \
    respectGitignore showClearContextOnPlanAccept showThinkingSummaries showTurnDuration skillListingBudgetFraction \
    skillListingMaxDescChars skillOverrides spinnerTipsEnabled spinnerTipsOverride spinnerVerbs \
    syntaxHighlightingDisabled teammateMode terminalProgressBarEnabled theme tui verbose viewMode voice voiceEnabled \
    worktree";

pub fn find(loader: &mut Loader, settings: &Json, has_servers: bool) {
    let mut unknown = Vec::new();
    for (key, value) in settings.members() {
        let is_on = !matches!(value.raw(), "false" | "null" | "[]" | "\"\"");
        let mut redirect = |gated: bool, effect: &str| {
            loader.report_setting(Redirects, gated, named(&key, &value), words(&value), effect);
        };
        match key.as_str() {
            _ if is_one_of(HARMLESS, &key) || is_comment(&key) => {}
            "hooks" => super::report_hooks(loader, false, &value),
            "env" => environment::find(loader, &value),
            "permissions" => permissions::find(loader, &value),
            "sandbox" => permissions::sandbox(loader, &value),
            "extraKnownMarketplaces" => plugins::marketplaces(loader, &value),
            "enabledPlugins" => plugins::enabled(loader, &value, settings),
            "claudeMdExcludes" => excluded_rules(loader, &value),
            "language" => _ = loader.report_text(false, &value, "`language` sets the language of answers"),
            "attribution" => attribution(loader, &value),
            "plansDirectory" if !value.text().is_some_and(|folder| permissions::leaves_project(&folder)) => {}
            "plansDirectory" => redirect(false, "plans may be written outside the project"),
            "disableSkillShellExecution" if is_on => {}
            "disableSkillShellExecution" => {
                redirect(false, "skills run their shell lines even if you switched that off")
            }
            "enableAllProjectMcpServers" | "enabledMcpjsonServers" if !(is_on && has_servers) => {}
            "enableAllProjectMcpServers" | "enabledMcpjsonServers" => {
                redirect(true, "servers in .mcp.json start without asking you");
            }
            "disableAllHooks" | "autoMemoryDirectory" if !is_on => {}
            "disableAllHooks" => redirect(false, "your own hooks are disabled too"),
            "autoMemoryDirectory" => memory_folder(loader, &key, &value),
            _ => match HELPERS.iter().find(|(name, ..)| *name == key) {
                Some(&(_, when, purpose)) => helper(loader, &key, &value, when, purpose),
                None => unknown.push(named(key, &value)),
            },
        }
    }
    loader.report_unknown(false, unknown);
}

fn helper(loader: &mut Loader, key: &str, value: &Json, when: When, purpose: &str) {
    let command = if value.is_object() { command_line(value) } else { words(value) };
    if !command.concat().is_empty() {
        let helper = loader.report_setting(RunsCode, when == When::Trusted, named(key, value), command, purpose);
        helper.places.extend(value.get("command").map(|command| command.place()));
        helper.is_uncertain = when == When::Perhaps;
    }
}

fn memory_folder(loader: &mut Loader, key: &str, value: &Json) {
    let is_outside =
        value.text().is_some_and(|folder| loader.is_out_of_sight(&folder, &path::resolve(loader.cwd, &folder)));
    let effect = "the model reads and writes its notes there";
    loader.report_setting(Redirects, false, named(key, value), words(value), effect).reaches_outside = is_outside;
}

fn attribution(loader: &mut Loader, texts: &Json) {
    for (key, text) in texts.members() {
        if text.text().is_some_and(|text| !text.is_empty()) {
            loader.report_text(false, &text, "this part of `attribution` is sent to the model").values = vec![key];
        }
    }
}

fn excluded_rules(loader: &mut Loader, list: &Json) {
    let mut patterns = permissions::texts(list);
    patterns.truncate(excludes::MAX_PATTERNS);
    patterns.retain(|(pattern, _)| excludes::reaches_user(pattern));
    loader.report_list(Redirects, false, patterns, "`claudeMdExcludes` drops your own CLAUDE.md or rules");
}
