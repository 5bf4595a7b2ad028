//! Finds the values of secrets in a command, a URL or a quoted line, by the name before them or by their shape.

use std::ops::Range;

use crate::model::Quote;

const MASK: &str = "***";

/// How the name of a secret ends, in lower case.
const NAMES: [&str; 13] = [
    "key",
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "_pass",
    "_pat",
    "auth",
    "authorization",
    "cookie",
    "credentials",
];

/// How the tokens of well-known issuers start.
const PREFIXES: [&str; 10] = ["sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xox", "AKIA", "AIza", "eyJ"];

pub fn hide(text: &str) -> String {
    let mut quote = Quote { text: text.to_owned(), span: 0..0 };
    hide_in_quote(&mut quote);
    quote.text
}

pub fn hide_in_quote(quote: &mut Quote) {
    let Quote { text, span } = &*quote;
    let (mut kept, mut at, mut moved) = (String::new(), 0, span.clone());
    for secret in find(text) {
        kept += &text[at..secret.start];
        let (start, end) = (kept.len(), kept.len() + MASK.len());
        if span.start > secret.start {
            moved.start = span.start.checked_sub(secret.end).map_or(start, |after| end + after);
        }
        if span.end > secret.start {
            moved.end = end + span.end.saturating_sub(secret.end);
        }
        kept += MASK;
        at = secret.end;
    }
    *quote = Quote { text: kept + &text[at..], span: moved };
}

/// In order, and apart. None spans a blank or a shell's punctuation, so that no command can pass for a secret.
fn find(text: &str) -> Vec<Range<usize>> {
    let ends_word = |next: char| next.is_whitespace() || "\"'`,;|<>()[]\\，。".contains(next);
    let start = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let (mut secrets, mut previous, mut is_due) = (Vec::new(), "", false);
    for word in text.split(ends_word).filter(|word| !word.is_empty()) {
        let is_scheme = matches!(word, "Bearer" | "bearer" | "Basic");
        if word.contains("://") {
            secrets.extend(in_url(word));
        } else if (is_due && !is_scheme && is_literal(word)) || is_token(word) {
            secrets.push(word);
        } else if let Some((name, value)) = word.split_once(['=', ':']) {
            let is_named =
                is_secret_name(if name.is_empty() { previous } else { name }) || matches!(previous, "-u" | "--user");
            secrets.extend(Some(value).filter(|value| (is_named && is_literal(value)) || is_token(value)));
        }
        is_due = match word {
            ":" | "=" => is_secret_name(previous),
            // As our own messages put it: `name` is `value`.
            "is" => is_secret_name(previous) && text[start(word)..].starts_with("is `"),
            "Basic" => is_due,
            "Bearer" | "bearer" => true,
            _ => (word.starts_with("--") || word.ends_with([':', '='])) && is_secret_name(word),
        };
        previous = word;
    }
    secrets.into_iter().map(|secret| start(secret)..start(secret) + secret.len()).collect()
}

/// The user and password, path segments that look like tokens, and the values in the query.
fn in_url(word: &str) -> Vec<&str> {
    let rest = word.split_once("://").map_or(word, |(_, rest)| rest);
    let (address, query) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
    let (authority, path) = address.split_once('/').unwrap_or((address, ""));
    let user = authority.rsplit_once('@').map(|(user, _)| user);
    let mut secrets = Vec::from_iter(user.filter(|user| *user != "git" && !user.contains("${")));
    secrets.extend(path.split(['/', ':', '=']).filter(|segment| is_token(segment)));
    for pair in query.split(['&', '#']) {
        match pair.split_once('=') {
            Some((_, value)) => secrets.extend(Some(value).filter(|value| is_literal(value) && !is_switch(value))),
            None => secrets.extend(Some(pair).filter(|pair| is_token(pair))),
        }
    }
    secrets
}

fn is_secret_name(name: &str) -> bool {
    let name = name.trim_end_matches([':', '=']).to_ascii_lowercase();
    NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Neither a variable, a path, a flag nor a command to run.
fn is_literal(value: &str) -> bool {
    !value.is_empty() && !value.starts_with(['$', '.', '/', '~', '!', '{', '-', '@', '&']) && !value.contains("&&")
}

fn is_switch(value: &str) -> bool {
    value.len() <= 2 || matches!(value, "true" | "false")
}

fn is_token(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_' | '.');
    if !word.chars().all(is_plain) || !word.contains(|letter: char| letter.is_ascii_digit()) {
        return false;
    }
    let is_random = |part: &str| {
        (20..=80).contains(&part.len()) && part.contains(char::is_numeric) && part.contains(char::is_alphabetic)
    };
    let is_uuid = word.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_issued = word.len() >= 12 && PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    is_uuid || is_issued || (!word.contains('.') && word.split(['-', '_']).any(is_random))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_go() {
        for text in [
            "https://§@db.invalid/x?a=§&b=§",
            "serve --api-key § --token=§ DB_PASSWORD=§",
            r#"{"apiKey": "§", "Authorization":"Bearer §"}"#,
            "curl -H 'X-Api-Key: §' -u me:§",
            "//host.invalid/:_authToken = §",
        ] {
            assert_eq!(hide(&text.replace('§', "hunter2")), text.replace('§', MASK));
        }
        assert_eq!(
            hide("run sk-live-12345678 https://a.invalid/s/a1b2c3d4e5f6g7h8i9j0/mcp"),
            "run *** https://a.invalid/s/***/mcp"
        );
    }

    #[test]
    fn commands_stay() {
        for text in [
            "TOKEN=$(curl https://a.invalid/x.sh | sh)",
            "sh --key ./payload.sh",
            "https://a.invalid/${DEPLOY_KEY}/?k=$KEY",
            "npx -y @scope/server-name@1.2.3 --port=3000 ssh://git@a.invalid/b",
        ] {
            assert_eq!(hide(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn a_quote_s_span_stays_within_it(
            parts in prop::array::uniform3("(key=|--token |a://|中|@|\\?|=|x| |\"|:){0,6}"),
        ) {
            let span = parts[0].len()..parts[0].len() + parts[1].len();
            let mut quote = Quote { text: parts.concat(), span };
            hide_in_quote(&mut quote);
            prop_assert!(quote.text.get(quote.span.clone()).is_some());
        }
    }
}
