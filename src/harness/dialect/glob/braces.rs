//! Brace expansion: `{a,b}`, `{1..9}`, `{a..z..2}`. Escapes are left in place for the next stage.

use super::{MAX_ALTERNATIVES, MAX_EXPANDED_BYTES, MAX_NESTING, MAX_PATTERN_BYTES, OverLimit};

pub(super) fn expand(pattern: &str) -> Result<Vec<String>, OverLimit> {
    OverLimit::check(pattern.len(), MAX_PATTERN_BYTES, "it has", "bytes")?;
    // As in a shell, a leading `{}` never opens a list.
    let text = pattern.strip_prefix("{}").map_or_else(|| pattern.to_owned(), |rest| format!(r"\{{\}}{rest}"));
    let mut alternatives = expand_nested(text, 0)?;
    alternatives.retain(|alternative| !alternative.is_empty() || pattern.is_empty());
    Ok(alternatives)
}

fn expand_nested(mut rest: String, depth: usize) -> Result<Vec<String>, OverLimit> {
    OverLimit::check(depth, MAX_NESTING, "its braces are nested", "deep")?;
    let mut heads = vec![String::new()];
    while let Some((open, close)) = first_pair(&rest) {
        let (before, body, after) = (&rest[..open], &rest[open + 1..close], &rest[close + 1..]);
        let choices = if before.ends_with('$') {
            vec![rest[open..=close].to_owned()]
        } else if let Some(sequence) = Sequence::parse(body) {
            sequence.items()
        } else if unescaped(body).any(|(_, byte)| byte == b',') {
            list_items(body, depth)?
        } else if unescaped(after).skip_while(|&(_, byte)| byte != b',').any(|(_, byte)| byte == b'}') {
            // In `{a},b}` the first closing brace is part of an item.
            rest.insert(close, '\\');
            continue;
        } else {
            break;
        };
        heads = product(&heads, before, &choices)?;
        rest.drain(..=close);
    }
    product(&heads, &rest, &[String::new()])
}

fn list_items(body: &str, depth: usize) -> Result<Vec<String>, OverLimit> {
    let pairs = pairs(body);
    let is_nested = |at: usize| pairs.iter().any(|&(open, close)| open < at && at < close);
    let commas = unescaped(body).filter(|&(at, byte)| byte == b',' && !is_nested(at)).map(|(at, _)| at);
    let mut items = Vec::new();
    let mut start = 0;
    for end in commas.chain([body.len()]) {
        let expanded = expand_nested(body[start..end].to_owned(), depth + 1)?;
        if end - start == body.len() {
            // `{{a,b}}` has no comma of its own, so its outer braces stay.
            return Ok(expanded.iter().map(|item| format!("{{{item}}}")).collect());
        }
        items.extend(expanded);
        check_count(items.len())?;
        start = end + 1;
    }
    Ok(items)
}

fn check_count(alternatives: usize) -> Result<(), OverLimit> {
    OverLimit::check(alternatives, MAX_ALTERNATIVES, "it expands to", "alternatives")
}

fn product(heads: &[String], between: &str, tails: &[String]) -> Result<Vec<String>, OverLimit> {
    check_count(heads.len() * tails.len())?;
    let joined: Vec<_> =
        heads.iter().flat_map(|head| tails.iter().map(move |tail| [head, between, tail].concat())).collect();
    OverLimit::check(joined.iter().map(String::len).sum(), MAX_EXPANDED_BYTES, "it expands to", "bytes")?;
    Ok(joined)
}

/// The bytes that are not escaped by a backslash, with their offsets.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut escaped = false;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let protected = escaped;
        escaped = !protected && byte == b'\\';
        !protected
    })
}

/// The offsets of each `{` that is closed, and of its `}`.
fn pairs(text: &str) -> Vec<(usize, usize)> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for (at, byte) in unescaped(text) {
        match byte {
            b'{' => open.push(at),
            b'}' => pairs.extend(open.pop().map(|start| (start, at))),
            _ => {}
        }
    }
    pairs
}

fn first_pair(text: &str) -> Option<(usize, usize)> {
    pairs(text).into_iter().min()
}

/// `first..last` or `first..last..step`, over integers or ASCII letters.
struct Sequence {
    first: i64,
    last: i64,
    step: usize,
    letters: bool,
    /// The width to which numbers are padded with zeros.
    width: usize,
}

impl Sequence {
    fn parse(body: &str) -> Option<Self> {
        let integer = |text: &str| text.parse::<i64>().ok().filter(|_| !text.starts_with('+'));
        let letter = |text: &str| match text.as_bytes() {
            [byte] if byte.is_ascii_alphabetic() => Some(i64::from(*byte)),
            _ => None,
        };
        let parts: Vec<_> = body.splitn(3, "..").collect();
        let (from, to) = (*parts.first()?, *parts.get(1)?);
        let step = usize::try_from(parts.get(2).map_or(Some(1), |step| integer(step))?.unsigned_abs()).ok()?;
        let letters = letter(from).zip(letter(to));
        let (first, last) = letters.or_else(|| integer(from).zip(integer(to)))?;
        let mut digits = parts.iter().map(|part| part.trim_start_matches('-'));
        let padded = digits.any(|digits| digits.len() > 1 && digits.starts_with('0'));
        let width = if padded { from.len().max(to.len()) } else { 0 };
        Some(Self { first, last, step: step.max(1), letters: letters.is_some(), width })
    }

    /// Returns at most one item more than the limit, so that the caller can report that it was exceeded.
    fn items(&self) -> Vec<String> {
        let ascending = (self.first..=self.last).step_by(self.step);
        let descending = (self.last..=self.first).rev().step_by(self.step).filter(|_| self.last < self.first);
        let spell = |value: i64| match u8::try_from(value) {
            Ok(b'\\') if self.letters => String::new(),
            Ok(byte) if self.letters => char::from(byte).to_string(),
            _ => format!("{value:0width$}", width = self.width),
        };
        ascending.chain(descending).take(MAX_ALTERNATIVES + 1).map(spell).collect()
    }
}
