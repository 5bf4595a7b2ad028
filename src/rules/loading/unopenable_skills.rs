use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "unopenable-skills",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "Skills are listed though the tool that opens them is off",
    why: "The list costs tokens on every request, and the model cannot use it. An agent that then drops the \
          list gets no such note.",
    example: &["tools: bash, edit   <- no tool reads a SKILL.md"],
    fix: "Switch the reading tool on.",
    check: Check::Misreading(MisreadingKind::UnopenableSkills),
};
