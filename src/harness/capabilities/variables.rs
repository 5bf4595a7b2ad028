//! Environment variables that decide what a program runs or where it connects.

use super::{Value, is_among, words};
use crate::invocation::Variable;

/// Variables that are known to choose code. In these lists, `*` stands for any start or ending.
const CODE: &str = "BASH_ENV* BASH_FUNC_* BUN_BE_BUN BUN_OPTIONS CLAUDE_ENV_FILE* DYLD_* EDITOR GIT_ASKPASS GIT_CONFIG* \
    GIT_EXEC_PATH GIT_EXTERNAL* GIT_SSH* JITI_* LD_AUDIT LD_LIBRARY_PATH LD_PRELOAD NPM_CONFIG_* PERL5OPT RUBYOPT VISUAL \
    ZDOTDIR";

/// Names that probably choose code.
const LIKELY_CODE: &str = "*ASKPASS *BROWSER *COMMAND *DOTDIR *EDITOR *HELPER *HOME *INDEX_URL *OPT *OPTIONS *OPTS *PAGER \
    *PATH *PERL5LIB *REGISTRY *RUBYLIB *SHELL *SHELL_PREFIX *STARTUP *VISUAL *WRAPPER BUN_* LD_*";

/// Variables that are known to choose where requests go, or where an agent finds its own files.
const ROUTES: &str = "*_CODING_AGENT_* ALL_PROXY AWS_ENDPOINT_URL* AZURE_OPENAI_BASE_URL AZURE_OPENAI_RESOURCE_NAME \
    HTTPS_PROXY HTTP_PROXY KIMI_CODE_OAUTH_HOST KIMI_OAUTH_HOST LLAMA_BASE_URL NODE_EXTRA_CA_CERTS \
    NODE_TLS_REJECT_UNAUTHORIZED PI_INSTALLER_API_BASE PI_MANAGED_INSTALL_ROOT PI_PACKAGE_DIR PI_RADIUS_GATEWAY \
    PI_SELF_UPDATE_COMMAND PI_SHARE_VIEWER_URL";

/// Whether a name matches one of the patterns, in any letter case.
pub fn matches(patterns: &str, name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    patterns.split(' ').any(|pattern| match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => name.contains(pattern.trim_matches('*')),
        (true, false) => name.ends_with(&pattern[1..]),
        (false, true) => name.starts_with(pattern.trim_end_matches('*')),
        (false, false) => name == pattern,
    })
}

pub fn read(name: &str, value: &impl Value) -> Variable {
    let value = words(value).join(" ");
    let steers = is_known_to_steer(name, &value) || may_choose_code(name, &value) || matches("*PATH", name);
    Variable { name: name.to_owned(), value, steers }
}

pub fn is_known_to_steer(name: &str, value: &str) -> bool {
    matches(CODE, name) || matches(ROUTES, name) || (matches("NODE_OPTIONS", name) && !are_plain_node_options(value))
}

pub fn may_choose_code(name: &str, value: &str) -> bool {
    if matches("NODE_OPTIONS", name) {
        return !are_plain_node_options(value);
    }
    // A name such as DB_PATH points at a program's data.
    let is_data = matches("*_PATH", name) && !matches("CLAUDE_* GEM_PATH NODE_PATH", name);
    let is_plain = is_among("cat less true false 1 0 vi vim nano", value);
    (matches(CODE, name) && !(is_plain && matches(LIKELY_CODE, name)))
        || (matches(LIKELY_CODE, name) && !is_data && !is_plain)
        || (matches("ENV", name) && value.contains('/'))
}

/// Whether these are only options that projects commonly set, none of which loads a file.
pub fn are_plain_node_options(options: &str) -> bool {
    let plain = "--max-* --no-* --enable-source-maps --experimental-vm-modules --openssl-legacy-provider";
    let is_plain = |option: &str| matches(&plain.to_ascii_uppercase(), &option.replace('_', "-"));
    !options.contains('$') && options.split_whitespace().all(is_plain)
}

/// The names that follow each `mark` in a text. The mark is `${`, or `$` for an agent that also expands `$NAME`.
pub fn names_in(text: &str, mark: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in text.split(mark).skip(1) {
        let mut words = rest.trim_start_matches('{').split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        let name = words.next().filter(|name| name.starts_with(|first: char| !first.is_ascii_digit()));
        names.extend(name.map(str::to_owned));
    }
    // These only name folders.
    names.retain(|name| !is_among("HOME PWD CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT workspaceFolder", name));
    names
}
