//! JavaScript's string rules, where they differ from Rust's.

/// Unlike `char::is_whitespace`, this includes the byte order mark and leaves out U+0085.
pub fn is_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Whether the `.+` of a regular expression would match all of `text`.
pub fn is_one_line(text: &str) -> bool {
    !text.is_empty() && !text.contains(['\n', '\r', '\u{2028}', '\u{2029}'])
}

/// Reads the escape after a backslash, and returns its character code. The inner `None` means an escaped line break.
pub fn escape(letters: &mut std::str::Chars) -> Option<Option<u32>> {
    let (letter, rest) = (letters.next()?, letters.as_str());
    let (digits, rest) = match letter {
        'u' if rest.starts_with('{') => rest[1..].split_once('}')?,
        'u' => rest.split_at_checked(4)?,
        'x' => rest.split_at_checked(2)?,
        '\r' | '\n' => ("", if letter == '\r' { rest.strip_prefix('\n').unwrap_or(rest) } else { rest }),
        'n' => ("a", rest),
        'r' => ("d", rest),
        't' => ("9", rest),
        _ => return Some(Some(letter as u32)),
    };
    *letters = rest.chars();
    if digits.is_empty() { Some(None) } else { u32::from_str_radix(digits, 16).ok().map(Some) }
}

/// Adds a character, or one half of a surrogate pair, to UTF-16 text. Returns `None` if the code is neither.
pub fn push_code(units: &mut Vec<u16>, code: u32) -> Option<()> {
    match char::from_u32(code) {
        Some(letter) => units.extend_from_slice(letter.encode_utf16(&mut [0; 2])),
        None => units.push(u16::try_from(code).ok()?),
    }
    Some(())
}

/// As `decodeURIComponent`: a stray `%` or invalid UTF-8 is a failure.
pub fn percent_decode(text: &str) -> Option<String> {
    let mut bytes = text.bytes();
    let mut decoded = Vec::with_capacity(text.len());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        decoded.push(if byte == b'%' { u8::try_from(digit()? * 16 + digit()?).ok()? } else { byte });
    }
    String::from_utf8(decoded).ok()
}
