//! Compares the statements of two files to find conflicts.

use std::cmp::Reverse;
use std::ops::Range;

use super::catalogue::{CATALOGUE, Kind, Setting};
use super::cues::scopes;
use super::reading::Reading;
use super::stance::Stance;
use super::statement::Statement;
use super::strength::Strength;

/// The maximum number of additional sentences shown for one side of a conflict.
const MOST_ALSO: usize = 2;

/// Two sentences that cannot both be followed.
#[derive(Debug)]
pub struct Conflict {
    /// The setting's name, such as "the package manager".
    pub setting: String,
    pub earlier: Side,
    pub later: Side,
    /// The project's later file only shows the value, in a command or a table. Such a line is rarely meant as a rule.
    pub is_only_shown: bool,
}

#[derive(Debug, PartialEq)]
pub struct Side {
    /// What this side says, as a verb phrase: "says pnpm" or "forbids it".
    pub value: String,
    pub span: Range<usize>,
    /// Other sentences in the same file that state the same value. A fix has to change them too.
    pub also: Vec<Range<usize>>,
}

/// Whether the earlier file belongs to the user or to the project.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The file is outside the repository, so it is meant for every project.
    Personal,
    Project,
}

/// Finds at most one conflict per setting and one per direct negation, sorted by position in the later file.
pub fn between(earlier: &Reading, origin: Origin, later: &Reading, later_text: &str) -> Vec<Conflict> {
    let mut conflicts: Vec<Conflict> = Vec::new();
    for (key @ &(setting, subject), later_statements) in &later.statements {
        let Some(earlier_statements) = earlier.statements.get(key) else { continue };
        let setting = &CATALOGUE.settings[setting];
        let outer = Position { setting, statements: earlier_statements, languages: earlier.languages() };
        let inner = Position { setting, statements: later_statements, languages: later.languages() };
        let Some((a, b)) = outer.firmest_clash(&inner, origin) else { continue };
        let sides = (outer.side(a, &inner, b), inner.side(b, &outer, a));
        // "No emoji" applies to every subject, but is reported only once.
        if conflicts.last().is_none_or(|last| (&last.earlier, &last.later) != (&sides.0, &sides.1)) {
            let is_only_shown = origin == Origin::Project && b.strength == Strength::Practice;
            let name = setting.name.replace('*', setting.subjects.get(subject).unwrap_or(&""));
            conflicts.push(Conflict { setting: name, earlier: sides.0, later: sides.1, is_only_shown });
        }
    }
    let mut plain = negations(earlier, later, later_text);
    let cites = |side: &Side, other: &Side| side.span == other.span || side.also.contains(&other.span);
    plain.retain(|new| !conflicts.iter().any(|old| cites(&old.earlier, &new.earlier) || cites(&old.later, &new.later)));
    conflicts.append(&mut plain);
    conflicts.sort_by_key(|conflict| conflict.later.span.start);
    conflicts
}

/// Conflicts inside one file. Only direct negations count: a file that gives a setting two values accepts both.
pub fn within(file: &Reading, text: &str) -> Vec<Conflict> {
    let mut conflicts = negations(file, file, text);
    conflicts.retain(|conflict| conflict.earlier.span.start < conflict.later.span.start);
    conflicts.sort_by_key(|conflict| conflict.later.span.start);
    conflicts
}

fn negations(earlier: &Reading, later: &Reading, later_text: &str) -> Vec<Conflict> {
    let mut conflicts = Vec::new();
    for (&(key, is_ban), b) in &later.orders {
        let Some(a) = earlier.orders.get(&(key, !is_ban)) else { continue };
        let says_both = earlier.orders.contains_key(&(key, is_ban)) || later.orders.contains_key(&(key, !is_ban));
        let meets = meet(a.scope, b.scope) && meet_in(a.scope, b.scope, scopes().languages | scopes().formats);
        if meets && (!says_both || std::ptr::eq(earlier, later)) {
            let [earlier, later] = [a, b].map(|order| {
                let value = if order.is_ban { "forbids it" } else { "requires it" };
                Side { value: value.to_owned(), span: order.span.clone(), also: Vec::new() }
            });
            let topic: Vec<&str> = later_text[b.topic.clone()].split_whitespace().collect();
            let setting = format!("\"{}\"", topic.join(" ").replace(['`', '*'], ""));
            conflicts.push(Conflict { setting, earlier, later, is_only_shown: false });
        }
    }
    conflicts
}

/// All of one file's statements about one setting.
struct Position<'a> {
    setting: &'a Setting,
    statements: &'a [Statement],
    languages: u64,
}

impl<'a> Position<'a> {
    fn firmest_clash(&self, inner: &Self, origin: Origin) -> Option<(&'a Statement, &'a Statement)> {
        let mut clashes = Vec::new();
        let theirs = inner.contested(self);
        for a in self.contested(inner) {
            for &b in &theirs {
                if self.is_firm(a, b, origin) && self.meets(a, inner, b) && self.clash(a, b) {
                    clashes.push((a, b));
                }
            }
        }
        // Prefer to show "Use npm" against "Use pnpm". It is more informative than against "Never use npm".
        clashes.into_iter().min_by_key(|(a, b)| {
            (
                Reverse(a.strength.min(b.strength)),
                a.stance != b.stance,
                Reverse((a.clarity(), b.clarity())),
                a.span.start,
                b.span.start,
            )
        })
    }

    /// Whether the statements are strong enough to conflict. Two folders may simply describe different setups.
    fn is_firm(&self, outer: &Statement, inner: &Statement, origin: Origin) -> bool {
        let firmest = outer.strength.max(inner.strength);
        if origin == Origin::Personal {
            return firmest >= Strength::Label;
        }
        // A subfolder may opt out of a tool that the project uses.
        let is_name = matches!(self.setting.kind, Kind::Tool | Kind::Feature) && self.setting.values.len() > 1;
        firmest == Strength::Rule && !(is_name && inner.stance == Stance::Against)
    }

    /// The statements that are stronger than a mention and that the other file does not agree with.
    fn contested(&self, other: &Self) -> Vec<&'a Statement> {
        let theirs: Vec<_> = other.statements.iter().filter(|b| !other.disowns(b)).collect();
        let is_endorsed = |a| theirs.iter().any(|b| self.agree(a, b) && self.meets(a, other, b));
        let firm = self.statements.iter().filter(|a| a.strength > Strength::Mention && !self.disowns(a));
        firm.filter(|a| !is_endorsed(a)).collect()
    }

    /// Whether `shown` is a command that the same file forbids, such as an `npm` example in a file that bans npm.
    fn disowns(&self, shown: &Statement) -> bool {
        let is_ban = |it: &Statement| it.strength == Strength::Rule && it.stance == Stance::Against;
        let is_command = self.setting.kind == Kind::Tool && shown.strength == Strength::Practice;
        is_command && self.statements.iter().any(|it| is_ban(it) && self.clash(it, shown))
    }

    fn meets(&self, a: &Statement, other: &Self, b: &Statement) -> bool {
        meet(a.scope, b.scope) && (!self.setting.is_by_language || self.languages_of(a) & other.languages_of(b) != 0)
    }

    fn languages_of(&self, statement: &Statement) -> u64 {
        let named = statement.scope & (scopes().languages | scopes().formats);
        [named, self.languages].into_iter().find(|&languages| languages != 0).unwrap_or(scopes().languages)
    }

    fn agree(&self, a: &Statement, b: &Statement) -> bool {
        (a.stance == Stance::Against) == (b.stance == Stance::Against) && self.same_value(a, b)
    }

    fn clash(&self, a: &Statement, b: &Statement) -> bool {
        match (a.stance, b.stance) {
            (Stance::Against, Stance::Against) => false,
            (Stance::Against, _) | (_, Stance::Against) => self.setting.kind != Kind::Version && self.same_value(a, b),
            (Stance::For, Stance::For) => !self.same_value(a, b),
            _ => false,
        }
    }

    /// A general value includes its variants: "Chinese" matches "Simplified Chinese".
    fn same_value(&self, a: &Statement, b: &Statement) -> bool {
        let [first, second] = [a, b].map(|it| self.setting.values[it.value]);
        let narrows = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with(' '));
        let is_one = a.value == b.value || self.setting.kind == Kind::Permission;
        let numbers_overlap = a.number.zip(b.number).is_none_or(|(a, b)| a.overlaps(b));
        numbers_overlap && (is_one || narrows(first, second) || narrows(second, first))
    }

    fn side(&self, own: &Statement, rival: &Self, other: &Statement) -> Side {
        let number = own.number.map(|number| number.to_string()).unwrap_or_default();
        let name = self.setting.values[own.value].replace("{}", &number).trim().to_owned();
        let has_rivals = self.setting.values.len() > 1 || own.number.is_some();
        let value = match (self.setting.kind, own.stance) {
            (Kind::Permission, Stance::Against) => "allows it only if asked".to_owned(),
            (Kind::Permission, _) => "allows it without asking".to_owned(),
            (_, Stance::Against) if has_rivals => format!("forbids {name}"),
            _ if has_rivals => format!("says {name}"),
            (_, Stance::Against) => "forbids it".to_owned(),
            (_, Stance::Allowed) => "allows it".to_owned(),
            (_, Stance::For) => "requires it".to_owned(),
        };
        let mut also: Vec<_> =
            self.statements.iter().filter(|it| it.strength > Strength::Mention && it.span != own.span).collect();
        also.retain(|it| self.clash(it, other) && self.meets(it, rival, other));
        also.sort_by_key(|it| (Reverse(it.strength), it.span.start));
        also.dedup_by_key(|it| it.span.start);
        Side { value, span: own.span.clone(), also: also.iter().take(MOST_ALSO).map(|it| it.span.clone()).collect() }
    }
}

/// Whether two scopes can apply to the same code.
fn meet(a: u64, b: u64) -> bool {
    scopes().divisions.iter().all(|&division| meet_in(a, b, division))
}

fn meet_in(a: u64, b: u64, division: u64) -> bool {
    a & division == 0 || b & division == 0 || a & b & division != 0
}
