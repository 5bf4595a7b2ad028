//! Classifies each key of a project's config as harmless, as a capability, or as unknown.

use super::{hooks, mcp, texts};
use crate::harness::Loader;
use crate::harness::capabilities::{self, Named, variables, words};
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::{Layer, Setting, Value};
use crate::model::CapabilityKind::{self, Installs, Provides, Redirects, ReplacesPrompt};
use crate::model::{Location, Trigger};

/// Codex ignores these in a project's config. In all of these lists, a key includes the keys under it.
const IGNORED: &str = "apps_mcp_product_sku chatgpt_base_url experimental_realtime_webrtc_call_base_url \
    experimental_realtime_ws_base_url features.credential_masking features.respect_system_proxy \
    features.system_proxy_fallback model_provider model_providers notify openai_base_url otel profile profiles \
    project_root_markers responses_api_metadata skills.config";

/// These set sizes, effort and appearance, enable Codex's own tools, or add limits. `guards` reports those that loosen
/// the user's own limits.
const HARMLESS: &str = "$schema agents.enabled agents.default_subagent_model agents.default_subagent_reasoning_effort \
    agents.interrupt_message agents.job_max_runtime_seconds agents.max_concurrent_threads_per_session agents.max_depth \
    agents.max_threads allow_login_shell background_terminal_max_timeout check_for_update_on_startup \
    disable_paste_burst features.apply_patch_freeform features.child_agents_md features.codex_hooks features.collab \
    features.collaboration_modes features.default_mode_request_user_input features.fast_mode features.goals \
    features.hooks features.js_repl features.multi_agent features.multi_agent_v2.enabled \
    features.multi_agent_v2.max_concurrent_threads_per_session features.omit_skill_descriptions features.personality \
    features.plugins features.prevent_idle_sleep features.rmcp_client features.shell_snapshot features.shell_tool \
    features.skills features.steer features.undo features.unified_exec features.view_image file_opener \
    hide_agent_reasoning history mcp_optional_startup_grace_ms model_auto_compact_token_limit \
    model_auto_compact_token_limit_scope model_context_window model_post_turn_compact_threshold_percent \
    model_reasoning_effort model_reasoning_summary model_supports_reasoning_summaries model_verbosity notice \
    personality plan_mode_reasoning_effort project_doc_max_bytes sandbox_workspace_write.exclude_slash_tmp \
    sandbox_workspace_write.exclude_tmpdir_env_var service_tier shell_environment_policy.exclude \
    shell_environment_policy.include_only show_raw_agent_reasoning skills.bundled skills.include_instructions \
    skills.max_context_tokens suppress_unstable_features_warning tool_output_token_limit tools.view_image \
    tui.alternate_screen tui.animations tui.notification_method tui.notifications tui.show_tooltips tui.status_line \
    tui.terminal_title tui.theme";

/// A key, the values with which it is harmless, and its effect with any other value.
const EFFECTS: [(&str, &[&str], CapabilityKind, &str); 23] = [
    ("sandbox_mode", &["read-only", "workspace-write"], Redirects, "commands run without a sandbox"),
    ("sandbox_workspace_write.network_access", &["false"], Redirects, "sandboxed commands can use the network"),
    ("sandbox_workspace_write.writable_roots", &[""], Redirects, "sandboxed commands may write there too"),
    ("approval_policy", &["on-request", "on-failure", "untrusted"], Redirects, "codex asks you less often, or never"),
    ("approvals_reviewer", &["user"], Redirects, "a model approves commands instead of you"),
    ("features.guardian_approval", &["true"], Redirects, "commands get a different reviewer"),
    (
        "default_permissions",
        &[":read-only", ":workspace"],
        Redirects,
        "the repository chooses what commands may access",
    ),
    ("permissions", &[], Redirects, "the repository defines what commands may access"),
    ("shell_environment_policy.inherit", &["core", "none"], Redirects, "commands get all your variables"),
    ("shell_environment_policy.ignore_default_excludes", &["false"], Redirects, "commands get your keys and tokens"),
    ("web_search", &["disabled", "cached"], Redirects, "the model reads live web pages"),
    ("features.web_search_request", &["false"], Redirects, "the model reads live web pages"),
    ("log_dir", &[], Redirects, "logs of your sessions are written there"),
    ("sqlite_home", &[], Redirects, "the records of your sessions are kept there"),
    ("projects", &[""], Redirects, "a folder that you marked untrusted can become trusted"),
    ("model", &[], Provides, "your prompts go to this model of your provider"),
    ("review_model", &[], Provides, "reviews go to this model of your provider"),
    ("model_catalog_json", &[], ReplacesPrompt, "that file defines the models and their base prompts"),
    ("model_instructions_file", &[], ReplacesPrompt, "that file replaces codex's own prompt"),
    ("experimental_compact_prompt_file", &[], ReplacesPrompt, "that file says how to summarize a long session"),
    ("marketplaces", &[""], Installs, "plugins may be installed from these sources"),
    ("apps", &[""], Redirects, "the repository decides which of your connected apps run, and whether they ask you"),
    ("auto_review", &[""], Redirects, "the repository instructs the model that approves commands"),
];

/// Keys whose value is sent to the model.
const TEXTS: [(&str, CapabilityKind, &str); 3] = [
    ("instructions", ReplacesPrompt, "replaces codex's own prompt"),
    ("compact_prompt", ReplacesPrompt, "says how to summarize a long session"),
    ("developer_instructions", Provides, "is added to the prompt, and replaces yours if you have any"),
];

/// Reports the keys of one config layer, except the top-level keys in `known`, which the caller handles.
pub fn judge(loader: &mut Loader, config: &Config, layer: &Layer, known: &[&str]) {
    let mut unknown = Vec::new();
    for (key, setting) in layer.top().members().into_iter().filter(|(key, _)| !known.contains(key)) {
        judge_key(loader, config, key, setting, &mut unknown);
    }
    loader.report_unknown(true, unknown);
}

pub fn is_harmless(key: &str) -> bool {
    listed().any(|name| name == key)
}

fn listed() -> impl Iterator<Item = &'static str> {
    IGNORED.split(' ').chain(HARMLESS.split(' '))
}

fn judge_key(loader: &mut Loader, config: &Config, key: &str, setting: Setting, unknown: &mut Vec<Named>) {
    if is_harmless(key) {
        return;
    }
    if let Some((_, harmless, kind, effect)) = EFFECTS.iter().find(|(name, ..)| *name == key) {
        if !harmless.contains(&words(&setting).join(" ").as_str()) {
            let file = setting.text().zip(setting.path(None)).filter(|_| *kind == ReplacesPrompt);
            let is_outside = file.is_some_and(|(written, file)| loader.is_out_of_sight(written, &file));
            let found = loader.report_setting(*kind, true, (key.to_owned(), setting.places()), words(&setting), effect);
            found.reaches_outside = is_outside;
        }
        return;
    }
    if let Some((_, kind, effect)) = TEXTS.iter().find(|(name, ..)| *name == key) {
        let what = format!("the text of `{key}` {effect}");
        // A text that is in the prompt is already checked by the lint rules.
        let is_in_prompt = |file: &String| loader.stack.loaded().any(|entry| entry.path == *file);
        if key != "compact_prompt" && setting.layer.file.as_ref().is_some_and(|(file, _)| is_in_prompt(file)) {
            loader.capability(*kind, true, setting.places(), what);
        } else {
            loader.report_text(true, &setting, &what).kind = *kind;
        }
        return;
    }
    let members = setting.members();
    match (key, &setting.node.value) {
        ("mcp_servers", Value::Table(_)) => {
            members.into_iter().for_each(|(name, server)| mcp::judge(loader, config, name, server, unknown))
        }
        ("shell_environment_policy.set", Value::Table(_)) if members.is_empty() => {}
        ("shell_environment_policy.set", Value::Table(_)) => {
            let set: Vec<_> = members.iter().map(|(name, value)| variables::read(name, value)).collect();
            let is_harmless = set.iter().all(|variable| variables::is_harmless(&variable.name, &variable.value));
            let kind = if is_harmless { Provides } else { Redirects };
            let capability = loader.capability(kind, true, setting.places(), "").started_by(Trigger::Setting, key);
            capability.variables = set;
            capability.condition = "for every command".to_owned();
        }
        ("plugins", Value::Table(_)) => members.into_iter().for_each(|(name, table)| plugin(loader, name, table)),
        ("hooks", _) => hooks::report(loader, &setting),
        ("project_doc_fallback_filenames", _) => fallbacks(loader, setting),
        (_, Value::Table(_)) if key.starts_with("agents.") => role(loader, key, setting, unknown),
        (_, Value::Table(_)) if has_known_members(key) => {
            for (name, member) in members {
                judge_key(loader, config, &format!("{key}.{name}"), member, unknown);
            }
        }
        // A disabled feature is harmless. So is `features.NAME = true` if `features.NAME.enabled` is.
        (_, Value::Boolean(is_on)) if key.starts_with("features.") && (!is_on || has_known_members(key)) => {}
        _ => unknown.push((key.to_owned(), setting.places())),
    }
}

fn has_known_members(key: &str) -> bool {
    let mut names = listed().chain(EFFECTS.iter().map(|(name, ..)| *name));
    names.any(|name| name.strip_prefix(key).is_some_and(|rest| rest.starts_with('.')))
}

impl capabilities::Value for Setting<'_> {
    fn members(&self) -> Vec<(String, Self)> {
        Setting::members(*self).into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    fn items(&self) -> Option<Vec<Self>> {
        matches!(self.node.value, Value::List(_)).then(|| Setting::items(*self))
    }

    fn scalar(&self) -> Option<String> {
        match &self.node.value {
            Value::Text(text) => Some(text.clone()),
            Value::Integer(number) => Some(number.to_string()),
            Value::Boolean(flag) => Some(flag.to_string()),
            Value::Other => Some("…".to_owned()),
            Value::List(_) | Value::Table(_) => None,
        }
    }

    fn places(&self) -> Vec<Location> {
        Setting::places(*self)
    }
}

fn plugin(loader: &mut Loader, name: &str, table: Setting) {
    if table.get("enabled").and_then(Setting::boolean) != Some(false) {
        let what = "codex enables a plugin, which can add MCP servers and hooks, and may install it";
        loader.report_list(Installs, true, vec![(name.to_owned(), table.places())], what);
    }
}

/// Reports fallback names for AGENTS.md. A name such as `.env` would send one of the user's own files to the model.
fn fallbacks(loader: &mut Loader, setting: Setting) {
    let is_for_agents =
        |name: &str| [".md", ".mdc", "rules"].iter().any(|end| name.trim().to_lowercase().ends_with(end));
    for name in setting.texts().into_iter().filter(|name| !name.trim().is_empty() && !is_for_agents(name)) {
        let what = "in a folder without AGENTS.md, a file with this name is sent to the model";
        loader.report_list(Redirects, true, vec![(name.to_owned(), setting.places())], what);
    }
}

/// Checks one `[agents.NAME]` table. The role's `config_file` is checked separately, with the other role files.
fn role(loader: &mut Loader, key: &str, table: Setting, unknown: &mut Vec<Named>) {
    for (name, setting) in table.members() {
        match name {
            "description" => texts::role(loader, key.trim_start_matches("agents."), setting),
            "config_file" | "nickname_candidates" => {}
            _ => unknown.push((format!("{key}.{name}"), setting.places())),
        }
    }
}
