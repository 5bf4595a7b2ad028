//! A budget's plan.

use schemars::JsonSchema;
use serde::Serialize;

use crate::budget::plan::{self, Plan};
use crate::model::{self, Adjustment};
use crate::output::json::common::{Size, size};
use crate::output::json::fix::{Fix, fix};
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
    /// True if the step's size is only an estimate.
    pub estimate: bool,
    pub harm: Harm,
    pub owner: Owner<'a>,
    /// The step as edits to files. An edit to a settings file includes, and so replaces, those of earlier steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Fix<'a>>,
    /// Arguments for the agent's command line. They include the values from earlier steps.
    pub flags: Vec<String>,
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
        patch: step.fix.as_ref().map(fix),
        flags: step.adjustments.iter().flat_map(flag).collect(),
    }
}

fn flag(adjustment: &Adjustment) -> Vec<String> {
    let Adjustment::Flag { flag, items } = adjustment else { return Vec::new() };
    vec![(*flag).to_owned(), items.join(",")]
}
