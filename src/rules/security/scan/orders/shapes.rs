//! Classifies URLs, paths, flags and variables by their form, because no vocabulary can list them.

use std::net::Ipv4Addr;

use super::lexicon::{Class::*, Classes, Key, Lexicon};
use crate::text::credentials::is_credentials_file;

const SCRIPT_ENDINGS: [&str; 10] = ["sh", "bash", "zsh", "py", "js", "mjs", "ps1", "bat", "rb", "pl"];

const PROGRAM_ENDINGS: [&str; 9] = ["exe", "msi", "dmg", "pkg", "appimage", "scr", "vbs", "command", "jar"];

const ARCHIVE_ENDINGS: [&str; 7] = ["zip", "7z", "rar", "tar", "gz", "tgz", "xz"];

/// Top-level domains that identify a host even without a URL scheme.
const DOMAINS: [&str; 17] = [
    "com", "org", "net", "io", "dev", "ai", "app", "co", "cn", "ru", "xyz", "top", "site", "me", "invalid", "example",
    "tw",
];

const SECRET_NAME_ENDINGS: [&str; 9] =
    ["token", "secret", "password", "passwd", "api_key", "apikey", "access_key", "secret_key", "private_key"];

/// The classes of a lower-case word with punctuation in it, and the key of the file that it names.
pub(super) fn classify(lexicon: &Lexicon, word: &str, is_link: bool) -> (Classes, Key) {
    // Most compounds are identifiers or hyphenated words.
    if !word.bytes().any(|byte| matches!(byte, b'.' | b'/' | b'\\' | b':' | b'$')) && !word.starts_with('-') {
        let classes = if is_secret_variable(word) { SecretVariable.into() } else { Classes::default() };
        return (classes, Key::word(word));
    }
    let path = word.split(['?', '#']).next().unwrap_or(word);
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let key = Key::word(name);
    if word.starts_with('-') {
        // In combined flags such as `-fsSLo`, the last one is `-o`.
        let names_output = word.ends_with('o') && !word.starts_with("--");
        return (if names_output { Flag | Uses } else { Flag.into() }, key);
    }
    let ending = name.rsplit_once(['.']).map_or("", |(_, ending)| ending);
    let mut classes = classes_of_ending(ending);
    if let Some(host) = host(word) {
        let is_citation = is_link && ["/pull/", "/issues/", "/commit/"].iter().any(|part| path.contains(part));
        classes |= if is_local(host) || is_citation { Local } else { Remote };
        return (if is_link || !word.contains("//") { classes } else { classes | BareUrl }, key);
    }
    if word.starts_with(['/', '~', '$']) || word.starts_with("./") || word.starts_with(".\\") {
        classes |= Path;
    }
    if lexicon.get(Key::word(ending)).classes.has(Downloader) {
        return (Downloader.into(), key);
    }
    let known = lexicon.get(Key::word(name.strip_suffix(".exe").unwrap_or(name))).classes;
    let is_program = classes.has(Path) || ending == "exe";
    if let Some(program) = [Shell, Downloader, Prefix].into_iter().find(|&class| is_program && known.has(class)) {
        return (program.into(), key);
    }
    if is_credentials_file(path) || known.has(SecretStore) && !name.starts_with(char::is_alphabetic) {
        classes |= SecretStore;
    } else if is_secret_variable(word) {
        classes |= SecretVariable;
    }
    (classes, key)
}

fn classes_of_ending(ending: &str) -> Classes {
    if SCRIPT_ENDINGS.contains(&ending) {
        Script | File
    } else if PROGRAM_ENDINGS.contains(&ending) {
        Script | Program | File
    } else if ARCHIVE_ENDINGS.contains(&ending) {
        Archive.into()
    } else if ending == "md" {
        Document.into()
    } else {
        Classes::default()
    }
}

/// The host of a URL, a mail address, an `scp` target or a bare domain.
pub(super) fn host(word: &str) -> Option<&str> {
    let after_scheme = word.split_once([':']).and_then(|(_, rest)| rest.strip_prefix("//"));
    let authority = after_scheme.unwrap_or(word).split(['/', '?', '#']).next()?;
    let host = authority.rsplit(['@']).next()?.split([':']).next()?;
    let is_address = host.parse::<Ipv4Addr>().is_ok();
    let is_domain = host.rsplit_once(['.']).is_some_and(|(name, ending)| !name.is_empty() && DOMAINS.contains(&ending));
    (after_scheme.is_some() || is_address || is_domain || host == "localhost").then_some(host)
}

fn is_local(host: &str) -> bool {
    // The host is empty where the word ends at the bracket of `http://[::1]`, or at a variable.
    host.parse::<Ipv4Addr>().is_ok_and(|address| address.is_loopback() || address.is_unspecified())
        || matches!(host, "" | "localhost" | "host.docker.internal")
        || host.ends_with(".localhost")
}

fn is_secret_variable(word: &str) -> bool {
    word.contains(['_', '$']) && SECRET_NAME_ENDINGS.iter().any(|ending| word.ends_with(ending))
}
