//! Splits JavaScript and Python into tokens. Comments and regular expressions are dropped.

use super::Language;

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Sign(&'a str),
}

const PAIRS: [&str; 10] = ["...", "===", "!==", "=>", "==", "!=", "<=", ">=", "+=", "?."];

/// Returns each token with its offset. An expression inside a string is put between the tokens `${` and `}`.
pub fn split(text: &str, language: Language) -> Vec<(Token<'_>, usize)> {
    let is_python = language == Language::Python;
    let is_name = |next: char| next.is_alphanumeric() || next == '_' || next == '$';
    let (mut tokens, mut at) = (Vec::new(), 0);
    // For each open brace, the quote character of the string that continues after the brace closes.
    let mut braces: Vec<Option<&str>> = Vec::new();
    while let Some(first) = text[at..].chars().next() {
        let (rest, start) = (&text[at..], at);
        let last = tokens.last().map(|(token, _)| *token);
        let mut string = None;
        if rest.starts_with(if is_python { "#" } else { "//" }) || at == 0 && rest.starts_with("#!") {
            at += rest.find('\n').unwrap_or(rest.len());
        } else if !is_python && rest.starts_with("/*") {
            at += rest.find("*/").map_or(rest.len(), |end| end + 2);
        } else if !is_python && first == '/' && expects_value(last) {
            at += pattern_length(rest);
            tokens.push((Token::Text(""), start));
        } else if "\"'`".contains(first) {
            let is_long = is_python && (rest.starts_with("\"\"\"") || rest.starts_with("'''"));
            let quote = &rest[..if is_long { 3 } else { 1 }];
            let prefix = match last {
                Some(Token::Name(name @ ("f" | "b" | "r" | "rb" | "rf" | "fr"))) if is_python => name,
                _ => "",
            };
            tokens.truncate(tokens.len() - usize::from(!prefix.is_empty()));
            at += quote.len();
            string = Some((quote, first == '`' || prefix.contains('f')));
        } else if is_name(first) {
            at += rest.find(|next| !is_name(next)).unwrap_or(rest.len());
            tokens.push((Token::Name(&text[start..at]), start));
        } else if first != '\n' && first.is_whitespace() {
            at += first.len_utf8();
        } else {
            at += PAIRS.iter().find(|pair| rest.starts_with(**pair)).map_or(first.len_utf8(), |pair| pair.len());
            tokens.push((Token::Sign(&text[start..at]), start));
            match first {
                '{' => braces.push(None),
                '}' => string = braces.pop().flatten().map(|quote| (quote, true)),
                _ => {}
            }
        }
        let Some((quote, has_values)) = string else { continue };
        let opener = has_values.then_some(if is_python { "{" } else { "${" });
        let end = at + string_length(&text[at..], quote, opener);
        tokens.push((Token::Text(&text[at..end]), start));
        at = end;
        if let Some(opener) = opener.filter(|opener| text[at..].starts_with(opener)) {
            tokens.push((Token::Sign("${"), at));
            braces.push(Some(quote));
            at += opener.len();
        } else if text[at..].starts_with(quote) {
            at += quote.len();
        }
    }
    tokens
}

/// For each `(`, the index of its `)`.
pub fn closers(tokens: &[(Token, usize)]) -> Vec<usize> {
    let (mut closers, mut open) = (vec![tokens.len(); tokens.len()], Vec::new());
    for (index, (token, _)) in tokens.iter().enumerate() {
        match token {
            Token::Sign("(") => open.push(index),
            Token::Sign(")") => open.pop().into_iter().for_each(|opener| closers[opener] = index),
            _ => {}
        }
    }
    closers
}

fn expects_value(last: Option<Token>) -> bool {
    match last {
        Some(Token::Name(name)) => name == "return",
        Some(Token::Sign(sign)) => !")]}<".contains(sign),
        other => other.is_none(),
    }
}

fn pattern_length(text: &str) -> usize {
    let (mut in_class, mut letters) = (false, text.char_indices().skip(1));
    while let Some((at, next)) = letters.next() {
        match next {
            '\\' => _ = letters.next(),
            '[' | ']' => in_class = next == '[',
            '/' if !in_class => return at + 1,
            '\n' => return at,
            _ => {}
        }
    }
    text.len()
}

fn string_length(text: &str, quote: &str, opener: Option<&str>) -> usize {
    let mut letters = text.char_indices();
    while let Some((at, next)) = letters.next() {
        let rest = &text[at..];
        if next == '\\' || opener == Some("{") && rest.starts_with("{{") {
            letters.next();
        } else if rest.starts_with(quote)
            || opener.is_some_and(|opener| rest.starts_with(opener))
            || next == '\n' && matches!(quote, "'" | "\"")
        {
            return at;
        }
    }
    text.len()
}
