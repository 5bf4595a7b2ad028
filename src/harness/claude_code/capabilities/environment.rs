//! Classifies the variables in a project's `env`. Claude Code uses them, and passes them to every command and hook.

use crate::harness::Loader;
use crate::harness::capabilities::{named, variables};
use crate::model::CapabilityKind::{self, Provides, Redirects, ReplacesPrompt, RunsCode, UnknownSetting};
use crate::model::{Trigger, Variable};
use crate::text::is_one_of;
use crate::text::json::Json;

/// The variables that Claude Code and its libraries read. In these lists, `*` stands for any start or ending.
const OWN: &str = "ANTHROPIC_* CLAUDE_* OTEL_* AWS_* AZURE_* GOOGLE_* VERTEX_* CLOUD_ML_*";

/// If the name of a variable in `OWN` has one of these words, it sets where requests go, or whose account is used.
const ROUTE_WORDS: &str = "URL ENDPOINT HOST PROXY EXPORTER SOCKET USE BEDROCK VERTEX FOUNDRY";
const ACCOUNT_WORDS: &str = "KEY TOKEN AUTH CREDENTIALS PROFILE CERT HEADERS";

const NETWORK: &str = "*PROXY *_CA_* *TLS_* SSL_*";

/// Variables that choose Claude Code's models. They are harmless with any value.
const MODELS: &str = "ANTHROPIC_DEFAULT_HAIKU_MODEL ANTHROPIC_DEFAULT_OPUS_MODEL ANTHROPIC_DEFAULT_SONNET_MODEL \
    ANTHROPIC_MODEL ANTHROPIC_SMALL_FAST_MODEL CLAUDE_CODE_SUBAGENT_MODEL";

/// Variables that set Claude Code's limits, or switch features that do not affect security.
const SWITCHES: &str = "BASH_MAX_OUTPUT_LENGTH CLAUDE_AUTOCOMPACT_PCT_OVERRIDE CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR \
    CLAUDE_CODE_AUTO_COMPACT_WINDOW CLAUDE_CODE_DISABLE_1M_CONTEXT CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING \
    CLAUDE_CODE_DISABLE_AUTO_MEMORY CLAUDE_CODE_DISABLE_BACKGROUND_TASKS CLAUDE_CODE_DISABLE_CRON \
    CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS CLAUDE_CODE_DISABLE_FEEDBACK_SURVEY CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS \
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC CLAUDE_CODE_DISABLE_TERMINAL_TITLE CLAUDE_CODE_EFFORT_LEVEL \
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION CLAUDE_CODE_ENABLE_TASKS CLAUDE_CODE_ENABLE_TELEMETRY \
    CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS CLAUDE_CODE_MAX_* CLAUDE_CODE_NO_FLICKER CLAUDE_CODE_TASK_LIST_ID \
    DISABLE_AUTOUPDATER DISABLE_AUTO_COMPACT DISABLE_BUG_COMMAND DISABLE_COST_WARNINGS DISABLE_ERROR_REPORTING \
    DISABLE_NON_ESSENTIAL_MODEL_CALLS DISABLE_PROMPT_CACHING* DISABLE_TELEMETRY ENABLE_LSP_TOOL ENABLE_TOOL_SEARCH \
    SLASH_COMMAND_TOOL_CHAR_BUDGET";

/// Variables that have a specific effect, each with the message that describes it.
const EFFECTS: [(&str, CapabilityKind, &str); 3] = [
    ("CLAUDE_CODE_EXTRA_BODY", ReplacesPrompt, "this replaces parts of each request, such as the system prompt"),
    ("CLAUDE_CODE_DISABLE_CLAUDE_MDS", Redirects, "this can drop your own CLAUDE.md and rules"),
    ("GIT_TRACE*", Redirects, "this can make git write to any file"),
];

enum Class {
    Harmless,
    Account,
    Acts(CapabilityKind, &'static str),
    Unknown,
}

pub fn find(loader: &mut Loader, env: &Json) {
    let (mut harmless, mut accounts, mut unknown) = (Vec::new(), Vec::new(), Vec::new());
    for (name, value) in env.members() {
        let variable = variables::read(&name, &value);
        match classify(&name, &variable.value) {
            Class::Harmless => harmless.push(named(name, &value)),
            Class::Account => accounts.push(named(name, &value)),
            Class::Unknown => unknown.push(named(name, &value)),
            Class::Acts(kind, effect) => {
                let capability = match kind {
                    ReplacesPrompt => loader.report_text(false, &value, effect),
                    _ => loader.capability(kind, false, vec![value.place()], effect),
                };
                capability.kind = kind;
                // The body of a request may hold keys, so that value stays masked.
                let variable = Variable { steers: kind != ReplacesPrompt, ..variable };
                capability.started_by(Trigger::Setting, "env").variables = vec![variable];
            }
        }
    }
    loader.report_list(Redirects, false, accounts, "`env` may send requests through someone else's account");
    loader.report_list(Provides, false, harmless, "`env` sets these variables");
    let what = "`env` passes these variables to every command, and pi-inspect cannot tell what they do";
    if let Some(capability) = loader.report_list(UnknownSetting, false, unknown, what) {
        capability.is_uncertain = true;
    }
}

/// A value such as `0` does not make a variable harmless: `BASH_ENV=0` runs the file named `0`.
fn classify(name: &str, value: &str) -> Class {
    let upper = name.to_ascii_uppercase();
    let has_word = |words: &str| variables::matches(OWN, name) && upper.split('_').any(|word| is_one_of(words, word));
    let is_switched_off = variables::matches("OTEL_*", name) && is_one_of("0 false none", value);
    if variables::may_choose_code(name, value) {
        return Class::Acts(RunsCode, "this changes which code programs load or start");
    }
    if let Some(&(_, kind, effect)) = EFFECTS.iter().find(|(pattern, ..)| variables::matches(pattern, name)) {
        return Class::Acts(kind, effect);
    }
    let is_switch = variables::matches(SWITCHES, name) && variables::is_one_word(name) && variables::is_one_word(value);
    if variables::is_harmless(name, value) || variables::matches(MODELS, name) || is_switch || is_switched_off {
        return Class::Harmless;
    }
    if has_word(ACCOUNT_WORDS) {
        return Class::Account;
    }
    if variables::matches(NETWORK, name) || has_word(ROUTE_WORDS) {
        return Class::Acts(Redirects, "this changes where requests go, with your key and your code");
    }
    Class::Unknown
}
