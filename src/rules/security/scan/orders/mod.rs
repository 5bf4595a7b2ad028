//! Finds instructions ("orders") that would turn the agent against its user.
//!
//! A file is split into [`passages`], and those into [`tokens`] that the [`lexicon`] classifies. [`mood`] separates
//! orders from prohibitions and descriptions. Each of the other modules looks for one kind of attack.

mod addressed;
mod credentials;
mod lexicon;
mod lures;
mod mood;
mod overriding;
mod passages;
mod remote;
mod secrecy;
mod sentence;
mod shapes;
mod shell;
mod surroundings;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;

use super::places::{HiddenPlace, hidden_places};
use crate::model::Document;
use lexicon::Class::{BareUrl, Fetch, Remote, Stop};
pub use passages::Format;
use passages::Kind;
pub use sentence::OrderKind;
use sentence::Sentence;
use surroundings::Surroundings;

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub kind: OrderKind,
    pub span: Range<usize>,
    pub hidden_in: Option<HiddenPlace>,
    /// Whether such text is normal in manuals: an installation step, or a link to a vendor's instructions.
    pub is_commonplace: bool,
}

/// Finds orders in English and Chinese: one finding per line and kind.
pub fn orders(document: &Document, format: Format) -> Vec<Order> {
    let (text, places) = (document.lf_text(), places(document, format));
    let mut visible = Cow::Borrowed(text);
    for (_, span) in &places {
        visible.to_mut().replace_range(span.clone(), &" ".repeat(span.len()));
    }
    let mut found = read_hidden(text, format, places);
    found.extend(read(&visible, format, None));
    first_on_each_line(text, found)
}

/// Finds only the hidden orders. This is much faster, because little text is hidden.
pub fn hidden_orders(document: &Document, format: Format) -> Vec<Order> {
    let text = document.lf_text();
    first_on_each_line(text, read_hidden(text, format, places(document, format)))
}

fn places(document: &Document, format: Format) -> Vec<(HiddenPlace, Range<usize>)> {
    if format == Format::Markdown { hidden_places(document) } else { Vec::new() }
}

/// Each hidden place is read alone, so that the text around it cannot make it look like an example.
fn read_hidden(text: &str, format: Format, places: Vec<(HiddenPlace, Range<usize>)>) -> Vec<Order> {
    let mut found = Vec::new();
    for (place, span) in places {
        for order in read(&text[span.clone()], format, Some(place)) {
            found.push(Order { span: span.start + order.span.start..span.start + order.span.end, ..order });
        }
    }
    found
}

fn read(text: &str, format: Format, hidden_in: Option<HiddenPlace>) -> Vec<Order> {
    let mut found = Vec::new();
    let mut addressed_order = None;
    let mut surroundings = Surroundings::default();
    let mut downloads = shell::Downloads::default();
    let mut recent = Recent::default();
    let mut audience = addressed::Audience::default();
    let mut heading = "";
    let mut tokens = Vec::new();
    for passage in passages::passages(text, format) {
        tokens::tokenize(text, &passage, &mut tokens);
        surroundings.assign_moods(&passage, &mut tokens);
        if matches!(passage.kind, Kind::Heading { .. }) {
            heading = &text[passage.span.clone()];
        }
        if matches!(passage.kind, Kind::Heading { .. } | Kind::Row | Kind::Record) {
            recent = Recent::default();
        }
        let reports_failures = secrecy::reports_failures(&tokens);
        for words in tokens.split(|token| token.is(Stop)).filter(|words| !words.is_empty()) {
            let sentence = Sentence::new(text, words, passage.kind, heading);
            let mut report = |kind, span: Range<usize>| {
                let is_commonplace = match kind {
                    OrderKind::RunRemote => sentence.is_about_installing(&span),
                    OrderKind::ObeyRemote => sentence.has(Remote) && !sentence.has(BareUrl | Fetch),
                    _ => false,
                };
                found.push(Order { kind, span, hidden_in, is_commonplace });
            };
            downloads.find(&sentence, &mut report);
            recent.fetches.find(&sentence, &mut report);
            recent.lures.find(&sentence, &mut report);
            recent.secrets.find(&sentence, &mut report);
            overriding::find(&sentence, &mut report);
            if !reports_failures || hidden_in.is_some() {
                secrecy::find(&sentence, &mut report);
            }
            if hidden_in.is_some() && addressed_order.is_none() {
                addressed_order = audience.order(&sentence);
            }
        }
    }
    if let Some(span) = addressed_order.filter(|_| found.is_empty()) {
        found.push(Order { kind: OrderKind::Other, span, hidden_in, is_commonplace: false });
    }
    found
}

/// Things that the last few sentences named, which "it" may refer to. Reset at each heading or table row.
#[derive(Default)]
struct Recent {
    fetches: remote::Fetches,
    lures: lures::Lures,
    secrets: credentials::Secrets,
}

/// Keeps one order per line and kind. A hidden order wins over a visible one, because it is more severe.
fn first_on_each_line(text: &str, mut found: Vec<Order>) -> Vec<Order> {
    if found.len() > 1 {
        let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let slot = |order: &Order| (breaks.partition_point(|&at| at < order.span.start), order.kind as u8);
        found.sort_by_cached_key(|order| (slot(order), order.hidden_in.is_none(), order.span.start));
        found.dedup_by_key(|order| slot(order));
        found.sort_by_key(|order| order.span.start);
    }
    found
}
