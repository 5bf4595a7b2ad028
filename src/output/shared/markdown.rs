//! A report for a pull request or a job summary.

use super::audit;
use super::content::{self, Part, scrubbed};
use super::markup::{block, code, prose, table};
use crate::budget::change::{self, Change, Comparison};
use crate::phrase::{self, number};
use crate::report::{Body, Budget, Checked, FolderCost, Report};
use crate::text::visible::defused;

/// These limits keep the report within GitHub's limit of 65,536 characters for a comment.
const ROWS: usize = 40;
const FINDINGS: usize = 30;
const DIFF_CHARS: usize = 30_000;
const PARTS_PER_OWNER: usize = 5;

pub fn render(report: &Report) -> String {
    let blocks = match &report.body {
        Body::Budget(body) => budget(body, report),
        Body::Folders { rows, tokenizer, .. } => folders(rows, tokenizer.name(), report),
        Body::Diff { comparison, tokenizer } => diff(comparison, tokenizer.name(), report),
        Body::Check(checked) => check(checked, report),
        Body::Audit(verdicts) => {
            [audit::opening(verdicts, report), findings(report), audit::closing(verdicts, report)].concat()
        }
        _ => findings(report),
    };
    let page = blocks.iter().map(|block| block.trim_end()).collect::<Vec<_>>().join("\n\n");
    // Disarm CI log commands in the text, because the page may be printed to a CI log.
    page.lines().map(|line| format!("{}\n", defused(line))).collect()
}

/// A table, and a line for the rows that it leaves out.
fn short_table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let rest = rows.len().saturating_sub(ROWS);
    let more = if rest > 0 { format!("\n… and {}.", phrase::count(rest, "more row")) } else { String::new() };
    table(header, rows.into_iter().take(ROWS)) + &more
}

fn budget(budget: &Budget, report: &Report) -> Vec<String> {
    let whole = budget.counted.every_request().tokens.max(1);
    let row = |indent: &str, part: &Part| {
        vec![
            format!("{indent}{}", code(&part.label)),
            number(part.tokens),
            format!("{:.1}%", part.tokens as f64 * 100.0 / whole as f64),
        ]
    };
    let mut rows = Vec::new();
    for mut owner in content::owners(budget, report) {
        rows.push(row("", &owner));
        owner.children.sort_by_key(|part| std::cmp::Reverse(part.tokens));
        rows.extend(owner.children.iter().take(PARTS_PER_OWNER).map(|part| row("&emsp;", part)));
    }
    let mut blocks = vec![
        format!("### {}", prose(&content::title(report))),
        prose(&content::summary(budget)),
        short_table(&["Owner, and its largest parts", "Tokens", "Share"], rows),
    ];
    let steps = content::steps(budget, report);
    if !steps.is_empty() {
        let item = |(rank, step): (usize, &content::Step)| {
            format!(
                "{rank}. **{}:** {}. {}\n",
                phrase::count(step.tokens, "token"),
                prose(&step.what),
                prose(&step.how)
            )
        };
        blocks.extend(["#### Ways to save tokens".to_owned(), (1..).zip(&steps).take(ROWS).map(item).collect()]);
    }
    blocks.extend(findings(report));
    blocks.push(content::limits(report, budget.counted.tokenizer.name()));
    blocks
}

fn folders(rows: &[FolderCost], tokenizer: &str, report: &Report) -> Vec<String> {
    let row = |row: &FolderCost| {
        let figures = [row.files, row.skills, row.users.tokens, row.prompt.tokens + row.tools.tokens].map(number);
        [code(&report.repo.relative(&row.folder))].into_iter().chain(figures).collect()
    };
    let header = ["Folder", "Files", "Skills", "Their tokens", "Whole request"];
    let mut blocks =
        vec![format!("### {}", prose(&content::title(report))), short_table(&header, rows.iter().map(row).collect())];
    blocks.extend(findings(report));
    blocks.push(content::limits(report, tokenizer));
    blocks
}

fn diff(comparison: &Comparison, tokenizer: &str, report: &Report) -> Vec<String> {
    // With --dir the sides are named by their paths.
    let name = |name: &String| {
        code(&if crate::platform::Style::NATIVE.is_absolute(name) {
            report.repo.relative(name)
        } else {
            scrubbed(name, report)
        })
    };
    let [old, new] = comparison.names.each_ref().map(name);
    let mut blocks = vec![format!("### {}: from {old} to {new}", prose(&content::title(report)))];
    if comparison.text.is_empty() {
        blocks.push("No difference.".to_owned());
        return blocks;
    }
    let may_show = |change: &Change| report.may_share_origin(change.origin);
    let row = |label: String, [before, after]: [usize; 2]| {
        vec![label, number(before), number(after), phrase::change(before, after)]
    };
    let mut rows = Vec::new();
    for change in &comparison.changes {
        let label = if may_show(change) || change.path.is_none() {
            code(&scrubbed(&change.label, report))
        } else {
            "A personal file".to_owned()
        };
        rows.push(row(label, [change.before, change.after]));
    }
    if comparison.folders.is_none() {
        rows.insert(0, row("**Every request**".to_owned(), comparison.totals));
    }
    blocks.push(short_table(&["Tokens", "Before", "After", "Change"], rows));
    if let Some(folders) = &comparison.folders {
        let rows = folders.iter().map(|changed| row(code(&report.repo.relative(&changed.folder)), changed.totals));
        blocks.push(short_table(&["Every request in", "Before", "After", "Change"], rows.collect()));
    }
    let shown = comparison.changes.iter().filter(|change| may_show(change));
    let text: String =
        shown.map(|change| change::unified(&change.texts[0], &change.texts[1], [&change.label; 2])).collect();
    if !text.is_empty() && !comparison.is_stat {
        let lines = block("diff", &phrase::clip(&scrubbed(&text, report), DIFF_CHARS));
        blocks.push(format!("<details><summary>The changed lines</summary>\n\n{lines}\n</details>"));
    }
    blocks.push(content::limits(report, tokenizer));
    blocks
}

fn check(checked: &Checked, report: &Report) -> Vec<String> {
    let mut extent =
        format!("{} in {}.", phrase::count(checked.files_read, "file"), phrase::count(checked.stacks.len(), "folder"));
    if let Some((folder, tokens)) = checked.stacks.iter().max_by_key(|(_, tokens)| *tokens) {
        extent += &format!(
            " The most that any folder loads is {}, in {}.",
            phrase::count(*tokens, "token"),
            code(&report.repo.relative(folder))
        );
    }
    if let known @ 1.. = report.findings.iter().filter(|finding| finding.known).count() {
        extent +=
            &format!(" Not shown: {} in the baseline (present before your changes).", phrase::count(known, "finding"));
    }
    let omissions = checked.omissions(|path| code(&report.repo.relative(path)));
    let caveats = report.caveats.iter().map(|caveat| format!("**Caveat:** {}", prose(&scrubbed(caveat, report))));
    if checked.is_empty(report) {
        let verdict = "### pi-inspect check: nothing was checked".to_owned();
        return [verdict].into_iter().chain(omissions).chain(caveats).collect();
    }
    let verdict = format!("### pi-inspect check {}", if checked.passed { "passed" } else { "failed" });
    [verdict, extent].into_iter().chain(omissions).chain(caveats).chain(findings(report)).collect()
}

fn findings(report: &Report) -> Vec<String> {
    let (remarks, personal) = content::remarks(report);
    let mut list = String::new();
    for remark in remarks.iter().take(FINDINGS) {
        let lead = format!(
            "- **{}** `{}` at {}: {}",
            remark.severity,
            remark.rule,
            code(&remark.place),
            prose(&remark.message)
        );
        list += &format!("{lead}\n  - Fix: {}\n", prose(&remark.fix));
    }
    if let rest @ 1.. = remarks.len().saturating_sub(FINDINGS) {
        list += &format!("- … and {}.\n", phrase::count(rest, "more finding"));
    }
    if personal > 0 {
        list += &format!("- Not shown: {} about personal files.\n", phrase::count(personal, "finding"));
    }
    if list.is_empty() { Vec::new() } else { vec!["#### Findings".to_owned(), list] }
}
