use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "lost-import",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent does not load an `@path` import",
    why: "This agent expands imports, but it skips a file that is missing, is nested too deeply, has an unsupported \
          type, or is outside the folder where the agent starts.",
    example: &["@docs/style.mdx   <- this file type is not imported"],
    fix: "Correct the path, or paste the file's text here.",
    check: Check::Misreading(MisreadingKind::LostImport),
};
