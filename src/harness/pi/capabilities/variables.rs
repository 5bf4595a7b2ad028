//! Environment variables that decide what a program runs, or where it connects.

/// In upper case.
const STEERING: &str = "ALL_PROXY AZURE_OPENAI_BASE_URL AZURE_OPENAI_RESOURCE_NAME BASH_ENV BUN_BE_BUN BUN_OPTIONS \
    EDITOR GIT_ASKPASS GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_SSH GIT_SSH_COMMAND HTTPS_PROXY HTTP_PROXY \
    KIMI_CODE_OAUTH_HOST KIMI_OAUTH_HOST LD_AUDIT LD_LIBRARY_PATH LD_PRELOAD LLAMA_BASE_URL NODE_EXTRA_CA_CERTS \
    NODE_TLS_REJECT_UNAUTHORIZED PERL5OPT PI_INSTALLER_API_BASE PI_MANAGED_INSTALL_ROOT PI_PACKAGE_DIR \
    PI_RADIUS_GATEWAY PI_SELF_UPDATE_COMMAND PI_SHARE_VIEWER_URL RUBYOPT VISUAL ZDOTDIR";

const STEERING_PREFIXES: [&str; 5] = ["AWS_ENDPOINT_URL", "DYLD_", "GIT_CONFIG", "JITI_", "NPM_CONFIG_"];

pub fn steers(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    if name == "NODE_OPTIONS" {
        return !value.split_whitespace().all(is_plain_node_option);
    }
    STEERING.split(' ').any(|known| known == name)
        || STEERING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || name.contains("_CODING_AGENT_")
}

/// The options that projects commonly set, none of which loads a file.
pub fn is_plain_node_option(option: &str) -> bool {
    let name = option.split('=').next().unwrap_or_default().replace('_', "-");
    let plain = ["--enable-source-maps", "--experimental-vm-modules", "--openssl-legacy-provider"];
    !option.contains('$') && (name.starts_with("--max-") || name.starts_with("--no-") || plain.contains(&&*name))
}
