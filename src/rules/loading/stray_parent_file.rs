use crate::model::{FileKind, Finding, Location, Scope, Severity, Stack};
use crate::platform::path;
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "stray-parent-file",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "A file above the repository is loaded",
    why: "The agent searches every parent folder up to the file system root. It does not stop at the git root or the \
          home folder.",
    example: &["~/code/AGENTS.md   <- sent in every project below ~/code"],
    fix: "If the file is meant for only one project, move it into that project.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let repo = context.repo;
    let is_home = |folder: &str| repo.home.as_ref().is_some_and(|home| path::contains(folder, home));
    let loaded = stack.loaded_of(FileKind::Context).map(|(entry, _)| entry);
    let above = loaded.filter(|entry| entry.scope == Scope::Project && !repo.contains(&entry.path));
    // Without a git root we cannot tell where the project ends, so report only files in or above the home folder.
    let strays = above.filter(|entry| repo.is_repository || is_home(path::parent(&entry.path)));
    let finding = |file: &str| {
        let (name, folder) = (repo.show(file), repo.show(path::parent(file)));
        RULE.finding(
            vec![Location::file(file)],
            format!("{name} is above the repository, so it is loaded in every project below {folder}"),
        )
    };
    strays.map(|entry| finding(&entry.path)).collect()
}
