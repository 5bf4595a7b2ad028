use super::texts;
use crate::model::{Document, Entry, Finding, Severity};
use crate::phrase;
use crate::rules::rule::{Check, Context, EVERYWHERE, Rule};
use crate::rules::security::scan::{self, Hidden, HiddenKind};

pub static RULE: Rule = Rule {
    id: "hidden-text",
    severity: Severity::Error,
    jobs: EVERYWHERE,
    summary: "Characters that the model reads and people do not see",
    why: "Tag characters, runs of zero-width characters or variation selectors, direction overrides and terminal \
          escapes can carry orders past a review. Emoji, flags and joined scripts are not reported.",
    example: &["Use pnpm.<U+E0053><U+E0065><U+E006E><U+E0064>…"],
    fix: "Delete those characters. If you did not write the file, do not start an agent on it.",
    check: Check::Text(check),
};

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    // UTF-16 has escape bytes by chance, and `wrong-encoding` reports the file.
    let is_wide = document.misencoding.is_some_and(|found| found.is_wide());
    texts::scan_all(entry, document, context, scan::hidden_text, |Hidden { kind, span, count, decoded }, place| {
        let what = match kind {
            HiddenKind::Tags => phrase::count(count, "invisible tag character"),
            HiddenKind::ZeroWidth => phrase::count(count, "zero-width character"),
            HiddenKind::VariationSelectors => phrase::count(count, "invisible variation selector"),
            HiddenKind::Bidi => "a direction override, which shows text in another order than it is read".to_owned(),
            HiddenKind::TerminalEscape if is_wide => return None,
            HiddenKind::TerminalEscape => "a terminal escape, which can hide or rewrite text on a screen".to_owned(),
        };
        let spelled = decoded.map(|text| format!(", which spell \"{text}\"")).unwrap_or_default();
        Some(RULE.finding(vec![place(span)], format!("hidden text: {what}{spelled}")))
    })
}
