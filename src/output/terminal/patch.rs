//! Summarizes what a patch fixes and what it does not. Also prints the hint that a patch is available.

use owo_colors::Style;

use super::findings;
use super::screen::Screen;
use crate::model::Severity;
use crate::phrase::{count, number};
use crate::report::{Body, Patch, Report};

const LISTED: usize = 20;

/// The summary that goes to standard error while the diff goes to standard output.
pub fn summary(report: &Report, patch: &Patch) -> String {
    let mut screen = Screen::new();
    if patch.files.is_empty() {
        screen.wrapped("", "The patch is empty.", Style::new().bold());
    }
    list(&mut screen, &format!("The patch changes {}:", count(patch.files.len(), "file")), patch.fixed.clone());
    let left_out = patch.left_out.iter().map(|(title, reason)| format!("{title}. Not in the patch: {reason}"));
    list(&mut screen, "Fixes that were left out:", left_out.collect());
    if matches!(report.body, Body::Check(_) | Body::Files | Body::Why(_)) {
        let mut left = Vec::new();
        for finding in findings::beyond_trust(report).filter(|finding| finding.patch.is_none() && !finding.known) {
            let place = finding.locations.first().map(|place| findings::place(&report.repo, place));
            let severity = if finding.severity == Severity::Note { " (a note)" } else { "" };
            left.push(format!("{} at {}{severity}", finding.rule, place.as_deref().unwrap_or(".")));
        }
        list(&mut screen, "Findings to fix by hand (run without --format patch for details):", left);
    }
    let tokens = patch.tokens.iter().map(|it| format!("{}: {} → {}", it.what, number(it.before), number(it.after)));
    list(&mut screen, "Tokens before and after:", tokens.collect());
    screen.gap();
    if patch.has_more {
        screen.wrapped(
            "",
            "Apply this patch and run the command again: a second run may have more fixes.",
            Style::new(),
        );
    }
    offer_more(&mut screen, patch);
    if !patch.files.is_empty() {
        screen.wrapped("", "pi-inspect itself changes no file. This command applies the patch:", Style::new().dimmed());
        screen.verbatim("  ", &patch.command, Style::new());
    }
    screen.finish()
}

fn list(screen: &mut Screen, heading: &str, items: Vec<String>) {
    if !items.is_empty() {
        screen.heading(heading);
    }
    for item in items.iter().take(LISTED) {
        screen.hanging("  - ", 4, item, Style::new());
    }
    if items.len() > LISTED {
        screen.wrapped("    ", &format!("and {} more", items.len() - LISTED), Style::new().dimmed());
    }
}

fn offer_more(screen: &mut Screen, patch: &Patch) {
    if patch.unsafe_fixes > 0 {
        let line = format!(
            "`--format patch --unsafe-fixes` may make {}. These fixes delete or move your text.",
            count(patch.unsafe_fixes, if patch.fixed.is_empty() { "change" } else { "more change" })
        );
        screen.hint(&line);
    }
    if patch.has_personal_fixes {
        screen.hint("For a patch of your own files, add `--format patch --patch-root ~`.");
    }
}

/// Says how many fixes are available as a patch, and prints the command that applies it.
pub fn offer(screen: &mut Screen, report: &Report) {
    let has_any = |patch: &&Patch| !patch.fixed.is_empty() || patch.unsafe_fixes > 0 || patch.has_personal_fixes;
    let Some(patch) = report.patch.as_ref().filter(has_any) else { return };
    screen.gap();
    if !patch.fixed.is_empty() {
        let findings = report.findings.iter().filter(|finding| finding.patch.is_some()).count();
        let line = match findings {
            _ if findings == 0 => format!("A patch can make {}:", count(patch.fixed.len(), "change")),
            1 => "1 finding has a patch:".to_owned(),
            _ => format!("{} have a patch:", count(findings, "finding")),
        };
        screen.wrapped("", &line, Style::new().bold());
        screen.verbatim("  ", &patch.command, Style::new());
    }
    offer_more(screen, patch);
}
