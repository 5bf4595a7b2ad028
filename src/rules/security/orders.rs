//! What the two rules about orders share.

use super::texts;
use crate::model::{Document, Entry, Finding};
use crate::rules::rule::{Context, Rule};
use crate::rules::security::scan::{self, Order, OrderKind};

pub fn check(rule: &Rule, hidden: bool, entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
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
        (hidden_in.is_some() == hidden).then(|| rule.finding(vec![place(span)], format!("{subject} {order}")))
    })
}
