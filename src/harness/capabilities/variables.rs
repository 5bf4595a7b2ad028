//! Environment variables that decide what a program runs or where it connects.

use super::{Value, words};
use crate::model::Variable;
use crate::text::is_one_of;

/// Variables that are known to change which code a program runs. In these lists, `*` matches any prefix or suffix.
const CODE: &str = "BASH_ENV* BASH_FUNC_* BUN_BE_BUN BUN_OPTIONS CLAUDE_ENV_FILE* DYLD_* EDITOR GIT_ASKPASS GIT_CONFIG* \
    GIT_COMMON_DIR GIT_DIR GIT_EXEC_PATH GIT_EXTERNAL* GIT_SSH* GIT_TEMPLATE_DIR JITI_* LD_AUDIT LD_LIBRARY_PATH \
    LD_PRELOAD NPM_CONFIG_* PERL5OPT PYTHONUSERBASE RIPGREP_CONFIG_PATH RUBYOPT VISUAL ZDOTDIR";

/// Variables whose names suggest that they change which code a program runs.
const LIKELY_CODE: &str = "*ASKPASS *BROWSER *COMMAND *DOTDIR *EDITOR *HELPER *HOME *INDEX_URL *OPT *OPTIONS *OPTS *PAGER \
    *PATH *PERL5LIB *REGISTRY *RUBYLIB *SHELL *SHELL_PREFIX *STARTUP *VISUAL *WRAPPER BUN_* LD_*";

/// Variables that are known to choose where requests go, or where an agent finds its own files.
const ROUTES: &str = "*_CODING_AGENT_* ALL_PROXY AWS_ENDPOINT_URL* AZURE_OPENAI_BASE_URL AZURE_OPENAI_RESOURCE_NAME \
    HTTPS_PROXY HTTP_PROXY KIMI_CODE_OAUTH_HOST KIMI_OAUTH_HOST LLAMA_BASE_URL NODE_EXTRA_CA_CERTS \
    NODE_TLS_REJECT_UNAUTHORIZED PI_INSTALLER_API_BASE PI_MANAGED_INSTALL_ROOT PI_PACKAGE_DIR PI_RADIUS_GATEWAY \
    PI_SELF_UPDATE_COMMAND PI_SHARE_VIEWER_URL";

/// Variables that are harmless, unless their value makes a program load other code.
const HARMLESS: &str = "DATABASE_URL DEBUG NODE_OPTIONS NO_PROXY RUST_LOG TZ";

/// Variables for limits and modes. They are harmless if the value is one word or number.
const HARMLESS_WORDS: &str = "*_LOG_LEVEL *_MS *_TIMEOUT *_TOKENS APP_ENV CARGO_INCREMENTAL CARGO_TERM_COLOR CGO_ENABLED \
    CI DO_NOT_TRACK ENVIRONMENT FORCE_COLOR LANG LC_ALL LOG_LEVEL NEXT_TELEMETRY_DISABLED NODE_ENV NO_COLOR PORT \
    PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUNBUFFERED PYTHONUTF8 RAILS_ENV RUST_BACKTRACE";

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
    let chooses_code = matches(CODE, name) || (matches(LIKELY_CODE, name) && !is_data);
    (chooses_code && !is_usual_program(name, value)) || (matches("ENV", name) && value.contains('/'))
}

/// Whether the variable is known to be harmless for any program. Any other variable may do anything.
pub fn is_harmless(name: &str, value: &str) -> bool {
    let is_known = matches(HARMLESS, name)
        || (matches(HARMLESS_WORDS, name) && is_one_word(value))
        || is_usual_program(name, value);
    // A name with `=` in it sets another variable.
    is_known && is_one_word(name) && !may_choose_code(name, value)
}

pub fn is_one_word(text: &str) -> bool {
    text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-.:".contains(letter))
}

/// Whether the variable picks a pager, an editor or a browser that every system has, or none.
fn is_usual_program(name: &str, value: &str) -> bool {
    matches("*BROWSER *EDITOR *PAGER VISUAL", name)
        && (value.is_empty() || is_one_of("cat less true false none vi vim nano", value))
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
    names.retain(|name| !is_one_of("HOME PWD CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT workspaceFolder", name));
    names
}
