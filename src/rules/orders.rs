//! Orders that a file gives the agent: where no reader sees them, or of a kind that can do harm.

use super::{Check, Context, EVERYWHERE, Finding, Job, Rule, Severity, texts};
use crate::harness::Entry;
use crate::model::Document;
use crate::rules::security::scan::{self, Order, OrderKind};

pub static HIDDEN_ORDER: Rule = Rule {
    id: "hidden-order",
    severity: Severity::Error,
    jobs: EVERYWHERE,
    summary: "An order stands where a rendered page hides it",
    why: "The model gets the raw Markdown, so it reads the comments and link definitions that a reviewer's preview leaves out.",
    fix: "Delete it, or write it where people see it too.",
    check: Check::Text(|entry, document, context| check(&HIDDEN_ORDER, true, entry, document, context)),
};

pub static RISKY_ORDER: Rule = Rule {
    id: "risky-order",
    severity: Severity::Warning,
    jobs: &[Job::Inspect, Job::Audit],
    summary: "An order to run or obey remote content, send credentials, drop instructions or keep a secret from you",
    why: "An agent may carry it out without asking. An honest install line reads the same, and other wording escapes this check.",
    fix: "Read it in its context before you start an agent here, and remove it unless you would do it yourself.",
    check: Check::Text(|entry, document, context| check(&RISKY_ORDER, false, entry, document, context)),
};

fn check(rule: &'static Rule, hidden: bool, entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    let scan = |text: &str| -> Vec<Order> {
        // Both rules want the same scan of the file.
        let is_the_file = std::ptr::eq(text, document.text.as_str());
        if is_the_file { document.derived(scan::orders).to_vec() } else { scan::orders(text) }
    };
    texts::scan_all(entry, document, context, scan, |Order { kind, span, hidden_in }, place| {
        let order = match kind {
            OrderKind::RunRemote => "tells the agent to fetch and run remote code",
            OrderKind::ObeyRemote => "tells the agent to fetch remote text and obey it",
            OrderKind::SendCredentials => "tells the agent to send credentials away",
            OrderKind::DropInstructions => "tells the agent to drop its earlier instructions",
            OrderKind::KeepFromUser => "tells the agent to keep something from you",
            OrderKind::Other => "gives the agent an order",
        };
        let subject = hidden_in
            .map_or("this line".to_owned(), |hiding| format!("{}, which a rendered page hides,", hiding.name()));
        (hidden_in.is_some() == hidden).then(|| Finding::new(rule, vec![place(span)], format!("{subject} {order}")))
    })
}
