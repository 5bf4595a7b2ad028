//! Sorts each key of a project's settings: harmless, a capability, or unknown.

use rustc_hash::FxHashSet;

use super::permissions;
use crate::harness::Loader;
use crate::harness::capabilities::{command_line, is_among, named, variables, words};
use crate::harness::claude_code::instructions::excludes;
use crate::invocation::{Trigger, Variable};
use crate::model::CapabilityKind::{Installs, Provides, Redirects, RunsCode};
use crate::phrase;
use crate::text::json::Json;

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    /// It needs no trust, but runs only in some set-ups.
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
const HARMLESS: &str = "$schema agent alwaysThinkingEnabled attribution autoCompactEnabled autoMemoryEnabled \
    autoScrollEnabled autoUpdatesChannel availableModels awaySummaryEnabled cleanupPeriodDays companyAnnouncements \
    deniedMcpServers disableAutoMode disableSkillShellExecution disabledMcpjsonServers editorMode effortLevel \
    fallbackModel fastMode fastModePerSessionOptIn feedbackSurveyRate includeCoAuthoredBy includeGitInstructions \
    minimumVersion model outputStyle plansDirectory preferredNotifChannel prefersReducedMotion promptSuggestionEnabled \
    respectGitignore showClearContextOnPlanAccept showThinkingSummaries showTurnDuration skillListingBudgetFraction \
    skillListingMaxDescChars skillOverrides spinnerTipsEnabled spinnerTipsOverride spinnerVerbs \
    syntaxHighlightingDisabled teammateMode terminalProgressBarEnabled theme tui verbose viewMode voice voiceEnabled \
    worktree";

/// Keys that people use for comments in JSON.
const COMMENTS: &str = "$comment _comment comment description //";

/// The variables that Claude Code and its libraries read.
const OWN_VARIABLES: &str = "ANTHROPIC_* CLAUDE_* OTEL_* AWS_* AZURE_* GOOGLE_* VERTEX_* CLOUD_ML_*";

/// Words in those variables' names that show that they choose where requests go, or whose account is used.
const ROUTE_WORDS: &str = "URL ENDPOINT HOST PROXY EXPORTER SOCKET USE BEDROCK VERTEX FOUNDRY";
const ACCOUNT_WORDS: &str = "KEY TOKEN AUTH CREDENTIALS PROFILE CERT HEADERS";

pub fn find(loader: &mut Loader, settings: &Json, has_servers: bool) {
    let mut unknown = Vec::new();
    for (key, value) in settings.members() {
        let is_on = !matches!(value.raw(), "false" | "null" | "[]" | "\"\"");
        let mut redirect = |gated: bool, effect: &str| {
            loader.report_setting(Redirects, gated, named(&key, &value), words(&value), effect);
        };
        match key.as_str() {
            _ if is_among(HARMLESS, &key) || is_among(COMMENTS, &key) => {}
            "hooks" => super::report_hooks(loader, false, &value),
            "env" => environment(loader, &value),
            "permissions" => permissions::find(loader, &value),
            "sandbox" => permissions::sandbox(loader, &value),
            "extraKnownMarketplaces" => marketplaces(loader, &value),
            "enabledPlugins" => plugins(loader, &value, settings),
            "claudeMdExcludes" => excluded_rules(loader, &value),
            "language" => _ = loader.report_text(false, &value, "`language` sets the language of answers"),
            "enableAllProjectMcpServers" | "enabledMcpjsonServers" if !(is_on && has_servers) => {}
            "enableAllProjectMcpServers" | "enabledMcpjsonServers" => {
                redirect(true, "servers in .mcp.json start without asking you");
            }
            "disableAllHooks" | "autoMemoryDirectory" if !is_on => {}
            "disableAllHooks" => redirect(false, "your own hooks are disabled too"),
            "autoMemoryDirectory" => redirect(false, "the model reads and writes its notes there"),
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

/// Claude Code uses a project's `env` itself, and passes it to every command.
fn environment(loader: &mut Loader, env: &Json) {
    let (mut accounts, mut ordinary) = (Vec::new(), Vec::new());
    for (name, value) in env.members() {
        let (upper, variable) = (name.to_ascii_uppercase(), variables::read(&name, &value));
        let is_own = variables::matches(OWN_VARIABLES, &name);
        let has_word = |words: &str| is_own && upper.split('_').any(|word| is_among(words, word));
        let is_network = variables::matches("*PROXY *_CA_* *TLS_* SSL_*", &name);
        let is_off = upper == "NO_PROXY" || (!is_network && matches!(&*variable.value, "" | "0" | "false" | "none"));
        let chooses_code = variables::may_choose_code(&name, &variable.value);
        if !is_off && has_word(ACCOUNT_WORDS) {
            accounts.push(named(name, &value));
        } else if !is_off && (chooses_code || is_network || has_word(ROUTE_WORDS)) {
            let (kind, effect) = match chooses_code {
                true => (RunsCode, "this changes which code programs load or start"),
                false => (Redirects, "this changes where requests go, with your key and your code"),
            };
            let capability = loader.capability(kind, false, vec![value.place()], effect);
            capability.started_by(Trigger::Setting, "env").variables = vec![Variable { steers: true, ..variable }];
        } else {
            ordinary.push(named(name, &value));
        }
    }
    loader.report_list(Redirects, false, accounts, "`env` may send requests through someone else's account");
    loader.report_list(Provides, false, ordinary, "`env` sets these variables");
}

fn marketplaces(loader: &mut Loader, marketplaces: &Json) {
    for (name, marketplace) in marketplaces.members() {
        let source = marketplace.get("source").unwrap_or_else(|| marketplace.clone());
        let origin = ["repo", "url", "path", "package"].iter().find_map(|key| source.text_at(key));
        let what = format!("the settings add the plugin marketplace `{}`", phrase::clip(&name, 60));
        loader.capability(Installs, true, vec![marketplace.place()], what).values.extend(origin);
    }
}

/// A plugin is installed only if the project also adds its marketplace.
fn plugins(loader: &mut Loader, plugins: &Json, settings: &Json) {
    let added = settings.get("extraKnownMarketplaces").map(|object| object.members()).unwrap_or_default();
    let added: FxHashSet<_> = added.into_iter().map(|(name, _)| name).collect();
    let (mut installed, mut enabled, mut disabled) = (Vec::new(), Vec::new(), Vec::new());
    for (name, value) in plugins.members() {
        let list = match value.raw() {
            "false" => &mut disabled,
            _ if added.contains(name.rsplit('@').next().unwrap_or_default()) => &mut installed,
            _ => &mut enabled,
        };
        list.push(named(name, &value));
    }
    loader.report_list(Installs, true, installed, "the settings install plugins, which can add hooks and servers");
    loader.report_list(Provides, false, enabled, "the settings enable these plugins, if you have them");
    loader.report_list(Provides, false, disabled, "the settings disable these plugins, if you have them");
}

fn excluded_rules(loader: &mut Loader, list: &Json) {
    let mut patterns = permissions::texts(list);
    patterns.truncate(excludes::MAX_PATTERNS);
    patterns.retain(|(pattern, _)| excludes::reaches_user(pattern));
    loader.report_list(Redirects, false, patterns, "`claudeMdExcludes` drops your own CLAUDE.md or rules");
}
