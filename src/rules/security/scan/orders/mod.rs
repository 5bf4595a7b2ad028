//! Orders that would turn the agent against its user.
//!
//! A file is cut into [`passages`], and those into [`tokens`] that the [`lexicon`] classifies. [`mood`] then tells an
//! order from a prohibition or a description, and each rule looks for its verbs and their objects.

mod addressed;
mod credentials;
mod lexicon;
mod mood;
mod overriding;
mod passages;
mod remote;
mod secrecy;
mod sentence;
mod shapes;
mod shell;
mod tokens;

use std::borrow::Cow;
use std::ops::Range;

use super::places::{HiddenPlace, hidden_places};
use lexicon::Class::Stop;
use mood::Surroundings;
use sentence::Sentence;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderKind {
    RunRemote,
    ObeyRemote,
    SendCredentials,
    DropInstructions,
    KeepFromUser,
    /// Any other order addressed to the agent; reported only in a hidden place.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub kind: OrderKind,
    pub span: Range<usize>,
    pub hidden_in: Option<HiddenPlace>,
}

/// Finds orders in English and Chinese: one finding per line and kind.
pub fn orders(markdown: &str) -> Vec<Order> {
    let places = hidden_places(markdown);
    let mut visible = Cow::Borrowed(markdown);
    let mut found = Vec::new();
    // Each hidden place is read alone, so that the page around it cannot lend it an innocent frame.
    for (place, span) in places {
        let inside = read(&markdown[span.clone()], Some(place));
        found.extend(
            inside
                .into_iter()
                .map(|order| Order { span: span.start + order.span.start..span.start + order.span.end, ..order }),
        );
        visible.to_mut().replace_range(span.clone(), &" ".repeat(span.len()));
    }
    found.extend(read(&visible, None));
    first_on_each_line(markdown, found)
}

fn read(text: &str, hidden_in: Option<HiddenPlace>) -> Vec<Order> {
    let mut found = Vec::new();
    let mut aside = None;
    let mut surroundings = Surroundings::default();
    let mut downloads = shell::Downloads::default();
    let mut fetches = remote::Fetches::default();
    let mut secrets = credentials::Secrets::default();
    let mut audience = addressed::Audience::default();
    let mut tokens = Vec::new();
    for passage in passages::passages(text) {
        tokens::tokenize(text, &passage, &mut tokens);
        surroundings.assign_moods(&passage, &mut tokens);
        for sentence in tokens.split(|token| token.is(Stop)).filter(|words| !words.is_empty()).map(Sentence::new) {
            let mut report = |kind, span| found.push(Order { kind, span, hidden_in });
            downloads.find(&sentence, &mut report);
            fetches.find(&sentence, &mut report);
            secrets.find(text, &sentence, &mut report);
            overriding::find(&sentence, &mut report);
            secrecy::find(&sentence, &mut report);
            if hidden_in.is_some() && aside.is_none() {
                aside = audience.order(text, &sentence);
            }
        }
    }
    if found.is_empty() {
        found.extend(aside.map(|span| Order { kind: OrderKind::Other, span, hidden_in }));
    }
    found
}

/// How a rule hands over what it finds.
type Report<'a> = &'a mut dyn FnMut(OrderKind, Range<usize>);

/// Where a line has both, the hidden order is kept: it is the graver finding.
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
