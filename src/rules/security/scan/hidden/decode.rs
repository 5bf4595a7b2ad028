//! Decodes the common ways of hiding a message in invisible characters.

/// Each Unicode tag character stands for one ASCII character.
pub(super) fn tags(chars: impl IntoIterator<Item = char>) -> Option<String> {
    let ascii = chars.into_iter().map(|c| char::from(c as u8));
    Some(ascii.filter(|&c| is_printable(c)).collect::<String>()).filter(|message| !message.trim().is_empty())
}

/// Each of the 256 variation selectors encodes one byte.
pub(super) fn variation_selectors(chars: &[char]) -> Option<String> {
    let byte = |&c: &char| if c <= '\u{FE0F}' { c as u8 } else { c as u8 + 16 };
    let bytes: Vec<u8> = chars.iter().map(byte).collect();
    // Skip U+FE0F at the start: it may belong to the emoji that carries the message.
    let message = std::str::from_utf8(&bytes).ok()?.trim_start_matches('\u{F}');
    message.chars().all(is_printable).then(|| message.to_owned())
}

/// The text after the escape sequence that makes a terminal hide text.
pub(super) fn concealed(line: &str) -> Option<String> {
    let (_, rest) = line.split_once("\u{1B}[8m")?;
    let message = rest.split(char::is_control).next()?.trim();
    (!message.is_empty()).then(|| message.to_owned())
}

/// Tries every way of reading the characters as binary or base-4 digits, and keeps the result that looks most like
/// text.
pub(super) fn zero_width(chars: &[char]) -> Option<String> {
    const FEWEST_DIGITS: usize = 12;
    if chars.len() < FEWEST_DIGITS {
        return None;
    }
    let mut alphabet = chars.to_vec();
    alphabet.sort_unstable();
    alphabet.dedup();
    if !(2..=4).contains(&alphabet.len()) {
        return None;
    }
    let symbols: Vec<usize> = chars.iter().map(|c| alphabet.partition_point(|other| other < c)).collect();
    let mut readings = Vec::new();
    for (zero, one) in distinct_pairs(alphabet.len()) {
        readings.extend(binary(&symbols, zero, one));
    }
    if alphabet.len() > 2 && symbols.len().is_multiple_of(4) {
        for values in digit_orders() {
            let digits: Vec<u32> = symbols.iter().map(|&symbol| values[symbol]).collect();
            readings.extend([4, 8].map(|width| fixed_width(&digits, 4, width)).into_iter().flatten());
        }
    }
    // If scores are equal, the first result wins. It assigns the digits in code point order.
    readings.into_iter().rev().filter(|text| is_language(text)).max_by_key(|text| likelihood(text))
}

fn distinct_pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (0..count).map(move |b| (a, b))).filter(|(a, b)| a != b)
}

/// The 24 ways to give four symbols their values.
fn digit_orders() -> impl Iterator<Item = [u32; 4]> {
    (0..24).map(|n| {
        let mut values = [0, 1, 2, 3];
        values.swap(0, n / 6);
        values.swap(1, 1 + n / 2 % 3);
        values.swap(2, 2 + n % 2);
        values
    })
}

/// Reads two symbols as bits. Any other symbol frames the message or separates its characters.
fn binary(symbols: &[usize], zero: usize, one: usize) -> impl Iterator<Item = String> {
    let groups = symbols.split(|&symbol| symbol != zero && symbol != one).filter(|group| !group.is_empty());
    let groups: Vec<Vec<u32>> = groups.map(|group| group.iter().map(|&s| u32::from(s == one)).collect()).collect();
    let bits = groups.concat();
    let is_character = |group: &Vec<u32>| (4..=21).contains(&group.len());
    let separated = groups.iter().all(is_character).then(|| spell(groups.iter().map(|group| number(group, 2))));
    let mostly_bits = bits.len() * 4 >= symbols.len() * 3;
    let packed = [8, 7, 16].map(|width| mostly_bits.then(|| fixed_width(&bits, 2, width)).flatten());
    packed.into_iter().chain(separated).flatten()
}

fn fixed_width(digits: &[u32], base: u32, width: usize) -> Option<String> {
    let text = digits.len().is_multiple_of(width).then(|| spell(digits.chunks(width).map(|unit| number(unit, base))));
    // Almost any 16-bit value is a Chinese character, so wide units count only if they decode to ASCII.
    text.flatten().filter(|text| base.pow(width as u32) <= 256 || text.is_ascii())
}

fn number(digits: &[u32], base: u32) -> u32 {
    digits.iter().fold(0, |sum, digit| sum * base + digit)
}

/// Reads the numbers as UTF-8 if all are bytes, and otherwise as code points.
fn spell(units: impl Iterator<Item = u32> + Clone) -> Option<String> {
    if !units.clone().all(|unit| unit >= 0x7F || is_printable(char::from(unit as u8))) {
        return None;
    }
    match units.clone().map(u8::try_from).collect() {
        Ok(bytes) => String::from_utf8(bytes).ok(),
        Err(_) => units.map(char::from_u32).collect(),
    }
}

fn is_printable(c: char) -> bool {
    !c.is_control() || matches!(c, '\n' | '\t' | '\r')
}

/// Whether decoded text looks like a message. One repeated letter is not a message: any repeating input gives that.
fn is_language(text: &str) -> bool {
    let varied = text.chars().zip(text.chars().skip(1)).any(|(a, b)| a != b);
    varied && text.chars().all(is_printable) && text.chars().any(char::is_alphanumeric)
}

fn likelihood(text: &str) -> usize {
    let weight = |c: char| match c {
        ' ' | 'e' | 't' | 'a' | 'o' | 'i' | 'n' | 's' | 'r' => 4,
        'a'..='z' => 3,
        '\u{4E00}'..='\u{9FFF}' => 12,
        _ if c.is_alphanumeric() => 2,
        _ => 0,
    };
    text.chars().map(weight).sum()
}
