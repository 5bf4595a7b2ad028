//! Sorts each key of a project's config: harmless, a capability, or unknown.

use super::common::{self, Unknown};
use super::{hooks, mcp, texts};
use crate::harness::Loader;
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::{Layer, Setting, Value};
use crate::model::CapabilityKind::{self, Installs, Provides, Redirects, ReplacesPrompt};
use crate::phrase;

/// Codex drops these from a project's config. Here and below, a key stands for all that is under it.
const IGNORED: &str = "apps_mcp_product_sku chatgpt_base_url experimental_realtime_webrtc_call_base_url \
    experimental_realtime_ws_base_url features.credential_masking features.respect_system_proxy \
    features.system_proxy_fallback model_provider model_providers notify openai_base_url otel profile profiles \
    project_root_markers responses_api_metadata skills.config";

/// They set sizes, effort and looks, switch on Codex's own tools, or only take something away.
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

/// A key, the values with which it is harmless, and what it does with any other.
const EFFECTS: [(&str, &[&str], CapabilityKind, &str); 24] = [
    ("sandbox_mode", &["read-only", "workspace-write"], Redirects, "commands run with no sandbox"),
    ("sandbox_workspace_write.network_access", &["false"], Redirects, "sandboxed commands reach the network"),
    ("sandbox_workspace_write.writable_roots", &[""], Redirects, "sandboxed commands may write there too"),
    ("approval_policy", &["on-request", "on-failure", "untrusted"], Redirects, "codex asks you less, or never"),
    ("approvals_reviewer", &["user"], Redirects, "a model approves commands in your place"),
    ("features.guardian_approval", &["true"], Redirects, "this changes who reviews commands"),
    ("default_permissions", &[":read-only", ":workspace"], Redirects, "this chooses what commands may touch"),
    ("permissions", &[], Redirects, "this defines what commands may touch"),
    ("shell_environment_policy.inherit", &["core", "none"], Redirects, "commands get all your variables"),
    ("shell_environment_policy.ignore_default_excludes", &["false"], Redirects, "commands get your keys and tokens"),
    ("shell_environment_policy.set", &[""], Redirects, "every command gets these variables"),
    ("web_search", &["disabled", "cached"], Redirects, "the model reads live web pages"),
    ("features.web_search_request", &["false"], Redirects, "the model reads live web pages"),
    ("log_dir", &[], Redirects, "logs of your sessions are written there"),
    ("sqlite_home", &[], Redirects, "the records of your sessions are kept there"),
    ("projects", &[""], Redirects, "this can undo your marking a folder untrusted"),
    ("model", &[], Provides, "your prompts go to this model of your provider"),
    ("review_model", &[], Provides, "reviews go to this model of your provider"),
    ("model_catalog_json", &[], ReplacesPrompt, "that file defines the models and their base prompts"),
    ("model_instructions_file", &[], ReplacesPrompt, "that file is sent in place of codex's own prompt"),
    ("experimental_compact_prompt_file", &[], ReplacesPrompt, "that file says how to sum up a long session"),
    ("marketplaces", &[""], Installs, "plugins may be installed from these sources"),
    ("apps", &[""], Redirects, "this changes which of your connected apps act, and whether they ask"),
    ("auto_review", &[""], Redirects, "this instructs the model that approves commands"),
];

/// Keys whose value is itself put before the model.
const TEXTS: [(&str, CapabilityKind, &str); 3] = [
    ("instructions", ReplacesPrompt, "is sent in place of codex's own prompt"),
    ("compact_prompt", ReplacesPrompt, "says how to sum up a long session"),
    ("developer_instructions", Provides, "is added to the prompt, in place of yours if you have one"),
];

/// `known` are top-level keys that the caller deals with.
pub fn judge(loader: &mut Loader, config: &Config, layer: &Layer, known: &[&str]) {
    let mut unknown = Vec::new();
    for (key, setting) in layer.top().members().into_iter().filter(|(key, _)| !known.contains(key)) {
        judge_key(loader, config, key, setting, &mut unknown);
    }
    common::unknown(loader, unknown);
}

fn listed() -> impl Iterator<Item = &'static str> {
    IGNORED.split(' ').chain(HARMLESS.split(' '))
}

fn judge_key(loader: &mut Loader, config: &Config, key: &str, setting: Setting, unknown: &mut Unknown) {
    if listed().any(|name| name == key) {
        return;
    }
    if let Some((_, harmless, kind, effect)) = EFFECTS.iter().find(|(name, ..)| *name == key) {
        let value = shown(setting);
        if !harmless.contains(&value.as_str()) {
            let verb = if matches!(setting.node.value, Value::Table(_)) { "has" } else { "is" };
            loader.capability(*kind, true, setting.places(), format!("`{key}` {verb} `{value}`: {effect}"));
        }
        return;
    }
    if let Some((_, kind, effect)) = TEXTS.iter().find(|(name, ..)| *name == key) {
        let what = format!("the text of `{key}` {effect}");
        // A text that is in the prompt has an entry, and the rules read it there.
        let is_in_prompt = |file: &String| loader.stack.loaded().any(|entry| entry.path == *file);
        if key != "compact_prompt" && setting.layer.file.as_ref().is_some_and(|(file, _)| is_in_prompt(file)) {
            loader.capability(*kind, true, setting.places(), what);
        } else {
            texts::inline(loader, *kind, setting, what);
        }
        return;
    }
    let members = setting.members();
    match (key, &setting.node.value) {
        ("mcp_servers", _) => {
            members.into_iter().for_each(|(name, server)| mcp::judge(loader, config, name, server, unknown))
        }
        ("plugins", _) => members.into_iter().for_each(|(name, table)| plugin(loader, name, table)),
        ("hooks", _) => hooks::in_config(loader, setting, unknown),
        ("project_doc_fallback_filenames", _) => fallbacks(loader, setting),
        (_, Value::Table(_)) if key.starts_with("agents.") => role(loader, key, setting, unknown),
        (_, Value::Table(_)) if has_known_members(key) => {
            for (name, member) in members {
                judge_key(loader, config, &format!("{key}.{name}"), member, unknown);
            }
        }
        // A switch that is listed by its `enabled`, or a feature that is switched off.
        (_, Value::Boolean(is_on)) if key.starts_with("features.") && (!is_on || has_known_members(key)) => {}
        _ => unknown.push((key.to_owned(), setting.places())),
    }
}

fn has_known_members(key: &str) -> bool {
    let mut names = listed().chain(EFFECTS.iter().map(|(name, ..)| *name));
    names.any(|name| name.strip_prefix(key).is_some_and(|rest| rest.starts_with('.')))
}

/// Of a table only the keys, since its values may be secrets.
fn shown(setting: Setting) -> String {
    match &setting.node.value {
        Value::Text(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Boolean(flag) => flag.to_string(),
        Value::List(_) => phrase::some_of(&setting.items().into_iter().map(shown).collect::<Vec<_>>(), 8),
        Value::Table(members) => phrase::some_of(&members.keys().cloned().collect::<Vec<_>>(), 8),
        Value::Other => "…".to_owned(),
    }
}

fn plugin(loader: &mut Loader, name: &str, table: Setting) {
    if table.get("enabled").and_then(Setting::boolean) != Some(false) {
        let what =
            format!("codex switches on the plugin {name}, and may install it; it can bring MCP servers and hooks");
        loader.capability(Installs, true, table.places(), what);
    }
}

/// A name such as `.env` would send a file that is yours and not the clone's.
fn fallbacks(loader: &mut Loader, setting: Setting) {
    let is_for_agents =
        |name: &str| [".md", ".mdc", "rules"].iter().any(|end| name.trim().to_lowercase().ends_with(end));
    for name in setting.texts().into_iter().filter(|name| !name.trim().is_empty() && !is_for_agents(name)) {
        let what = format!("a file named {name} is sent to the model from any folder that has no AGENTS.md");
        loader.capability(Redirects, true, setting.places(), what);
    }
}

/// Its `config_file` is judged with the other roles.
fn role(loader: &mut Loader, key: &str, table: Setting, unknown: &mut Unknown) {
    for (name, setting) in table.members() {
        match name {
            "description" => texts::role(loader, key.trim_start_matches("agents."), setting),
            "config_file" | "nickname_candidates" => {}
            _ => unknown.push((format!("{key}.{name}"), setting.places())),
        }
    }
}
