//! npm's version ranges.
//!
//! Ranges are read here because neither crate agrees with npm: `semver` has Cargo's grammar, and `nodejs-semver`
//! gave another answer for 22% of generated ranges, odd and malformed ones included.

use std::cmp::Ordering;

use semver::{BuildMetadata, Prerelease, Version};

use crate::harness::dialect::javascript;

/// The largest integer that JavaScript holds exactly.
const MAX_NUMBER: u64 = (1 << 53) - 1;

/// Alternatives, each a list of bounds.
pub(super) struct Range(Vec<Vec<Bound>>);

impl Range {
    pub(super) fn parse(text: &str) -> Option<Self> {
        text.split("||").map(parse_alternative).collect::<Option<_>>().map(Self)
    }

    pub(super) fn contains(&self, version: &Version) -> bool {
        // An alternative that allows every release replaces the others, even those that name a prerelease.
        let allows_all = self.0.iter().any(Vec::is_empty);
        is_safe(version)
            && if allows_all { version.pre.is_empty() } else { self.0.iter().any(|bounds| within(version, bounds)) }
    }
}

fn is_safe(version: &Version) -> bool {
    numbers(version).iter().all(|&number| number <= MAX_NUMBER)
}

fn numbers(version: &Version) -> [u64; 3] {
    [version.major, version.minor, version.patch]
}

/// A comparison that a version has to pass.
struct Bound {
    passes: fn(Ordering) -> bool,
    version: Version,
}

/// A prerelease also needs a bound that names a prerelease of the same version.
fn within(version: &Version, bounds: &[Bound]) -> bool {
    let invites = |bound: &Bound| !bound.version.pre.is_empty() && numbers(&bound.version) == numbers(version);
    bounds.iter().all(|bound| (bound.passes)(version.cmp_precedence(&bound.version)))
        && (version.pre.is_empty() || bounds.iter().any(invites))
}

fn parse_alternative(text: &str) -> Option<Vec<Bound>> {
    let text = without_build_metadata(text);
    let words: Vec<_> = text.split(javascript::is_space).filter(|word| !word.is_empty()).collect();
    let mut bounds = Vec::new();
    if let [from, "-", to] = words[..] {
        let (from, to) = (Partial::parse(from)?, Partial::parse(to)?);
        if !from.is_comparable() || (!to.is_comparable() && to.lowest.pre.is_empty()) {
            return None;
        }
        bounds.extend(from.at_least().into_iter().chain(to.at_most()));
    } else {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let operators = ["~>", ">=", "<=", "~", "^", ">", "<", "="];
            let operator = operators.into_iter().find(|operator| word.starts_with(operator)).unwrap_or_default();
            let operand = if word == operator { words.next()? } else { &word[operator.len()..] };
            bounds.extend(Partial::parse(operand)?.bounds(operator)?.into_iter().flatten());
        }
    }
    bounds.iter().all(|bound| is_safe(&bound.version)).then_some(bounds)
}

fn without_build_metadata(text: &str) -> String {
    let is_identifier = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let mut pieces = text.split('+');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut rest = piece.trim_start_matches(is_identifier);
        if rest.len() == piece.len() {
            kept.push('+');
        } else {
            while let Some(next) = rest.strip_prefix('.').filter(|next| next.starts_with(is_identifier)) {
                rest = next.trim_start_matches(is_identifier);
            }
        }
        kept.push_str(rest);
    }
    kept
}

/// A version whose later numbers may be missing or wildcards, as in `1.2` or `1.x`.
struct Partial {
    lowest: Version,
    /// How many leading numbers are given.
    given: usize,
    /// A number follows a wildcard, as in `1.x.3`.
    has_gap: bool,
    /// More than a single `v` precedes it.
    has_odd_prefix: bool,
}

impl Partial {
    fn parse(text: &str) -> Option<Self> {
        let bare = text.trim_start_matches(['v', '=']);
        let (dotted, pre) = bare.split_once('-').map_or((bare, None), |(dotted, pre)| (dotted, Some(pre)));
        let number = |field: &str| match field {
            "x" | "X" | "*" => Some(None),
            _ => field.parse::<u64>().ok().filter(|number| number.to_string() == field).map(Some),
        };
        let fields = dotted.split('.').map(number).collect::<Option<Vec<_>>>()?;
        let pre = match (fields.len(), pre) {
            (1..=3, None) => Prerelease::EMPTY,
            (3, Some(pre)) if !pre.is_empty() => Prerelease::new(pre).ok()?,
            _ => return None,
        };
        let leading: Vec<u64> = fields.iter().map_while(|&field| field).collect();
        Some(Self {
            lowest: version(&leading, if leading.len() == 3 { pre } else { Prerelease::EMPTY }),
            given: leading.len(),
            has_gap: fields[leading.len()..].iter().any(Option::is_some),
            has_odd_prefix: !matches!(&text[..text.len() - bare.len()], "" | "v"),
        })
    }

    /// npm passes a complete version on as written, to a stricter reader.
    fn is_comparable(&self) -> bool {
        self.given < 3 || !self.has_odd_prefix
    }

    fn bounds(&self, operator: &str) -> Option<[Option<Bound>; 2]> {
        let first_nonzero = numbers(&self.lowest).iter().position(|&number| number != 0).unwrap_or(2);
        let compare = |passes| Some(Bound { passes, version: self.lowest.clone() });
        Some(match (operator, self.given) {
            ("~" | "~>", given) => [self.at_least(), self.below_next(given.min(2))],
            ("^", given) => [self.at_least(), self.below_next(given.min(first_nonzero + 1))],
            _ if self.has_gap || !self.is_comparable() => return None,
            (">=", _) => [self.at_least(), None],
            ("<=", _) => [None, self.at_most()],
            (">", 3) => [compare(Ordering::is_gt), None],
            ("<", 3) => [None, compare(Ordering::is_lt)],
            (">", 1 | 2) => [self.next(self.given).map(|version| Bound { passes: Ordering::is_ge, version }), None],
            ("<" | ">", _) => [None, Some(below_prereleases_of(&self.lowest))],
            (_, 3) => [compare(Ordering::is_eq), None],
            _ => [self.at_least(), self.at_most()],
        })
    }

    fn at_least(&self) -> Option<Bound> {
        (self.lowest != Version::new(0, 0, 0)).then(|| Bound { passes: Ordering::is_ge, version: self.lowest.clone() })
    }

    fn at_most(&self) -> Option<Bound> {
        match self.given {
            3 => Some(Bound { passes: Ordering::is_le, version: self.lowest.clone() }),
            given => self.below_next(given),
        }
    }

    /// The first release that differs in the leading `fixed` numbers.
    fn next(&self, fixed: usize) -> Option<Version> {
        let mut numbers = numbers(&self.lowest);
        let last = numbers[..fixed].last_mut()?;
        *last = last.saturating_add(1);
        Some(version(&numbers[..fixed], Prerelease::EMPTY))
    }

    fn below_next(&self, fixed: usize) -> Option<Bound> {
        self.next(fixed).as_ref().map(below_prereleases_of)
    }
}

fn version(leading: &[u64], pre: Prerelease) -> Version {
    let [major, minor, patch] = [0, 1, 2].map(|index| leading.get(index).copied().unwrap_or(0));
    Version { major, minor, patch, pre, build: BuildMetadata::EMPTY }
}

fn below_prereleases_of(release: &Version) -> Bound {
    let earliest = Prerelease::new("0").unwrap_or_default();
    Bound { passes: Ordering::is_lt, version: version(&numbers(release), earliest) }
}
