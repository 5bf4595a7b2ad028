//! The files that editors and other agents run by themselves. We know these only from each tool's documentation.

use rustc_hash::FxHashMap;

use super::Loader;
use super::capabilities::{Value, mcp::entries, words};
use crate::model::{Capability, CapabilityKind, Document, LoadErrorKind, Location};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

/// Which part of a file the tool runs.
enum Runs {
    /// The commands at these key paths, which are separated by spaces. `*` is every member or item.
    Commands(&'static str),
    /// The tasks that start when the folder is opened.
    Tasks,
    /// The file itself.
    Code,
}

/// Each tool's name, its files, and which part of them runs. Spaces separate the files, and `*` matches any start of a
/// name.
const TOOLS: [(&str, &str, Runs); 14] = [
    ("Gemini CLI", ".gemini/settings.json", Runs::Commands("hooks.*.*.hooks.* mcpServers.*")),
    ("Cursor", ".cursor/hooks.json", Runs::Commands("hooks.*.*")),
    ("Cursor", ".cursor/mcp.json", Runs::Commands("mcpServers.*")),
    ("GitHub Copilot", ".github/hooks/*.json", Runs::Commands("hooks.*.*")),
    ("OpenCode", ".opencode/plugins/* .opencode/plugins/*/* .opencode/plugin/*", Runs::Code),
    (
        "OpenCode",
        "opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc",
        Runs::Commands("plugin.* plugins.* mcp.*"),
    ),
    ("oh-my-pi", ".omp/extensions/* .omp/extensions/*/* .omp/hooks/pre/* .omp/hooks/post/*", Runs::Code),
    ("oh-my-pi", ".omp/settings.json .omp/config.yml", Runs::Commands("extensions.*")),
    ("oh-my-pi", ".omp/mcp.json .omp/.mcp.json mcp.json .mcp.json", Runs::Commands("mcpServers.*")),
    ("Windsurf", ".windsurf/hooks.json", Runs::Commands("hooks.*.*")),
    ("Kiro", ".kiro/settings/mcp.json", Runs::Commands("mcpServers.*")),
    ("VS Code", ".vscode/tasks.json", Runs::Tasks),
    ("VS Code", ".vscode/mcp.json", Runs::Commands("servers.*")),
    (
        "Dev Containers",
        ".devcontainer/devcontainer.json .devcontainer/*/devcontainer.json .devcontainer.json",
        Runs::Commands("initializeCommand initializeCommand.*"),
    ),
];

const CODE_ENDINGS: [&str; 6] = [".js", ".ts", ".mjs", ".mts", ".cjs", ".cts"];

/// Whether `name` is the first path component of one of these files, such as `.vscode`.
pub fn is_mark(name: &str) -> bool {
    let mut patterns = TOOLS.iter().flat_map(|(_, patterns, _)| patterns.split(' '));
    // This runs for every name in the repository, so most names are ruled out first.
    (name.starts_with('.') || name.contains(".json") || name.contains(".JSON"))
        && patterns.any(|pattern| pattern.split('/').next().is_some_and(|first| first.eq_ignore_ascii_case(name)))
}

/// Adds a capability for each file in the loader's folder from which a tool runs something.
pub fn find(loader: &mut Loader) {
    for (tool, patterns, runs) in &TOOLS {
        let files: Vec<_> = patterns.split(' ').flat_map(|pattern| matching_files(loader, pattern)).collect();
        for file in files {
            let what = format!("{} can run commands under {tool}, according to its documentation", loader.show(&file));
            let mut found = Capability::new(CapabilityKind::OtherAgent, false, Vec::new(), what);
            found.folder = Some(loader.cwd.to_owned());
            let values = match runs {
                Runs::Code if CODE_ENDINGS.iter().any(|ending| file.to_ascii_lowercase().ends_with(ending)) => {
                    (found.places, found.files) = (vec![Location::file(&file)], vec![file.clone()]);
                    Vec::new()
                }
                Runs::Code => continue,
                Runs::Tasks => read(loader, &file, "folderOpen").map(|json| automatic_tasks(&json)).unwrap_or_default(),
                Runs::Commands(keys) => {
                    let Some(json) = read(loader, &file, keys) else { continue };
                    keys.split(' ').flat_map(|keys| select(&json, keys)).collect()
                }
            };
            for (command, at) in values.iter().flat_map(commands) {
                found.commands.push(command);
                found.places.push(if is_yaml(&file) { Location::file(&file) } else { at.place() });
            }
            if !found.places.is_empty() {
                loader.stack.capabilities.push(found);
            }
        }
    }
}

/// The files that match `pattern`, ignoring letter case as macOS and Windows do.
fn matching_files(loader: &mut Loader, pattern: &str) -> Vec<String> {
    let mut paths = vec![loader.cwd.to_owned()];
    for part in pattern.split('/') {
        let matches = |name: &str| match part.strip_prefix('*') {
            Some(ending) => name.to_ascii_lowercase().ends_with(ending),
            None => name.eq_ignore_ascii_case(part),
        };
        for folder in std::mem::take(&mut paths) {
            let children = loader.disk.list(&folder).unwrap_or_default();
            let names = children.iter().map(|child| &child.name).filter(|name| matches(name));
            paths.extend(names.map(|name| path::join(&folder, name)));
        }
    }
    paths.retain(|file| loader.disk.kind(file) == Kind::File);
    paths
}

fn is_yaml(file: &str) -> bool {
    file.to_ascii_lowercase().ends_with(".yml")
}

/// Parses a tool's file. A syntax error is reported if the file mentions one of the `keys`, because the tool may still
/// accept the file.
fn read(loader: &mut Loader, file: &str, keys: &str) -> Option<Json> {
    let document = loader.disk.read_ours(file).ok().or_else(|| loader.peek(file))?;
    let as_json = |value: serde_json::Value| Document::of_text(&value.to_string());
    let converted = is_yaml(file).then(|| serde_norway::from_str(&document.text).ok().map(as_json)).flatten();
    let error = match Json::parse_with_comments(file, converted.as_ref().unwrap_or(&document)) {
        Ok(json) => return Some(json),
        Err(error) => error,
    };
    if keys.split([' ', '.']).any(|key| key != "*" && document.text.contains(key)) {
        let cause = if is_yaml(file) { "it is not valid YAML".to_owned() } else { error.cause };
        let fix = "Correct the syntax, or read the commands in this file yourself.";
        loader.load_error(LoadErrorKind::Unread, Some(error.place.unquoted()), cause, fix);
    }
    None
}

fn select(json: &Json, keys: &str) -> Vec<Json> {
    let step = |value: &Json, key: &str| match key {
        "*" => entries(value).into_iter().map(|(_, member)| member).collect(),
        _ => Vec::from_iter(value.get(key)),
    };
    keys.split('.').fold(vec![json.clone()], |values, key| values.iter().flat_map(|value| step(value, key)).collect())
}

/// The tasks that run when the folder is opened, and the tasks that they depend on. Includes each task's variants for
/// other operating systems.
fn automatic_tasks(json: &Json) -> Vec<Json> {
    let is_automatic = |task: &Json| {
        let when = task.get("runOptions").and_then(|options| options.text_at("runOn"));
        when.is_some_and(|when| when.eq_ignore_ascii_case("folderOpen"))
    };
    let (mut started, others): (Vec<_>, Vec<_>) = select(json, "tasks.*").into_iter().partition(is_automatic);
    let mut by_label: FxHashMap<_, _> =
        others.into_iter().filter_map(|task| Some((task.text_at("label")?, task))).collect();
    let mut tasks = Vec::new();
    while let Some(task) = started.pop() {
        let needed = task.get("dependsOn").map(|labels| words(&labels)).unwrap_or_default();
        started.extend(needed.iter().filter_map(|label| by_label.remove(label)));
        tasks.extend(["windows", "linux", "osx"].iter().filter_map(|system| task.get(system)));
        tasks.push(task);
    }
    tasks
}

/// The commands of one hook, server or task, each with the value that holds it.
fn commands(value: &Json) -> Vec<(Vec<String>, Json)> {
    if !value.is_object() {
        return Vec::from_iter(Some((words(value), value.clone())).filter(|(words, _)| !words.concat().is_empty()));
    }
    let arguments = value.get("args").map(|list| words(&list)).unwrap_or_default();
    let mut found = Vec::new();
    for (key, member) in value.members() {
        match key.as_str() {
            "command" | "bash" | "powershell" => found.push(([words(&member), arguments.clone()].concat(), member)),
            "script" => found.push(([vec!["npm".to_owned(), "run".to_owned()], words(&member)].concat(), member)),
            // A value that starts with `!` is a command whose output is used.
            "env" | "headers" => {
                for (_, entry) in member.members() {
                    let command = entry.scalar().and_then(|text| Some(text.strip_prefix('!')?.to_owned()));
                    found.extend(command.map(|command| (vec![command], entry)));
                }
            }
            _ => {}
        }
    }
    found
}
