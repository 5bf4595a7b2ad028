//! A budget's plan.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::budget::plan::{self, Plan};
use crate::model::{self, Key};
use crate::output::json::common::{Size, size};
use crate::output::json::names::{Harm, OwnerKind, Scope};

#[derive(Serialize, JsonSchema)]
pub struct Owner<'a> {
    pub kind: OwnerKind,
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
}

#[derive(Serialize, JsonSchema)]
pub struct Step<'a> {
    pub what: &'a str,
    pub how: &'a str,
    /// What this step saves in addition to the earlier steps.
    #[serde(flatten)]
    pub size: Size,
    /// Its size is known only roughly.
    pub estimate: bool,
    pub harm: Harm,
    pub owner: Owner<'a>,
    /// `how` as data. A setting or flag includes the values from earlier steps. Line numbers refer to the unedited files.
    pub edits: Vec<Edit<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Edit<'a> {
    /// Removes `remove` lines from `line` on, and puts `text` there as a line, unless it is empty.
    Lines { path: &'a str, line: usize, remove: usize, text: &'a str },
    /// Sets the value at these keys and indexes of a JSON file.
    Setting { path: &'a str, keys: Vec<Value>, value: &'a Value },
    /// A flag for the agent's command line.
    Flag { flag: &'a str, value: String },
}

#[derive(Serialize, JsonSchema)]
pub struct Target {
    pub tokens: usize,
    /// The request's tokens once the plan is followed.
    pub remaining: usize,
    pub reached: bool,
}

pub fn target(plan: &Plan) -> Option<Target> {
    Some(Target { tokens: plan.target?, remaining: plan.remaining, reached: !plan.falls_short() })
}

pub fn owner(owner: &model::Owner) -> Owner<'_> {
    Owner {
        kind: owner.kind.into(),
        name: &owner.name,
        path: owner.path.as_deref(),
        scope: owner.scope.map(Into::into),
    }
}

pub fn step(step: &plan::Step) -> Step<'_> {
    Step {
        what: &step.what,
        how: &step.how,
        size: size(step.size),
        estimate: step.is_estimate,
        harm: step.harm.into(),
        owner: owner(&step.owner),
        edits: step.edits.iter().map(edit).collect(),
    }
}

fn edit(edit: &model::Edit) -> Edit<'_> {
    let key = |key: &Key| match key {
        Key::Name(name) => Value::from(name.as_str()),
        Key::Index(index) => Value::from(*index),
    };
    match edit {
        model::Edit::Lines { file, lines, text } => {
            Edit::Lines { path: file, line: lines.start, remove: lines.len(), text }
        }
        model::Edit::Setting { file, keys, value } => {
            Edit::Setting { path: file, keys: keys.iter().map(key).collect(), value }
        }
        model::Edit::Flag { flag, items } => Edit::Flag { flag, value: items.join(",") },
    }
}
