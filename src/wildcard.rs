//! Wildcard matching on sequences. A star matches any number of items: characters in a name, or names in a path.

type ByteTest = fn(&u8) -> bool;

/// The character classes that a pattern in an ignore file can name.
pub const NAMED_CLASSES: [(&str, ByteTest); 12] = [
    ("[:alnum:]", u8::is_ascii_alphanumeric),
    ("[:alpha:]", u8::is_ascii_alphabetic),
    ("[:blank:]", |byte| b" \t".contains(byte)),
    ("[:cntrl:]", u8::is_ascii_control),
    ("[:digit:]", u8::is_ascii_digit),
    ("[:graph:]", u8::is_ascii_graphic),
    ("[:lower:]", u8::is_ascii_lowercase),
    ("[:print:]", |byte| (b' '..=b'~').contains(byte)),
    ("[:punct:]", u8::is_ascii_punctuation),
    ("[:space:]", |byte| b" \t\n\r".contains(byte)),
    ("[:upper:]", u8::is_ascii_uppercase),
    ("[:xdigit:]", u8::is_ascii_hexdigit),
];

/// Whether `items` match the pattern. Takes at most `pattern` × `items` steps, because it backtracks only to the most
/// recent star.
pub fn matches<P, I: Iterator + Clone>(
    pattern: &[P],
    mut items: I,
    is_star: impl Fn(&P) -> bool,
    accepts: impl Fn(&P, I::Item) -> bool,
) -> bool {
    let mut at = 0;
    let mut after_star = None;
    loop {
        let part = pattern.get(at);
        at += 1;
        if part.is_some_and(&is_star) {
            after_star = Some((at, items.clone()));
            continue;
        }
        let Some(item) = items.next() else { return part.is_none() };
        if !part.is_some_and(|part| accepts(part, item)) {
            let Some((resume_at, rest)) = &mut after_star else { return false };
            rest.next();
            (at, items) = (*resume_at, rest.clone());
        }
    }
}
