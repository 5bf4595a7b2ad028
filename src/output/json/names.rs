//! The JSON names of our enums. They are listed here so that renaming a variant does not change the output.

use schemars::JsonSchema;
use serde::Serialize;

use crate::budget::{plan, tree};
use crate::model;
use crate::report::compare;

macro_rules! names {
    ($case:literal, $module:ident::$name:ident: $($variant:ident),*) => {
        names!($case, $module::$name as $name: $($variant),*);
    };
    ($case:literal, $module:ident::$name:ident as $json:ident: $($variant:ident),*) => {
        #[derive(Default, Serialize, JsonSchema)]
        #[serde(rename_all = $case)]
        pub enum $json { #[default] $($variant),* }

        impl From<$module::$name> for $json {
            fn from(value: $module::$name) -> Self {
                match value { $($module::$name::$variant => Self::$variant),* }
            }
        }
    };
}

names!("snake_case", model::Builder: Real, Outline, Folded, Session, None);
names!("kebab-case", model::Cause: Shadowed, Overridden, Replaced, ReachedTwice, Worktree, Untrusted, SwitchedOff,
    Empty, Ignored, Disabled, Collision, ManualOnly, NoReadingTool, Dropped, NotASkill, WrongCase, Misplaced,
    Unsupported, OtherAgent, BelowFolder, OnDemand, ByExtension, LeavesRepository, Unreadable, OverBudget, NotInPrompt);
names!("snake_case", model::Decider: Flag, Stored, Inherited, Default, NotNeeded, Undecided, NoTrustStep);
names!("snake_case", model::FileKind: System, Append, Context, Skill, Template, Settings, Extension, Reference, Script, Other);
names!("snake_case", tree::NodeKind: Section, File, Heading, Skill, Tool);
names!("snake_case", model::OwnerKind: Agent, File, SkillFolder, Package, Plugin, Extension, Server, Unknown);
names!("snake_case", plan::Harm: Duplicate, Unused, Reference, Listing, Tools, Rules);
names!("snake_case", model::Role: System, Developer, User);
names!("snake_case", model::Scope: Global, Project, Flag);
names!("snake_case", model::SectionKind: Preamble, Tools, Rules, Docs, System, Append, AppendFrame, Context,
    ContextFrame, Skill, SkillsFrame, Model, Cwd, Other);
names!("snake_case", model::Severity: Note, Warning, Error);
names!("kebab-case", compare::Status as Reach: Loaded, Cut, OnDemand, Skipped);
