use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "lost-import",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "An `@path` is not followed",
    why: "This agent expands imports, but passes over one that is missing, too deep, of an unknown file type, or \
          outside the folder where it starts.",
    example: &["@docs/style.mdx   <- not a file type that is imported"],
    fix: "Correct the path, or paste the file's text here.",
    check: Check::Misreading(MisreadingKind::LostImport),
};
