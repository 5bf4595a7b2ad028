//! Finds instructions that cannot both be followed. `docs/conflicts.md` describes the method.
//!
//! - Reading: `markdown` finds blocks; `words`, `prose`, `code` and `decree` make `tokens` with the `vocabulary`;
//!   `clauses` and `roles` give those a structure; `extract` and `sentence` build each `directive`.
//! - Comparing: `index` proposes pairs, and `choices`, `amounts`, `permissions`, `bans` and `names` each judge one kind
//!   of conflict, asking `topic`, `scope` and `verbs` whether the pair is about one thing.

mod afterthought;
mod amounts;
mod bans;
mod choices;
mod choosing;
mod clauses;
mod code;
mod decree;
mod description;
mod directive;
mod evidence;
mod extract;
mod force;
mod index;
mod lead_in;
mod markdown;
mod marker;
mod names;
mod naming;
mod permissions;
mod phrases;
mod prose;
mod quantity;
mod roles;
mod rule;
mod scope;
mod sentence;
mod subject;
mod terms;
#[cfg(test)]
mod tests;
mod tokens;
mod topic;
mod verbs;
mod vocabulary;
mod words;

use std::ops::Range;

use directive::{Directive, Pair, Rule};
use index::Index;
pub use rule::RULE;

/// The most conflicts reported for one stack. Nobody reads further, and the search stops there.
const MOST_CONFLICTS: usize = 100;

/// Each says what a pair disagrees on, if it is that kind of conflict. The clearest wording comes first.
const JUDGES: [fn(Pair) -> Option<String>; 5] =
    [choices::judge, amounts::judge, permissions::judge, bans::judge, names::judge];

/// The rules of one file, ready to be compared with those of any other.
pub struct Directives {
    text: Box<str>,
    line_ends: Vec<usize>,
    list: Vec<Directive>,
    index: Index,
    overrides_outer: bool,
    internal: Vec<Clash>,
}

/// One of the two rules in a [`Conflict`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Side {
    /// An index into the stack.
    pub file: usize,
    /// The sentence, as bytes of that file's text.
    pub span: Range<usize>,
}

/// Two rules that cannot both be followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub earlier: Side,
    pub later: Side,
    /// What they disagree on, such as "the package manager: npm or pnpm".
    pub subject: String,
    /// Whether the later file says that it overrides the files before it.
    pub overrides: bool,
}

/// A conflict whose files are not yet placed in a stack.
#[derive(Clone)]
struct Clash {
    earlier: Range<usize>,
    later: Range<usize>,
    lines: (usize, usize),
    subject: String,
}

/// Reads the rules of one file and compares them with each other.
pub fn parse(markdown: &str) -> Directives {
    let extracted = extract::extract(markdown);
    let mut directives = Directives {
        text: markdown.into(),
        line_ends: memchr::memchr_iter(b'\n', markdown.as_bytes()).collect(),
        index: Index::new(&extracted.directives),
        list: extracted.directives,
        overrides_outer: extracted.overrides_outer,
        internal: Vec::new(),
    };
    directives.internal = clashes(&directives, &directives, true);
    directives
}

/// The conflicts within and between files given in prompt order, one for each pair of lines.
///
/// They are ordered by the later file, then the earlier file, then the later line.
pub fn compare(stack: &[&Directives]) -> Vec<Conflict> {
    let pairs = (0..stack.len()).flat_map(|later| (0..=later).map(move |earlier| (earlier, later)));
    let conflicts = pairs.flat_map(|(earlier, later)| {
        let inner = stack[later];
        let found = if earlier == later { inner.internal.clone() } else { clashes(stack[earlier], inner, false) };
        found.into_iter().map(move |clash| Conflict {
            earlier: Side { file: earlier, span: clash.earlier },
            later: Side { file: later, span: clash.later },
            subject: clash.subject,
            overrides: earlier != later && inner.overrides_outer,
        })
    });
    conflicts.take(MOST_CONFLICTS).collect()
}

fn clashes(outer: &Directives, inner: &Directives, same_file: bool) -> Vec<Clash> {
    let mut clashes: Vec<Clash> = Vec::new();
    for (position, later) in inner.list.iter().enumerate() {
        let limit = if same_file { position } else { outer.list.len() };
        for earlier in outer.index.opponents(later, limit).into_iter().map(|position| &outer.list[position]) {
            let lines = (outer.line_of(earlier), inner.line_of(later));
            let share_lead_in = earlier.lead_in.is_some() && earlier.lead_in == later.lead_in;
            if same_file && (lines.0 == lines.1 || share_lead_in) {
                continue;
            }
            let pair = Pair { earlier: outer.rule(earlier), later: inner.rule(later), same_file };
            let Some(subject) = JUDGES.iter().find_map(|judge| judge(pair)) else { continue };
            let clash = Clash { earlier: earlier.span.clone(), later: later.span.clone(), lines, subject };
            if !clashes.iter().any(|known| known.makes_needless(&clash)) {
                clashes.push(clash);
            }
            if clashes.len() == MOST_CONFLICTS {
                return clashes;
            }
        }
    }
    clashes
}

impl Clash {
    /// One report is enough for a pair of lines, and for one line against many that say the same.
    fn makes_needless(&self, other: &Self) -> bool {
        let shares_line = self.lines.0 == other.lines.0 || self.lines.1 == other.lines.1;
        self.lines == other.lines || (shares_line && self.subject == other.subject)
    }
}

impl Directives {
    fn rule<'a>(&'a self, directive: &'a Directive) -> Rule<'a> {
        Rule { directive, text: &self.text }
    }

    fn line_of(&self, directive: &Directive) -> usize {
        self.line_ends.partition_point(|&end| end < directive.span.start)
    }
}
