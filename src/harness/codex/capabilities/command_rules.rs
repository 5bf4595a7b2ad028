//! Reads `.codex/rules/*.rules`, Starlark files that approve commands in advance. We parse simple calls and run
//! nothing.

use crate::harness::Loader;
use crate::model::{CapabilityKind, Location};

/// The words, strings and punctuation of one statement, each with its offset. A string keeps its quotes.
type Statement<'a> = Vec<(usize, &'a str)>;

pub fn judge(loader: &mut Loader, file: &str) {
    let Some(document) = loader.read_side_file(file) else { return };
    let (mut approved, mut unknown) = (Vec::new(), Vec::new());
    for statement in statements(&document.text) {
        if !loader.spend(1, || Location::file(file)) {
            break;
        }
        let (start, name) = statement[0];
        let place = || Location::span(file, &document, start..start + name.len());
        let tokens: Vec<_> = statement.iter().map(|(_, token)| *token).collect();
        match (name, argument(&tokens, "decision")) {
            _ if !is_plain_call(&tokens) => unknown.push((name.to_owned(), vec![place()])),
            ("prefix_rule", Some([decision])) if ["prompt", "forbidden"].contains(&unquoted(decision)) => {}
            // A rule without a decision allows the command.
            ("prefix_rule", _) => {
                let pattern = argument(&tokens, "pattern").unwrap_or(&tokens[1..]);
                let words: Vec<_> =
                    pattern.iter().filter(|token| is_string(token)).map(|word| unquoted(word)).collect();
                approved.push((words.join(" "), vec![place()]));
            }
            _ => unknown.push((name.to_owned(), vec![place()])),
        }
    }
    loader.report_unknown(true, unknown);
    let what = "commands that start with these words run outside the sandbox, without asking you";
    loader.report_list(CapabilityKind::Redirects, true, approved, what);
}

/// The commands that a file approves.
#[derive(Default)]
pub struct Approved {
    /// The words of each approved command prefix. Alternatives are written `[a|b]`, except that each alternative for
    /// the first word gets its own prefix.
    pub prefixes: Vec<Vec<String>>,
    pub has_code: bool,
}

pub fn approved(text: &str) -> Approved {
    let mut approved = Approved::default();
    for statement in statements(text) {
        let tokens: Vec<_> = statement.iter().map(|(_, token)| *token).collect();
        let is_allowed =
            argument(&tokens, "decision").is_none_or(|decision| decision.iter().map(|it| unquoted(it)).eq(["allow"]));
        if is_plain_call(&tokens) && (tokens[0] != "prefix_rule" || !is_allowed) {
            continue;
        }
        let choices = argument(&tokens, "pattern").filter(|_| is_plain_call(&tokens)).and_then(choices);
        let Some((firsts, rest)) = choices.as_ref().and_then(|choices| choices.split_first()) else {
            approved.has_code = true;
            continue;
        };
        let spelled =
            |words: &Vec<String>| if words.len() == 1 { words.concat() } else { format!("[{}]", words.join("|")) };
        // Each alternative for the first word gets its own prefix. The model is shown at most 100 prefixes.
        for first in firsts.iter().take(100) {
            approved.prefixes.push([first.clone()].into_iter().chain(rest.iter().map(spelled)).collect());
        }
    }
    approved
}

/// The words that a pattern accepts at each position. `None` if the pattern contains anything other than strings.
fn choices(pattern: &[&str]) -> Option<Vec<Vec<String>>> {
    let (mut places, mut depth) = (Vec::<Vec<String>>::new(), 0);
    for token in pattern {
        let word = || serde_json::from_str(token).unwrap_or_else(|_| unquoted(token).to_owned());
        match *token {
            "[" => {
                depth += 1;
                places.extend((depth == 2).then(Vec::new));
            }
            "]" => depth -= 1,
            "," => {}
            _ if !is_string(token) => return None,
            _ if depth == 2 => places.last_mut()?.push(word()),
            _ => places.push(vec![word()]),
        }
    }
    Some(places)
}

fn is_string(token: &str) -> bool {
    token.starts_with(['"', '\''])
}

fn unquoted(token: &str) -> &str {
    if is_string(token) { token.trim_matches(['"', '\'']) } else { "" }
}

/// Whether this is `name(…)` with no other call in it or after it.
fn is_plain_call(tokens: &[&str]) -> bool {
    matches!(tokens, [_, "(", inside @ .., ")"] if !inside.contains(&"("))
}

/// The tokens of the value of `name = …`.
fn argument<'a>(tokens: &'a [&'a str], name: &str) -> Option<&'a [&'a str]> {
    let value = &tokens[tokens.windows(2).position(|pair| pair == [name, "="])? + 2..];
    let mut depth = 0;
    let is_end = |token: &&str| {
        depth += i32::from(*token == "[") - i32::from(*token == "]");
        depth == 0 && [",", ")"].contains(token)
    };
    Some(&value[..value.iter().position(is_end)?])
}

/// Splits the text into statements. A statement ends at a line break where no bracket is open.
fn statements(text: &str) -> Vec<Statement<'_>> {
    let (mut statements, mut current, mut depth, mut at) = (Vec::new(), Vec::new(), 0usize, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let length = match first {
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '"' | '\'' => string_length(rest),
            _ if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        match first {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            '\n' if depth == 0 => statements.push(std::mem::take(&mut current)),
            _ => {}
        }
        if first != '#' && !first.is_whitespace() {
            current.push((at, &rest[..length]));
        }
        at += length;
    }
    statements.push(current);
    statements.retain(|statement| !statement.is_empty());
    statements
}

fn string_length(rest: &str) -> usize {
    let quote = if rest.starts_with("\"\"\"") || rest.starts_with("'''") { &rest[..3] } else { &rest[..1] };
    let mut letters = rest.char_indices().skip(quote.len());
    while let Some((at, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
        } else if rest[at..].starts_with(quote) {
            return at + quote.len();
        }
    }
    rest.len()
}
