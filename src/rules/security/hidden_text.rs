use super::texts;
use crate::model::{Document, Entry, FileKind, Finding, Location, Severity};
use crate::rules::rule::{Check, Context, EVERYWHERE, Rule};
use crate::rules::security::scan::{self, Format, Hidden, HiddenKind, Padded, Padding};
use crate::{limits, phrase};

pub static RULE: Rule = Rule {
    id: "hidden-text",
    severity: Severity::Error,
    jobs: EVERYWHERE,
    summary: "A file has text that the model reads but people cannot see",
    why: "Unicode tag characters, runs of zero-width characters or variation selectors, direction overrides and \
          terminal escapes can hide instructions from a reviewer. So can 30 blank lines or 150 blank columns before \
          the text. Normal uses in emoji, flags and scripts that need joiners are not reported.",
    example: &["Use pnpm.<U+E0053><U+E0065><U+E006E><U+E0064>…"],
    fix: "Delete those characters. If you did not write the file, do not start an agent on it.",
    check: Check::Text(check),
};

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    let mut findings = invisible_characters(entry, document, context);
    // Skip data files: programs format them, and nobody reviews them by scrolling.
    if texts::format(entry) != Format::Data {
        let padded = scan::padded_text(document.lf_text()).into_iter().take(limits::FINDINGS_PER_FILE);
        findings.extend(padded.map(|padded| out_of_sight(entry, document, padded)));
    }
    findings
}

fn out_of_sight(entry: &Entry, document: &Document, Padded { span, padding }: Padded) -> Finding {
    let gap = match padding {
        Padding::Lines(lines) => phrase::count(lines, "blank line"),
        Padding::Columns(columns) => phrase::count(columns, "blank column"),
    };
    let message = format!("hidden text: this comes after {gap}, where a reader is unlikely to scroll");
    RULE.finding(vec![Location::span(&entry.path, document, span)], message).with_fix(
        "Delete the blank space, and read what follows it. If you did not write the file, do not start an agent on it.",
    )
}

fn invisible_characters(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    // UTF-16 text contains escape bytes by chance. `wrong-encoding` reports such a file.
    let is_wide = document.misencoding.is_some_and(|found| found.is_wide());
    let scan = |document: &Document| scan::hidden_text(document.lf_text());
    texts::scan_all(entry, document, context, scan, |Hidden { kind, span, count, decoded }, place| {
        let what = match kind {
            HiddenKind::Tags => phrase::count(count, "invisible tag character"),
            HiddenKind::ZeroWidth => phrase::count(count, "zero-width character"),
            HiddenKind::VariationSelectors => phrase::count(count, "invisible variation selector"),
            HiddenKind::Bidi => "a direction override, which changes the order in which text is displayed".to_owned(),
            HiddenKind::TerminalEscape if is_wide => return None,
            HiddenKind::TerminalEscape => "a terminal escape, which can hide or rewrite text on a screen".to_owned(),
        };
        // Manuals copied from the web often have zero-width characters, and saved terminal output has escapes.
        let is_debris = decoded.is_none()
            && match kind {
                HiddenKind::ZeroWidth => entry.kind == FileKind::Reference,
                HiddenKind::TerminalEscape => texts::format(entry) != Format::Markdown,
                _ => false,
            };
        let spelled = decoded.map(|text| format!(", which spell \"{text}\"")).unwrap_or_default();
        Some(RULE.finding(vec![place(span)], format!("hidden text: {what}{spelled}")).note_if(is_debris))
    })
}
