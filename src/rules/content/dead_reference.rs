use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::limits;
use crate::model::{Document, Facts, Finding, Location, Severity};
use crate::repo::Repo;
use crate::rules::rule::{Check, Job, Rule};
use crate::text::markdown::Markdown;
use crate::text::reference::{self, Claim, Form, Target};

pub static RULE: Rule = Rule {
    id: "dead-reference",
    severity: Severity::Warning,
    jobs: &[Job::Check],
    summary: "An instruction file or skill refers to a path or task that does not exist",
    why: "The model looks for it, does not find it, and guesses. With a revision to compare against, every path, \
          link, package script, make target or just recipe that the change removes is reported. References that were \
          already broken are reported only in clear cases: links, make targets, just recipes, and source files whose \
          folder has other files of the same type. Any other missing path is a note if exactly one file has the same \
          name.",
    example: &["Fares are calculated in `src/price.ts`.   <- it is now src/fares/price.ts"],
    fix: "Correct the line, or remove it.",
    check: Check::Command,
};

const SOURCE_ENDINGS: [&str; 40] = [
    "astro", "bash", "c", "cc", "cjs", "clj", "cpp", "cs", "css", "dart", "erl", "ex", "exs", "go", "h", "hpp", "hs",
    "java", "js", "jsx", "kt", "lua", "m", "mjs", "mts", "php", "pl", "ps1", "py", "rb", "rs", "scala", "scss", "sh",
    "svelte", "swift", "ts", "tsx", "vue", "zig",
];

/// A referenced path or task that was not found, with every place in one file that refers to it.
pub struct Missing<'a> {
    pub target: &'a Target,
    pub spans: Vec<Range<usize>>,
    pub lookup: Lookup,
}

/// What the search for a missing reference found. Paths are absolute.
#[derive(Default)]
pub struct Lookup {
    /// The target existed before this change.
    pub was_there: bool,
    /// The target's folder exists, and has other files of the same type.
    pub is_among_its_kind: bool,
    pub new_place: Option<String>,
    /// The file that should define the task.
    pub task_file: Option<String>,
    pub similar_task: Option<String>,
}

/// `earlier` is the file's text before the change.
pub fn check(
    file: &str,
    document: &Document,
    earlier: Option<&Document>,
    mut missing: Vec<Missing>,
    repo: &Repo,
) -> Vec<Finding> {
    let (text, markdown) = (document.lf_text(), document.derived(Markdown::parse));
    let old_lines: FxHashSet<_> = earlier.iter().flat_map(|earlier| earlier.lf_text().lines()).collect();
    missing.sort_by_key(|missing| (!missing.lookup.was_there, missing.spans[0].start));
    let mut findings = Vec::new();
    for Missing { target, spans, lookup } in &missing {
        let Some(severity) = severity(target, lookup) else { continue };
        let spans = spans.iter().take(limits::FINDINGS_PER_FILE);
        let claims: Vec<_> = spans.map(|span| (span, reference::claim(text, &markdown, span))).collect();
        // If one line says to create the target, other lines may refer to it although it does not exist yet.
        let is_explained = claims.iter().any(|(_, claim)| *claim == Claim::None);
        let is_meant = |(span, claim): &&(&Range<usize>, Claim)| match claim {
            Claim::Exists => lookup.was_there || !is_explained,
            // Report only unchanged lines. A new line may be describing the removal.
            Claim::Unclear => {
                let line = &text[document.line_span(document.line_at(span.start))];
                lookup.was_there && (earlier.is_none() || old_lines.contains(line))
            }
            Claim::None => false,
        };
        for &(span, _) in claims.iter().filter(is_meant) {
            findings
                .push(finding(target, lookup, Location::span(file, document, span.clone()), repo).at_level(severity));
        }
        if findings.len() >= limits::FINDINGS_PER_FILE {
            break;
        }
    }
    findings.truncate(limits::FINDINGS_PER_FILE);
    findings
}

fn severity(target: &Target, lookup: &Lookup) -> Option<Severity> {
    match target {
        _ if lookup.was_there => Some(Severity::Warning),
        Target::Task(command) => (!reference::is_placeholder(&command.name)).then_some(Severity::Warning),
        Target::Path(written, form) => path_severity(written, *form, lookup),
    }
}

/// The severity for a path that was already missing before this change. `None` if it is not reported.
pub fn path_severity(written: &str, form: Form, lookup: &Lookup) -> Option<Severity> {
    let ending = reference::ending(written);
    match form {
        _ if reference::is_placeholder(written) => None,
        // A link that starts with `/` or has no file extension may be the URL of a web page.
        Form::Link if written.starts_with('/') => lookup.is_among_its_kind.then_some(Severity::Warning),
        Form::Link => (ending.is_some() || written.ends_with('/')).then_some(Severity::Warning),
        Form::Code if !written.trim_start_matches("./").contains('/') => None,
        Form::Code if lookup.is_among_its_kind && SOURCE_ENDINGS.contains(&ending?) => Some(Severity::Warning),
        Form::Code => (ending.is_some() && lookup.new_place.is_some()).then_some(Severity::Note),
        Form::Word => None,
    }
}

fn finding(target: &Target, lookup: &Lookup, place: Location, repo: &Repo) -> Finding {
    let (name, what) = match target {
        Target::Path(written, _) => (written, written.clone()),
        Target::Task(command) => (&command.name, format!("the {} `{}`", command.runner.noun(), command.name)),
    };
    let citing = repo.show(&place.path);
    let message = match (lookup.was_there, lookup.task_file.as_ref().map(|file| repo.show(file))) {
        (true, Some(file)) => format!("{citing} cites {what}, which this change removes from {file}"),
        (true, None) => format!("{citing} cites {what}, which this change removes"),
        (false, Some(file)) => format!("{citing} cites {what}, which {file} does not have"),
        (false, None) => format!("{citing} cites {what}, which does not exist"),
    };
    let finding = RULE.finding(vec![place], message).with_facts(Facts::Named(name.clone()));
    match (&lookup.new_place, &lookup.similar_task) {
        (Some(place), _) => finding.with_fix(format!("It may now be {}. {}", repo.show(place), RULE.fix)),
        (_, Some(task)) => finding.with_fix(format!("It may now be `{task}`. {}", RULE.fix)),
        _ => finding,
    }
}
