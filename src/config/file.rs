//! The format of `pi-inspect.toml`. The doc comments become the descriptions in the published schema.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use semver::Version;
use serde::Deserialize;
use toml::Spanned;

use crate::harness::registry;
use crate::model::Severity;

/// A repository's policy for `pi-inspect check`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "pi-inspect.toml", transform = drop_nulls, transform = add_release_keys)]
pub struct File {
    /// The coding agent to inspect.
    #[schemars(schema_with = "agent_name", skip_serializing)]
    pub harness: Option<Spanned<String>>,
    /// The agents that `check` inspects, if the team uses several.
    #[schemars(schema_with = "agent_names", skip_serializing)]
    pub harnesses: Vec<Spanned<String>>,
    /// `check` fails on findings of this severity or higher. The default is error.
    pub fail_on: Option<Severity>,
    /// Globs, from the repository's root, of files and folders that are not checked.
    #[schemars(with = "Vec<String>", skip_serializing)]
    pub exclude: Vec<Spanned<String>>,
    /// Globs of folders to check even if they look like skills, samples, templates, fixtures or vendored code.
    #[schemars(with = "Vec<String>", skip_serializing)]
    pub include: Vec<Spanned<String>>,
    pub limits: Limits,
    /// Different limits for some paths. A later entry wins over an earlier one.
    pub overrides: Vec<Override>,
    /// A severity for all findings of a rule, by its id.
    #[schemars(with = "BTreeMap<String, Level>", skip_serializing)]
    pub severity: BTreeMap<Spanned<String>, Level>,
    /// Findings that the team has accepted.
    pub ignore: Vec<Ignore>,
    /// Committed snapshots that must match the current prompt.
    pub snapshots: Vec<Snapshot>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    /// Maximum tokens in one instruction file [default: 5000]
    #[arg(long, value_name = "N")]
    pub max_file_tokens: Option<usize>,
    /// Maximum characters in one instruction file
    #[arg(long, value_name = "N")]
    pub max_file_chars: Option<usize>,
    /// Maximum lines in one instruction file
    #[arg(long, value_name = "N")]
    pub max_file_lines: Option<usize>,
    /// Maximum tokens of all the instruction files and the skill list in one prompt [default: 15000]
    #[arg(long, value_name = "N")]
    pub max_prompt_tokens: Option<usize>,
}

impl Limits {
    pub const DEFAULT: Self = Self {
        max_file_tokens: Some(5_000),
        max_file_chars: None,
        max_file_lines: None,
        max_prompt_tokens: Some(15_000),
    };

    pub fn or(self, other: Self) -> Self {
        Self {
            max_file_tokens: self.max_file_tokens.or(other.max_file_tokens),
            max_file_chars: self.max_file_chars.or(other.max_file_chars),
            max_file_lines: self.max_file_lines.or(other.max_file_lines),
            max_prompt_tokens: self.max_prompt_tokens.or(other.max_prompt_tokens),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Override {
    /// A glob. It matches files for the file limits, and folders for max-prompt-tokens.
    #[schemars(with = "String")]
    pub path: Spanned<String>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    /// The rule's id.
    #[schemars(with = "String")]
    pub rule: Spanned<String>,
    /// A glob of the files. Without it, the rule is ignored everywhere.
    #[schemars(with = "Option<String>")]
    pub path: Option<Spanned<String>>,
    /// Why the finding is accepted.
    #[schemars(with = "String")]
    pub reason: Spanned<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Snapshot {
    /// The snapshot's file, from the repository's root.
    #[schemars(with = "String")]
    pub file: Spanned<String>,
    /// The snapshot records the prompt for this folder. The default is the repository's root.
    #[schemars(with = "Option<String>")]
    pub folder: Option<Spanned<String>>,
}

/// TOML has no null, so a default of null would mislead an editor.
fn drop_nulls(schema: &mut Schema) {
    if schema.get("default").is_some_and(serde_json::Value::is_null) {
        schema.remove("default");
    }
    schemars::transform::transform_subschemas(&mut drop_nulls, schema);
}

/// The config keys that pin an agent's version, each with the newest version that we know. Each key is an agent's
/// name and comes from the registry, so it is not a field of [`File`].
pub fn release_keys() -> impl Iterator<Item = (&'static str, &'static Version)> {
    registry::AGENTS.iter().filter_map(|agent| Some((agent.profile.name, &agent.release_flag.as_ref()?.newest)))
}

fn add_release_keys(schema: &mut Schema) {
    let Some(properties) = schema.get_mut("properties") else { return };
    for (name, _) in release_keys() {
        let description = format!(
            "The version of {name} to assume, with all three numbers. The default is the newest that pi-inspect knows."
        );
        properties[name] = serde_json::json!({ "description": description, "type": "string" });
    }
}

fn agent_name(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "enum": registry::names().collect::<Vec<_>>() })
}

fn agent_names(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": agent_name(generator) })
}
