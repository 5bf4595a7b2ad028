//! The keys of Codex's config and their types. One wrong value stops Codex from starting.
//!
//! The top level is complete. Below it, only the keys that people commonly write are listed.

use super::layer::{self, Setting};
use crate::harness::dropped::shape::Shape::{self, *};
use crate::harness::dropped::shape::{Fields, LIST, Node, TABLE, TEXT_MAP, TEXTS, Value};
use crate::harness::dropped::{Fault, quoted};
use crate::model::Location;
use crate::text::is_one_of;

/// Codex removes these from a project's config before it checks their types.
pub const USER_ONLY: &str = "apps_mcp_product_sku chatgpt_base_url experimental_realtime_webrtc_call_base_url \
    experimental_realtime_ws_base_url model_provider model_providers notify openai_base_url otel profile profiles \
    responses_api_metadata";

pub const CONFIG: Fields = &[
    (USER_ONLY, Any),
    (
        "compact_prompt default_permissions developer_instructions experimental_compact_prompt_file \
         experimental_realtime_start_instructions experimental_realtime_ws_backend_prompt \
         experimental_realtime_ws_model experimental_realtime_ws_startup_context experimental_thread_store_endpoint \
         instructions js_repl_node_path log_dir mcp_oauth_callback_url model model_catalog_json \
         model_instructions_file model_reasoning_effort oss_provider plan_mode_reasoning_effort review_model \
         service_tier sqlite_home",
        Text,
    ),
    (
        "allow_login_shell allow_symlinked_codex_home check_for_update_on_startup daybreak disable_paste_burst \
         experimental_use_unified_exec_tool hide_agent_reasoning include_apps_instructions \
         include_collaboration_mode_instructions include_environment_context include_environment_context_time \
         include_permissions_instructions show_raw_agent_reasoning suppress_unstable_features_warning",
        Boolean,
    ),
    (
        "background_terminal_max_timeout mcp_oauth_callback_port mcp_optional_startup_grace_ms model_context_window \
         model_post_turn_compact_threshold_percent project_doc_max_bytes thread_unload_delay_secs \
         tool_output_token_limit",
        Whole(0),
    ),
    (
        "analytics apps audio auto_review browser_use cloud code_mode computer_use desktop experimental_thread_store \
         feedback ghost_snapshot goals hooks marketplaces mcp_enterprise_managed_auth memories notice orchestrator \
         permissions realtime responses rollout_trace tool_suggest tui windows",
        TABLE,
    ),
    ("js_repl_node_module_dirs project_doc_fallback_filenames project_root_markers", TEXTS),
    ("agents", Table(&[("max_threads max_concurrent_threads_per_session max_depth", Whole(0)), ("enabled", Boolean)])),
    ("approval_policy", Either(&[OneOf("on-request on-failure never untrusted"), TABLE])),
    ("approvals_reviewer", OneOf("user auto_review guardian_subagent")),
    ("cli_auth_credentials_store", OneOf("file keyring auto ephemeral")),
    ("features", Map(&[("omit_skill_descriptions", Boolean)], &Either(&[Boolean, TABLE]))),
    ("file_opener", OneOf("vscode vscode-insiders windsurf cursor none")),
    ("forced_chatgpt_workspace_id", Either(&[Text, TEXTS])),
    ("forced_login_method", OneOf("chatgpt api")),
    ("history", Table(&[("persistence", OneOf("save-all none"))])),
    ("mcp_oauth_credentials_store", OneOf("auto file keyring disabled")),
    ("mcp_servers", Map(&[], &Table(SERVER))),
    ("model_auto_compact_token_limit", Whole(i64::MIN)),
    ("model_auto_compact_token_limit_scope", OneOf("total body_after_prefix")),
    ("model_reasoning_summary", OneOf("auto concise detailed none")),
    ("model_verbosity", OneOf("low medium high")),
    ("personality", OneOf("none friendly pragmatic")),
    ("plugins", Map(&[], &Either(&[Table(&[("enabled", Boolean)]), Any]))),
    ("projects", Map(&[], &Table(&[("trust_level", OneOf("trusted untrusted"))]))),
    ("sandbox_mode", OneOf("read-only workspace-write danger-full-access")),
    ("sandbox_workspace_write", Table(SANDBOX)),
    ("shell_environment_policy", Table(ENVIRONMENT)),
    ("skills", Table(SKILLS)),
    ("tools", Table(&[("web_search", Either(&[Boolean, TABLE]))])),
    ("web_search", OneOf("disabled cached indexed live")),
];

pub const SERVER: Fields = &[
    ("bearer_token_env_var command cwd url", Text),
    ("args disabled_tools enabled_tools", TEXTS),
    ("env env_http_headers http_headers", TEXT_MAP),
    ("enabled required", Boolean),
    ("startup_timeout_sec tool_timeout_sec", Number),
    ("startup_timeout_ms", Whole(0)),
    ("env_vars", LIST),
];

pub const SANDBOX: Fields =
    &[("network_access exclude_slash_tmp exclude_tmpdir_env_var", Boolean), ("writable_roots", TEXTS)];

pub const ENVIRONMENT: Fields = &[
    ("inherit", OneOf("core all none")),
    ("exclude include_only", TEXTS),
    ("ignore_default_excludes", Boolean),
    ("set", TEXT_MAP),
];

const SKILLS: Fields = &[
    ("bundled", Table(&[("enabled", Boolean)])),
    ("config", List(&Table(&[("enabled", Required(&Boolean))]))),
    ("include_instructions", Boolean),
    ("max_context_tokens", Whole(1)),
];

pub const WHOLE: Shape = Table(CONFIG);

/// Checks that a server is either local or remote. `layers` has its table in each layer, because Codex merges them.
pub fn transport_fault(name: &str, layers: &[Setting]) -> Option<Fault> {
    let members: Vec<_> = layers.iter().flat_map(|server| server.members()).collect();
    let find = |keys: &str| members.iter().rfind(|(key, _)| is_one_of(keys, key));
    let (kind, foreign) = if find("command").is_some() {
        ("command", "url bearer_token bearer_token_env_var http_headers env_http_headers")
    } else if find("url").is_some() {
        ("url", "args bearer_token cwd env env_vars")
    } else {
        let cause = format!("the MCP server {} has neither `command` nor `url`", quoted(name));
        let fix = "Add one of them, even if the server is disabled.";
        return Some(Fault::new(layers.last()?, cause, fix));
    };
    let (key, setting) = find(foreign)?;
    let cause = format!("the MCP server {} has `{kind}`, so it cannot have `{key}`", quoted(name));
    Some(Fault::new(setting, cause, format!("Remove `{key}`.")))
}

impl Node for Setting<'_> {
    fn value(&self) -> Value<Self> {
        match &self.node.value {
            layer::Value::Text(text) => Value::Text(text.clone()),
            layer::Value::Integer(number) => Value::Integer(*number),
            layer::Value::Boolean(_) => Value::Boolean,
            layer::Value::List(_) => Value::List(self.items()),
            layer::Value::Table(_) => {
                Value::Table(self.members().into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
            }
            layer::Value::Other => Value::Float(f64::NAN),
        }
    }

    fn location(&self) -> Option<Location> {
        self.place()
    }
}
