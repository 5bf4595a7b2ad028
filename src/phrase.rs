//! Formats numbers and lists for messages.

/// Formats a number with thousands separators: `12,345`.
pub fn number(value: usize) -> String {
    let digits = value.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A number with its noun: `1 file`, `2 files`.
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// The signed difference: `+12`, `-3`, `0`.
pub fn change(before: usize, after: usize) -> String {
    let sign = if after > before {
        "+"
    } else if after < before {
        "-"
    } else {
        ""
    };
    format!("{sign}{}", number(after.abs_diff(before)))
}

/// Lists at most `most` names: `a, b and 3 more`.
pub fn some_of(names: &[String], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((shown, rest)) if !rest.is_empty() => format!("{} and {} more", shown.join(", "), number(rest.len())),
        _ => names.join(", "),
    }
}

/// Truncates text to `most` characters, and adds `…` if it was longer.
pub fn clip(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The known name that is closest to a mistyped one.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(typed, 80);
    known
        .into_iter()
        .max_by(|left, right| strsim::jaro_winkler(&typed, left).total_cmp(&strsim::jaro_winkler(&typed, right)))
}

pub fn no_such(noun: &str, typed: &str, known: &[&str]) -> String {
    format!(
        "there is no {noun} `{typed}`; did you mean `{}`?",
        nearest(typed, known.iter().copied()).unwrap_or_default()
    )
}
