//! The parts of a report that may be shared, as plain data for the Markdown and HTML output.

use itertools::Itertools;
use serde::Serialize;

use crate::budget::owners::Share;
use crate::budget::tree::{Node, NodeKind};
use crate::model::{Finding, Origin, Owner, OwnerKind};
use crate::phrase;
use crate::platform::path;
use crate::report::{Budget, FolderCost, Report};
use crate::text::visible::visible;

#[derive(Serialize)]
pub struct Part {
    pub label: String,
    pub tokens: usize,
    /// The part's text. `None` if it may not be shared, or if the part's children hold it.
    pub text: Option<String>,
    pub children: Vec<Part>,
}

#[derive(Serialize)]
pub struct Step {
    pub tokens: usize,
    pub what: String,
    pub how: String,
}

#[derive(Serialize)]
pub struct Remark {
    pub severity: &'static str,
    pub rule: &'static str,
    pub place: String,
    pub message: String,
    pub fix: String,
}

/// The text with invisible characters made visible, and with this machine's folder paths removed.
pub fn scrubbed(text: &str, report: &Report) -> String {
    let (repo, mut text) = (&report.repo, text.to_owned());
    let folders = [(report.harness.folder.as_ref(), "(install)"), (Some(&repo.root), "."), (repo.home.as_ref(), "~")];
    for (folder, name) in folders {
        let Some(folder) = folder.filter(|folder| !path::name(folder).is_empty()) else { continue };
        for spelling in spellings(folder) {
            text = text.replace(&spelling, name);
        }
    }
    text.lines().map(visible).collect::<Vec<_>>().join("\n")
}

/// The ways in which agents write a folder: as it is, escaped for XML or JSON, and flattened into one name.
fn spellings(folder: &str) -> Vec<String> {
    let mut spellings = Vec::new();
    for plain in [folder.to_owned(), path::forward_slashes(folder)] {
        let in_text = plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let in_attribute = in_text.replace('"', "&quot;").replace('\'', "&apos;");
        let in_json = plain.replace('\\', r"\\").replace('"', "\\\"");
        spellings.extend([in_attribute, in_text, in_json, plain]);
    }
    // Do not flatten a short path: `/app` would become `-app`, which is common in ordinary text.
    if folder.matches(std::path::is_separator).count() > 1 {
        spellings.push(folder.replace(|character: char| !character.is_ascii_alphanumeric(), "-"));
    }
    spellings.into_iter().unique().collect()
}

pub fn title(report: &Report) -> String {
    let folder = report.repo.relative(&report.cwd);
    let name = path::name(&report.repo.root);
    let place = if !report.repo.is_project {
        "this folder".to_owned()
    } else if folder == "." {
        name.to_owned()
    } else {
        format!("{name}/{folder}")
    };
    format!("What {} is told in {}", report.harness.name, visible(&place))
}

/// A note on how exact the token counts are. It does not quote the caveats, because they can name personal files.
pub fn limits(report: &Report, tokenizer: &str) -> String {
    let mut text = format!("Tokens are counted with {tokenizer}.");
    if report.outline_notice.is_some() {
        text += " The agent's own text is an estimate.";
    }
    if !report.caveats.is_empty() {
        text += " Extensions, MCP servers or the choice of model may add to this.";
    }
    text
}

pub fn summary(budget: &Budget) -> String {
    let tokens = budget.counted.every_request().tokens;
    let mut text = format!("{} on every request", phrase::count(tokens, "token"));
    if let Some(window) = budget.context_window {
        text += &format!(", {:.1}% of the context window", tokens as f64 * 100.0 / window as f64);
    }
    if let Some(cost) = budget.cost {
        text += &format!("; ${:.2} for 1,000 requests", cost.uncached);
        text += &cost.cached.map(|cached| format!(", or ${cached:.2} from a cache")).unwrap_or_default();
    }
    text + &budget.counted.request.left_out.map(|left_out| format!("; that leaves out {left_out}")).unwrap_or_default()
        + "."
}

fn may_name(owner: &Owner, report: &Report) -> bool {
    owner.kind == OwnerKind::Agent
        || owner.path.as_ref().map_or(report.disclosure.with_personal, |file| report.may_share(file))
}

fn anonymous(owner: &Owner) -> String {
    let what = match owner.kind {
        OwnerKind::SkillFolder => "Personal skills",
        OwnerKind::Package => "A personal package",
        OwnerKind::Plugin => "A personal plugin",
        OwnerKind::Extension => "A personal extension",
        OwnerKind::Server => "A personal MCP server",
        OwnerKind::File => "A personal file",
        OwnerKind::Agent | OwnerKind::Unknown => "Owner unknown",
    };
    what.to_owned()
}

/// The budget as a tree: owners, then their files, then headings.
pub fn owners(budget: &Budget, report: &Report) -> Vec<Part> {
    let owner = |Share { owner, size, nodes }: &Share| {
        if !may_name(owner, report) {
            return Part { label: anonymous(owner), tokens: size.tokens, text: None, children: Vec::new() };
        }
        let mut children: Vec<_> = nodes.iter().map(|node| part(node, budget, report)).collect();
        match owner.kind {
            OwnerKind::File if children.len() == 1 => children.swap_remove(0),
            _ => Part { label: scrubbed(&owner.name, report), tokens: size.tokens, text: None, children },
        }
    };
    budget.owners.iter().map(owner).collect()
}

fn part(node: &Node, budget: &Budget, report: &Report) -> Part {
    let request = &budget.counted.request;
    // Text without a file comes from a flag, or from a session whose text could not be split into files.
    let is_recorded = budget.session.is_some() || node.is_from_session;
    let is_agents = matches!(node.kind, NodeKind::Section | NodeKind::Tool) && !is_recorded;
    let may_be_private = || is_recorded && report.files.iter().any(|entry| entry.origin == Origin::Private);
    let may_show = match &node.path {
        Some(file) => report.may_share(file),
        None => is_agents || (report.disclosure.with_personal && !may_be_private()),
    };
    if !may_show {
        let is_named = node.path.is_none() && node.kind != NodeKind::Heading;
        let label = if is_named { scrubbed(&node.label, report) } else { "A personal file".to_owned() };
        return Part { label, tokens: node.size.tokens, text: None, children: Vec::new() };
    }
    let tool = || {
        request.tools.iter().find(|tool| tool.name == node.label).map(|tool| format!("{:#}", serde_json::json!(tool)))
    };
    let text = node.span.clone().map(|span| request.text[span].to_owned()).or_else(tool);
    let is_outside =
        |file: &&String| node.kind == NodeKind::File && !report.repo.contains(file) && node.label == **file;
    let label = node.path.as_ref().filter(is_outside).map_or(node.label.clone(), |file| report.repo.relative(file));
    Part {
        label: scrubbed(&label, report),
        tokens: node.size.tokens,
        text: text.map(|text| scrubbed(&text, report)),
        children: node.children.iter().map(|child| part(child, budget, report)).collect(),
    }
}

pub fn folder(row: &FolderCost, report: &Report) -> Part {
    let tokens = row.prompt.tokens + row.tools.tokens;
    let (files, skills) = (phrase::count(row.files, "instruction file"), phrase::count(row.skills, "skill"));
    let text = format!("{files} and {skills}: {}.", phrase::count(row.users.tokens, "token"));
    let leaf = |label: &str, tokens, text| Part { label: label.to_owned(), tokens, text, children: Vec::new() };
    let agents =
        leaf(report.harness.name, tokens - row.users.tokens, Some("The agent's own text and tools.".to_owned()));
    let children = vec![leaf("files and skills", row.users.tokens, Some(text.clone())), agents];
    Part { label: scrubbed(&report.repo.relative(&row.folder), report), tokens, text: Some(text), children }
}

pub fn steps(budget: &Budget, report: &Report) -> Vec<Step> {
    // A step can name a second file, as one that removes a repeat does.
    let withheld = || report.files.iter().filter(|entry| !report.may_share(&entry.path));
    let hidden: Vec<_> = withheld().map(|entry| report.repo.show(&entry.path)).collect();
    let hidden_skills: Vec<_> =
        withheld().filter(|entry| entry.skip.is_none()).filter_map(|entry| Some(&entry.skill.as_ref()?.name)).collect();
    let mut steps = Vec::new();
    for step in &budget.plan.steps {
        let text = |words: &str| {
            scrubbed(
                &hidden.iter().fold(words.to_owned(), |words, name| words.replace(name, "a personal file")),
                report,
            )
        };
        // An edit repeats the values that earlier steps put in the same setting, so it can name a personal skill.
        let names_personal_skill = step.skills.iter().any(|name| hidden_skills.contains(&name))
            || (!step.skills.is_empty() && hidden_skills.iter().any(|name| step.how.contains(*name)));
        let (what, how) = if may_name(&step.owner, report) && !names_personal_skill {
            (text(&step.what), text(&step.how))
        } else {
            (
                anonymous(&step.owner),
                "To see this step, run `pi-inspect budget` on the machine that made this report.".to_owned(),
            )
        };
        steps.push(Step { tokens: step.size.tokens, what, how });
    }
    steps
}

/// Returns the new findings that involve only files that may be shared, and the number of new findings that are
/// withheld.
pub fn remarks(report: &Report) -> (Vec<Remark>, usize) {
    let new = report.findings.iter().filter(|finding| !finding.known);
    let (shared, personal): (Vec<_>, Vec<_>) =
        new.partition(|finding| finding.locations.iter().all(|place| report.may_share(&place.path)));
    let remark = |finding: &Finding| Remark {
        severity: finding.severity.name(),
        rule: finding.rule,
        place: finding
            .locations
            .first()
            .map(|place| scrubbed(&place.cited_as(&report.repo.show(&place.path)), report))
            .unwrap_or_default(),
        message: scrubbed(&finding.headline(), report),
        fix: scrubbed(&finding.fix, report),
    };
    (shared.into_iter().map(remark).collect(), personal.len())
}
