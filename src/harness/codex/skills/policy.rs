//! Reads a skill's `agents/openai.yaml`, which says whether the skill is listed and which MCP servers it needs.

use std::sync::Arc;

use serde::Deserialize;

use super::yaml::{self, Fault};
use crate::harness::Loader;
use crate::model::{Cause, Document, FileKind, Location, MisreadingKind, Purpose, Skip};
use crate::platform::path;
use crate::source::Kind;

const IMPLICIT: &str = "allow_implicit_invocation";

/// Unused fields are declared too, because Codex ignores the whole file if any of them has the wrong type.
#[derive(Deserialize)]
pub struct Sidecar {
    #[serde(rename = "interface")]
    _interface: Option<Interface>,
    pub dependencies: Option<Dependencies>,
    policy: Option<Policy>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "only their types count")]
struct Interface {
    display_name: Option<String>,
    short_description: Option<String>,
    icon_small: Option<String>,
    icon_large: Option<String>,
    brand_color: Option<String>,
    default_prompt: Option<String>,
}

#[derive(Deserialize)]
pub struct Dependencies {
    #[serde(default)]
    pub tools: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Dependency {
    pub value: Option<String>,
    pub command: Option<String>,
    pub url: Option<String>,
}

#[derive(Deserialize)]
struct Policy {
    allow_implicit_invocation: Option<bool>,
    #[serde(default)]
    products: Vec<Product>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Product {
    #[serde(alias = "ATLAS")]
    Atlas,
    #[serde(alias = "CHATGPT")]
    Chatgpt,
    #[serde(alias = "CODEX")]
    Codex,
}

pub fn file_of(skill: &str) -> String {
    path::join(path::parent(skill), "agents/openai.yaml")
}

pub fn parse(document: &Document) -> Arc<Result<Sidecar, Fault>> {
    document.derived(|_| yaml::parse(&document.text))
}

/// The reason that the skill is not listed, if its `agents/openai.yaml` hides it.
pub fn hides(loader: &mut Loader, skill: &str) -> Option<Skip> {
    let file = file_of(skill);
    if loader.probe(&file, FileKind::Settings) != Kind::File {
        return None;
    }
    loader.consult(&file, Purpose::Manifest);
    let document = loader.read(&file).ok()?;
    let line_of = |key: &str| {
        let index = document.text.lines().position(|line| line.trim_start().starts_with(key))?;
        Some(Location::line(&file, &document, index + 1))
    };
    let mut void = |place: Location, cause: String, fix: &str| {
        loader.misreading(MisreadingKind::BrokenSettings, vec![place], cause, fix);
        None
    };
    if let Some(misencoding) = document.misencoding {
        return void(
            Location::file(&file),
            format!("codex ignores this file: it is {misencoding}"),
            "Save it as UTF-8.",
        );
    }
    let parsed = parse(&document);
    let policy = match &*parsed {
        Ok(Sidecar { policy: Some(policy), .. }) => policy,
        Ok(_) => {
            let message = format!("`{IMPLICIT}` works only under `policy`, so the skill is still listed");
            return void(line_of(IMPLICIT)?, message, "Indent it below a line `policy:`.");
        }
        Err(fault @ Fault::TooCostly) => {
            loader.over_limit(Location::file(&file), format!("it {fault}"), "Simplify the file.");
            return None;
        }
        Err(fault) => {
            let place = Location::line(&file, &document, fault.line()).unquoted();
            let fix = "Fix that line. A boolean must be `true` or `false`, without quotes.";
            return void(place, format!("codex ignores this whole file: it {fault}"), fix);
        }
    };
    if !policy.products.is_empty() && !policy.products.contains(&Product::Codex) {
        let skip =
            Skip::new(Cause::Disabled, "its `policy.products` does not include codex", "Add `codex` to that list.");
        return Some(skip.by(line_of("products")));
    }
    (policy.allow_implicit_invocation == Some(false)).then(|| {
        let reason = format!("its `policy.{IMPLICIT}` is false, so it is sent only when you write its $name");
        let skip = Skip::new(Cause::ManualOnly, reason, "Remove that line to list the skill.");
        skip.by(line_of(IMPLICIT))
    })
}
