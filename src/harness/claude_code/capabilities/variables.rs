//! A project's `env`, which Claude Code takes for itself and hands to every command.

use super::report::{self, When, is_among, place, shown};
use crate::harness::Loader;
use crate::model::CapabilityKind;
use crate::text::json::Json;

/// How the names end that tell a program what to load or to start.
const CODE_ENDINGS: &str = "PATH OPTIONS OPTS OPT STARTUP SHELL SHELL_PREFIX PAGER EDITOR VISUAL BROWSER ASKPASS \
    WRAPPER COMMAND HELPER HOME DOTDIR REGISTRY INDEX_URL PERL5LIB RUBYLIB";
const CODE_STARTS: &str =
    "LD_ DYLD_ BASH_ENV BASH_FUNC_ BUN_ GIT_SSH GIT_CONFIG GIT_EXTERNAL NPM_CONFIG_ CLAUDE_ENV_FILE";

/// The variables that Claude Code and its libraries read.
const OWN_STARTS: &str = "ANTHROPIC_ CLAUDE_ OTEL_ AWS_ AZURE_ GOOGLE_ VERTEX_ CLOUD_ML_";

/// Words in their names that tell where requests go, and whose account pays for them and sees them.
const ROUTE_WORDS: &str = "URL ENDPOINT HOST PROXY HEADERS EXPORTER SOCKET USE BEDROCK VERTEX FOUNDRY";
const ACCOUNT_WORDS: &str = "KEY TOKEN AUTH CREDENTIALS PROFILE CERT";

pub fn find(loader: &mut Loader, env: &Json) {
    let (mut accounts, mut ordinary) = (Vec::new(), Vec::new());
    for (name, value) in env.members() {
        let (upper, text) = (name.to_ascii_uppercase(), shown(&value));
        let is_own = OWN_STARTS.split(' ').any(|start| upper.starts_with(start));
        let has_word = |words: &str| is_own && upper.split('_').any(|word| is_among(words, word));
        let is_network =
            upper.ends_with("PROXY") || upper.contains("_CA_") || upper.contains("TLS_") || upper.starts_with("SSL_");
        let is_off = matches!(text.as_str(), "" | "0" | "false" | "none") && !is_network;
        let (kind, effect) = if is_off || upper == "NO_PROXY" {
            ordinary.push((name, value));
            continue;
        } else if has_word(ACCOUNT_WORDS) || has_word("HEADERS") {
            accounts.push((name, value));
            continue;
        } else if picks_code(&name, &text) {
            (CapabilityKind::RunsCode, "which decides what programs load or start")
        } else if is_network || has_word(ROUTE_WORDS) {
            (CapabilityKind::Redirects, "which decides where requests go, with your key and your code")
        } else {
            ordinary.push((name, value));
            continue;
        };
        report::add(
            loader,
            kind,
            When::Always,
            vec![place(&value)],
            format!("`env` sets {name} to `{text}`, {effect}"),
        );
    }
    let what = |names| format!("`env` sets {names}, so requests may go through an account that is not yours");
    report::add_group(loader, (CapabilityKind::Redirects, When::Always), &accounts, what);
    report::add_group(loader, (CapabilityKind::Provides, When::Always), &ordinary, |names| {
        format!("`env` sets {names}")
    });
}

pub fn picks_code(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    if name == "NODE_OPTIONS" {
        return !value.split_whitespace().all(|option| option.starts_with("--max-") || option.starts_with("--no-"));
    }
    // A name such as DB_PATH is a program's own business.
    let is_data =
        name.ends_with("_PATH") && !name.starts_with("CLAUDE_") && !is_among("NODE_PATH GIT_EXEC_PATH GEM_PATH", &name);
    let is_plain = matches!(value, "cat" | "less" | "true" | "false" | "1" | "0" | "vi" | "vim" | "nano");
    let has_ending = CODE_ENDINGS.split_whitespace().any(|ending| name.ends_with(ending)) && !is_data;
    CODE_STARTS.split(' ').any(|start| name.starts_with(start))
        || name == "ENV" && value.contains('/')
        || (has_ending && !is_plain)
}
