//! A row for each file and a column for each agent, then the differences and how to fix them.

use itertools::Itertools;
use owo_colors::Style;

use super::screen::{Row, Screen};
use crate::model::FileKind;
use crate::phrase::{self, number};
use crate::platform::path;
use crate::report::Report;
use crate::report::compare::{self, Cell, Comparison, Status};

/// Files of one folder that the agents treat the same way share a row if there are more than this many.
const ALIKE: usize = 3;

pub fn show(screen: &mut Screen, report: &Report, comparison: &Comparison) {
    screen.field("Folder", &report.repo.show_whole(&report.cwd));
    let (skills, rules): (Vec<_>, Vec<_>) = comparison.rows.iter().partition(|row| row.kind == FileKind::Skill);
    let mut rows = Vec::new();
    for (title, noun, members) in [("Instructions", "file", rules), ("Skills", "skill", skills)] {
        if !members.is_empty() {
            rows.push(Row::new(0, title, vec![String::new(); comparison.agents.len()]).styled(Style::new().bold()));
            rows.extend(table_rows(report, &members, noun));
        }
    }
    let totals = comparison.agents.iter().map(|agent| number(agent.tokens)).collect();
    rows.push(Row::new(0, "Your text, on every request", totals).styled(Style::new().bold()));
    let header: Vec<_> = ["tokens"].into_iter().chain(comparison.agents.iter().map(|agent| agent.name)).collect();
    screen.gap();
    screen.table(&header, &rows);
    let legend = "`-` means not sent. `same` means that another file sends the same text. Run `pi-inspect files --harness NAME` to see why.";
    screen.hint(legend);
    if comparison.is_withheld {
        screen.hint("Some files load only in a trusted folder. Add --trusted to compare them too.");
    }

    if comparison.gaps.is_empty() {
        screen.gap();
        return screen.paragraph(without_gaps(comparison.is_complete));
    }
    screen.heading("Not sent to every agent");
    for gap in &comparison.gaps {
        show_gap(screen, gap);
    }
    screen.heading("To give every agent the same instructions");
    for (rank, step) in (1..).zip(&comparison.advice) {
        screen.hanging(&format!("{rank:>3}. "), 5, &step.what, Style::new());
    }
}

/// A row for each folder, then the gaps. A gap that subfolders inherit is shown only where it first appears.
pub fn all(screen: &mut Screen, report: &Report, folders: &[(String, Comparison)]) {
    screen.field("Folder", &report.repo.show_whole(&report.cwd));
    let agents =
        folders.iter().flat_map(|(_, comparison)| &comparison.agents).map(|agent| agent.name).unique().collect_vec();
    let mut rows = Vec::new();
    for (folder, comparison) in folders {
        let column = |name: &&str| comparison.agents.iter().find(|agent| agent.name == *name);
        let tokens = agents.iter().map(|name| column(name).map_or("-".to_owned(), |agent| number(agent.tokens)));
        rows.push(Row::new(0, &report.repo.relative(folder), tokens.chain([number(comparison.gaps.len())]).collect()));
    }
    screen.gap();
    screen.table(&[&["folder"], &agents[..], &["gaps"]].concat(), &rows);
    screen
        .hint("The tokens of your text when the agent starts in that folder. A gap is text that only some agents get.");
    if folders.iter().any(|(_, comparison)| comparison.is_withheld) {
        screen.hint("Some files load only in a trusted folder. Add --trusted to compare them too.");
    }

    let mut seen = rustc_hash::FxHashSet::default();
    for (folder, comparison) in folders {
        let new = comparison.gaps.iter().filter(|gap| seen.insert((&gap.paths, &gap.lacking))).collect_vec();
        if !new.is_empty() {
            let name = if *folder == report.repo.root { "the root".to_owned() } else { report.repo.relative(folder) };
            screen.heading(&format!("Not sent to every agent in {name}"));
            new.into_iter().for_each(|gap| show_gap(screen, gap));
        }
    }
    screen.gap();
    if seen.is_empty() {
        screen.paragraph(without_gaps(folders.iter().all(|(_, comparison)| comparison.is_complete)));
    } else {
        screen.paragraph(
            "Each gap is listed once, for the first folder that has it. Run `pi-inspect compare FOLDER` for the fix.",
        );
    }
}

fn show_gap(screen: &mut Screen, gap: &compare::Gap) {
    screen.hanging("   - ", 5, &format!("{}: not sent to {}", gap.what, gap.lacking.join(" or ")), Style::new());
}

fn without_gaps(is_complete: bool) -> &'static str {
    if is_complete {
        "At the start, all of them get the same rules and skills from this repository."
    } else {
        "The comparison is incomplete, so the agents may not get the same rules and skills."
    }
}

fn table_rows(report: &Report, members: &[&compare::Row], noun: &str) -> Vec<Row> {
    let subject = |row: &compare::Row| {
        let file = &row.paths[0];
        if path::name(file) == "SKILL.md" { path::parent(file) } else { file }.to_owned()
    };
    let likeness = |row: &compare::Row| {
        let fates: Vec<_> = row.cells.iter().map(|cell| (cell.status, cell.is_covered)).collect();
        (path::parent(&subject(row)).to_owned(), fates)
    };
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    members.iter().for_each(|row| groups.entry(likeness(row)).or_default().push(*row));

    let mut rows = Vec::new();
    for row in members {
        let (key, group) = groups.get_key_value(&likeness(row)).expect("every row has a group");
        let (label, summed) = match group.len() {
            ..=ALIKE => {
                let names = row.paths.iter().skip(1).filter(|_| row.skill.is_none()).map(|file| report.repo.show(file));
                ([report.repo.show(&subject(row))].into_iter().chain(names).join(" = "), std::slice::from_ref(row))
            }
            count if std::ptr::eq(group[0], *row) => {
                (format!("{} in {}", phrase::count(count, noun), report.repo.show(&key.0)), &group[..])
            }
            _ => continue,
        };
        let figures = row
            .cells
            .iter()
            .enumerate()
            .map(|(column, cell)| figure(cell, summed.iter().map(|row| row.cells[column].tokens).sum()));
        rows.push(Row::new(2, &label, figures.collect()));
    }
    rows
}

fn figure(cell: &Cell, tokens: usize) -> String {
    match cell.status {
        Status::Loaded => number(tokens),
        Status::Cut => format!("cut {}", number(tokens)),
        _ if cell.is_covered => "same".to_owned(),
        Status::OnDemand => "on demand".to_owned(),
        Status::Skipped => "-".to_owned(),
    }
}
