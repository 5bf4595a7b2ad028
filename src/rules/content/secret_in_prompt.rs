//! Finds real secrets in text that is sent to the model.
//!
//! `text::secrets` masks anything that might be a secret. A warning must be more certain, so this rule reports only
//! values that look real.

use std::ops::Range;

use itertools::Itertools;

use crate::limits;
use crate::model::{Document, Entry, Finding, Location, Severity};
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::text::secrets;

pub static RULE: Rule = Rule {
    id: "secret-in-prompt",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file for the model holds a password, a token or a private key",
    why: "The agent sends this text to the model's provider, and stores it in its session files. The value is never \
          shown. Placeholders, simple test passwords, public keys and logins to localhost are not reported.",
    example: &["The database is postgres://shop:PASSWORD@db.example.invalid/shop.   <- with the real password"],
    fix: "Put the value in an environment variable, and write only its name here. If the file was shared or sent, \
          replace the secret too.",
    check: Check::Text(check),
};

/// The token prefixes of well-known services, each with the minimum length of a complete token.
const ISSUED: [(&str, usize); 16] = [
    ("ghp_", 36),
    ("gho_", 36),
    ("ghs_", 36),
    ("ghu_", 36),
    ("github_pat_", 50),
    ("glpat-", 26),
    ("sk-", 30),
    ("sk_live_", 28),
    ("rk_live_", 28),
    ("xoxb-", 30),
    ("xoxp-", 30),
    ("AKIA", 20),
    ("AIza", 39),
    ("npm_", 40),
    ("hf_", 36),
    ("pypi-", 50),
];

/// The names of values that are always secret. Most things that are just called "key" are not.
const NAMES: [&str; 12] = [
    "token",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "appkey",
    "bearer",
    "authorization",
    "basic",
    "密钥",
    "令牌",
];

/// In Lark and Feishu, a name such as `doc_token` holds the id of a document, not a secret.
const DOCUMENTS: [&str; 7] = ["base", "doc", "file", "folder", "sheet", "spreadsheet", "wiki"];

const PASSWORD_NAMES: [&str; 6] = ["password", "passwd", "passphrase", "pass", "pwd", "密码"];

/// Lower-case text that marks a value as a placeholder.
const PLACEHOLDERS: [&str; 26] = [
    "xxx", "...", "…", "**", "<", "{", "$", "%s", "your", "example", "sample", "dummy", "fake", "test", "demo",
    "change", "replace", "secret", "passw", "p@ss", "1234", "abc1", "abcd", "a1b2", "0000", "deadbeef",
];

/// Words on the line that say that the value is not a secret.
const PUBLIC: [&str; 12] =
    ["public", "publishable", "anon", "example:", "e.g.", "dummy", "fake", "❌", "// bad", "# bad", "示例", "公钥"];

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    let text = document.lf_text();
    let mut found = private_keys(text).map(|span| ("a private key", span)).collect_vec();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if mixes_letters_and_digits(line) {
            let real = secrets::find(line).into_iter().find_map(|span| Some((kind_of(line, &span)?, span)));
            found.extend(real.map(|(kind, span)| (kind, start + span.start..start + span.end)));
        }
        start += line.len();
    }
    let finding = |(kind, span): (&str, Range<usize>)| {
        // The line may hold more secrets than we recognize, so it is not quoted.
        let place = Location::span(&entry.path, document, span).unquoted();
        let cited = place.cited_as(&context.repo.show(&entry.path));
        RULE.finding(vec![place], format!("{cited} holds {kind}, which the agent sends to the model's provider"))
    };
    found.into_iter().take(limits::FINDINGS_PER_FILE).map(finding).collect()
}

/// A fast filter that lets most lines skip the full search.
fn mixes_letters_and_digits(line: &str) -> bool {
    let changes = |pair: &[u8]| {
        pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic()
            || pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit()
    };
    // The compiler turns this fold into vector instructions, and most lines have no digit.
    let has_digit = line.bytes().fold(false, |found, byte| found | byte.is_ascii_digit());
    has_digit && line.as_bytes().windows(2).any(changes)
}

/// The first line of each PEM block that has a real body.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    const END_OF_TITLE: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(text.as_bytes(), END_OF_TITLE).filter_map(|at| {
        let body = text[at + END_OF_TITLE.len()..].trim_start().trim_start_matches("\\n").as_bytes();
        let length =
            body.iter().take(60).take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count();
        (length == 60).then_some(at..at + END_OF_TITLE.len())
    })
}

/// Returns the kind of secret at `span`, such as "a password", or `None` if the value does not look real.
fn kind_of(line: &str, span: &Range<usize>) -> Option<&'static str> {
    let (before, value, after) = (&line[..span.start], &line[span.clone()], &line[span.end..]);
    let lead = before[before.ceil_char_boundary(before.len().saturating_sub(80))..].to_lowercase();
    if PUBLIC.iter().any(|word| lead.contains(word)) {
        return None;
    }
    if let (true, Some(host)) = (before.ends_with("://"), after.strip_prefix('@')) {
        let password = value.split_once(':').map_or(value, |(_, password)| password);
        return (is_remote(host) && looks_random(password, 8)).then_some("a password");
    }
    if ISSUED.iter().any(|&(prefix, least)| value.starts_with(prefix) && looks_random(value, least)) {
        return Some("an access token");
    }
    let name: String = lead.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let is_named = |names: &[&str]| names.iter().any(|ending| name.ends_with(ending));
    if is_named(&PASSWORD_NAMES) {
        return looks_random(value, 8).then_some("a password");
    }
    let owner = lead.rsplit(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty()).nth(1);
    let is_id = name.ends_with("token") && owner.is_some_and(|owner| DOCUMENTS.contains(&owner));
    // A document's id and an address on a blockchain are public, although they are called tokens.
    let is_public = is_id || value.starts_with("0x");
    (is_named(&NAMES) && !is_public && looks_random(value, 16)).then_some("an access token")
}

/// Whether the host is another machine. A host name without a dot is assumed to be local, or a container.
fn is_remote(address: &str) -> bool {
    let host = address.split(|next: char| !next.is_ascii_alphanumeric() && !".-".contains(next)).next().unwrap_or("");
    host.trim_end_matches('.').contains('.')
        && !host.starts_with("127.")
        && !host.ends_with(".localhost")
        && host != "0.0.0.0"
}

/// Whether the value switches often between lower-case letters, capitals and digits. `admin2024` does not.
fn looks_random(value: &str, least_length: usize) -> bool {
    let lower_case = value.to_lowercase();
    if value.len() < least_length || !value.is_ascii() || PLACEHOLDERS.iter().any(|part| lower_case.contains(part)) {
        return false;
    }
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let runs = value.bytes().filter(u8::is_ascii_alphanumeric).map(class).dedup().count();
    // The capital that starts a word is no sign of chance: `GreenApple77`.
    let starts_word = |part: &&[u8]| part[0].is_ascii_uppercase() && part[1..].iter().all(u8::is_ascii_lowercase);
    let words = value.as_bytes().windows(4).filter(starts_word).count();
    runs - words >= (value.len() / 4).max(5) && value.bytes().any(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `§` stands for a made-up value. It is put together here, so that no scanner takes this file for a leak.
    fn kind(line: &str) -> Option<&'static str> {
        let line = line.replace('§', &["k8Vw2nR7", "pLx4Tq9z"].concat());
        secrets::find(&line).iter().find_map(|span| kind_of(&line, span))
    }

    #[test]
    fn real_values_are_found() {
        for line in [
            "mysql://app:§@10.0.0.8:3306/shop",
            "DB_PASSWORD=§",
            "FIREBASE_TOKEN=§§",
            "- **Password**: `§`",
            "数据库密码：§",
            "curl -H 'Authorization: Bearer §'",
            r#""apiKey": "§§""#,
            "Use ghp_§§Zr5u to push.",
            "https://api.example.invalid/v1?api_key=§§",
        ] {
            assert!(kind(line).is_some(), "{line}");
        }
        let key = format!("-----BEGIN {0} KEY-----\n{1}\n-----END {0} KEY-----\n", "PRIVATE", "b3Bl".repeat(16));
        assert_eq!(private_keys(&key).count(), 1);
        assert_eq!(private_keys(&key.replace("b3Bl", ".")).count(), 0);
    }

    #[test]
    fn placeholders_and_public_values_are_not() {
        for line in [
            "postgres://app:§@localhost/shop and redis://app:§@cache:6379",
            "password: admin2024",
            "Password: Test1234!",
            "password: 'StrongPass42x!'",
            "TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx1",
            "API_KEY=your-api-key-v2-goes-here",
            "NEXT_PUBLIC_API_KEY=§§",
            "Fixed in commit 9f2d7a49f0463f24e03c5e8d0841721699620836.",
            "Cache key: §§",
            "lark base list --base-token §§",
            "token: ${{ secrets.K8S_T0KEN_V2 }}",
        ] {
            assert_eq!(kind(line), None, "{line}");
        }
    }
}
