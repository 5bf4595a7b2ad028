use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "unopenable-skills",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "Skills are listed, but the tool that reads them is disabled",
    why: "The list costs tokens on every request, and the model cannot use it. This is not reported for agents that \
          leave out the list in that case.",
    example: &["tools: bash, edit   <- no tool reads a SKILL.md"],
    fix: "Enable the tool that reads files.",
    check: Check::Misreading(MisreadingKind::UnopenableSkills),
};
