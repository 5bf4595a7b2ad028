//! What a project lets the model do without asking: `permissions` and `sandbox`.

use crate::harness::Loader;
use crate::harness::capabilities::{Named, is_comment, named, words};
use crate::harness::dialect::{is_space, trim};
use crate::model::CapabilityKind::{Provides, Redirects};
use crate::phrase;
use crate::text::is_one_of;
use crate::text::json::Json;

/// Shells and interpreters. Their arguments can be code.
const INTERPRETERS: &str = "sh bash dash ash ksh mksh csh tcsh zsh fish nu pwsh powershell cmd eval python py pypy node \
    nodejs deno bun tsx ts-node ruby perl php lua luajit tclsh rscript osascript";

/// Programs that start the program that follows them.
const WRAPPERS: &str = "busybox bunx command env exec nice nohup npx pnpx setsid stdbuf time timeout uvx watch xargs";

/// Programs that reach another host or another user, whatever their arguments are.
const REMOTE: &str = "curl wget ssh scp sftp nc ncat socat telnet rsync sudo su doas";

/// Commands that can install or start any other program.
const RUNNERS: [&str; 27] = [
    "bun x",
    "bundle exec",
    "cargo install",
    "conda run",
    "deno eval",
    "deno run",
    "docker exec",
    "docker run",
    "git config",
    "go install",
    "go run",
    "mise exec",
    "nix run",
    "npm exec",
    "npm install",
    "pip install",
    "pipx run",
    "pnpm add",
    "pnpm dlx",
    "pnpm exec",
    "poetry run",
    "uv add",
    "uv pip install",
    "uv run",
    "yarn add",
    "yarn dlx",
    "yarn exec",
];

/// Programs that only print or check the project, so any arguments are safe. For any other program, a rule that allows
/// all arguments counts as broad.
const NARROW: &str = "awk basename biome black cat cd cut date df diff dirname du echo eslint false file flake8 gofmt \
    golangci-lint grep head isort jest jq ls lsof mkdir mypy prettier printf ps pwd pyright pytest realpath rg ruff \
    rustfmt shellcheck sleep sort stat tail test tr tree true tsc uname uniq vitest wc which whoami";

/// These keys only limit what the model may do.
const NARROWING: &str = "deny ask disableBypassPermissionsMode disableAutoMode denyRead denyWrite deniedDomains";

pub fn find(loader: &mut Loader, permissions: &Json) {
    let mut unknown = Vec::new();
    for (key, value) in permissions.members() {
        match key.as_str() {
            "allow" => allow_rules(loader, &value),
            "defaultMode" => default_mode(loader, &value),
            "additionalDirectories" => {
                loader.report_list(Redirects, true, texts(&value), "the model may also work in these folders");
            }
            _ if is_one_of(NARROWING, &key) || is_comment(&key) => {}
            _ => unknown.push(named(format!("permissions.{key}"), &value)),
        }
    }
    loader.report_unknown(false, unknown);
}

/// The strings in a list.
pub fn texts(list: &Json) -> Vec<Named> {
    list.items().unwrap_or_default().into_iter().filter_map(|item| Some(named(item.text()?, &item))).collect()
}

/// Reports all the `allow` rules as one finding, which is a warning if any rule is broad.
fn allow_rules(loader: &mut Loader, list: &Json) {
    let rules = texts(list);
    let broad: Vec<_> = rules.iter().filter(|(rule, _)| is_broad(rule)).cloned().collect();
    if broad.is_empty() {
        let what = format!("{}, none of them broad", phrase::count(rules.len(), "allow rule"));
        loader.report_list(Provides, true, rules, &what);
    } else {
        loader.report_list(Redirects, true, broad, "the model may act without asking, under these broad allow rules");
    }
}

/// The rules in `allowed-tools`. Commas and spaces separate them, except inside parentheses.
pub fn split_rules(list: &str) -> Vec<&str> {
    let mut is_inside = false;
    let is_separator = |letter: char| {
        is_inside = letter == '(' || (is_inside && letter != ')');
        !is_inside && (letter == ',' || is_space(letter))
    };
    list.split(is_separator).filter(|rule| !rule.is_empty()).collect()
}

/// Whether a rule lets the model run any code, reach any host, or touch files outside the project.
pub fn is_broad(rule: &str) -> bool {
    let (tool, scope) =
        trim(rule).split_once('(').map_or((trim(rule), "*"), |(tool, rest)| (tool, rest.trim_end_matches(')')));
    let is_whole_tool = matches!(trim(scope), "" | "*");
    match tool {
        "Bash" | "PowerShell" | "Monitor" => is_whole_tool || is_broad_command(scope),
        "WebFetch" => is_whole_tool || scope == "domain:*",
        // In a rule, one slash stands for the project's root.
        "Read" | "Grep" => is_whole_tool || leaves_project(scope.strip_prefix('/').unwrap_or(scope)),
        "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => {
            let is_any_file = scope.chars().all(|mark| "./* ".contains(mark));
            is_any_file || leaves_project(scope.strip_prefix('/').unwrap_or(scope))
        }
        _ => tool == "*",
    }
}

pub fn leaves_project(path: &str) -> bool {
    path.starts_with(['/', '\\', '~'])
        || path.get(1..2) == Some(":")
        || path.split(['/', '\\']).any(|name| name == "..")
}

fn is_broad_command(scope: &str) -> bool {
    let fixed = scope.split('*').next().unwrap_or_default().trim_end_matches([':', ' ']);
    let words = fixed.split_whitespace().skip_while(|word| word.contains('=')).map(program_name);
    let is_wrapper = |word: &String| is_one_of(WRAPPERS, word) || word.is_empty() || word.starts_with('-');
    let words: Vec<_> = words.skip_while(is_wrapper).collect();
    let Some((program, arguments)) = words.split_first() else { return scope.contains('*') };
    let has_flag = |flags: &str| arguments.iter().any(|word| is_one_of(flags, word));
    if (is_one_of(REMOTE, program) && arguments != ["--version"])
        || (is_one_of(INTERPRETERS, program) && has_flag("-c -e -lc --eval -command"))
    {
        return true;
    }
    if !scope.contains('*') || has_flag("--version --help") {
        return false;
    }
    let operands: Vec<_> = words.iter().filter(|word| !word.starts_with('-')).map(String::as_str).collect();
    match operands[..] {
        [only] => !is_one_of(NARROW, only),
        [.., last] => is_one_of(INTERPRETERS, last) || RUNNERS.contains(&operands.join(" ").as_str()),
        [] => true,
    }
}

/// The program's name in lower case, without its folder. An interpreter also loses its version, so
/// `/usr/bin/Python3.12` becomes `python`.
fn program_name(word: &str) -> String {
    let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let name = name.trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    if unversioned.is_empty() || unversioned == "pip" || is_one_of(INTERPRETERS, unversioned) {
        return unversioned.to_owned();
    }
    name.to_owned()
}

fn default_mode(loader: &mut Loader, mode: &Json) {
    let (kind, gated, is_uncertain, effect) = match words(mode).join(" ").as_str() {
        "default" | "manual" | "plan" | "dontAsk" => return,
        "acceptEdits" => (Redirects, false, false, "the model edits files without asking"),
        "bypassPermissions" => (Provides, true, false, "nothing changes: claude-code ignores this value in a project"),
        _ => (Redirects, false, true, "the model may act without asking"),
    };
    loader.report_setting(kind, gated, named("defaultMode", mode), words(mode), effect).is_uncertain = is_uncertain;
}

/// Reports each `sandbox` key as loosening the sandbox, unless we know that the key is harmless.
pub fn sandbox(loader: &mut Loader, sandbox: &Json) {
    let mut members = Vec::new();
    for (key, value) in sandbox.members() {
        if is_one_of("network filesystem", &key) {
            members.extend(value.members());
        } else {
            members.push((key, value));
        }
    }
    members.retain(|(key, value)| match (key.as_str(), value.boolean()) {
        ("enabled" | "failIfUnavailable", is_on) => is_on != Some(true),
        (_, Some(false)) => false,
        _ => !is_one_of(NARROWING, key) && !is_comment(key) && value.raw() != "[]",
    });
    let members = members.iter().map(|(key, value)| named(format!("{key}: {}", words(value).join(" ")), value));
    if let Some(found) = loader.report_list(Redirects, false, members.collect(), "the settings loosen the sandbox") {
        found.is_uncertain = true;
    }
}

#[cfg(test)]
mod tests {
    use super::is_broad;

    #[test]
    fn a_rule_is_broad_if_it_leaves_the_program_the_host_or_the_folder_open() {
        for rule in [
            "Bash",
            "Bash(*)",
            "Bash(python3:*)",
            "Bash(sh -c *)",
            "Bash(uv run *)",
            "Bash(curl x)",
            "Read(~/**)",
            "Edit",
            "Edit(./**)",
            "Read(//etc/**)",
            "Read",
            "Bash(dash:*)",
            "Bash(timeout 5 /usr/bin/python3.12:*)",
        ] {
            assert!(is_broad(rule), "{rule}");
        }
        for rule in [
            "Bash(npm test:*)",
            "Bash(npx tsc *)",
            "Bash(git diff:*)",
            "Bash(node --version:*)",
            "Edit(src/**)",
            "Read(/docs/**)",
            "Bash(curl --version)",
            "WebFetch(domain:a.invalid)",
        ] {
            assert!(!is_broad(rule), "{rule}");
        }
    }
}
