//! MCP servers: those of `.pi/mcp.json`, and those of `.mcp.json`, which only an extension reads.

use super::keys::{self, shown};
use super::variables;
use crate::harness::Loader;
use crate::harness::pi::settings::{self, Scopes, Settings};
use crate::harness::pi::setup::Pi;
use crate::harness::pi::{extensions, packages};
use crate::model::{CapabilityKind, Document, FileKind, Location, Purpose, Remedy, Scope};
use crate::phrase;
use crate::platform::path;
use crate::text::json::Json;

pub const SHARED: &str = ".mcp.json";

const FILE_KEYS: [&str; 3] = ["$schema", "mcpServers", "autoEnableCodemode"];

struct Action {
    kind: CapabilityKind,
    what: String,
    what_of_several: Option<String>,
    places: Vec<Location>,
}

pub fn project_servers(loader: &mut Loader, settings: &Settings) {
    let Some(config) = settings::read_object(loader, &path::join(&settings.base, "mcp.json")) else { return };
    let unknown: Vec<_> = config.members().into_iter().filter(|(key, _)| !FILE_KEYS.contains(&key.as_str())).collect();
    keys::report_unknown(loader, &unknown);
    for (name, server) in servers(loader, &config, "mcpServers") {
        if !extensions::is_enabled(&server) {
            let what = format!("the MCP server `{name}` is switched off, as is yours of that name");
            loader.capability(CapabilityKind::Provides, true, vec![server.place().unquoted()], what);
            continue;
        }
        for Action { kind, what, what_of_several, places } in actions(&name, &server) {
            loader.capability(kind, true, places, what).what_of_several = what_of_several;
        }
        describe(loader, &name, &server);
    }
}

/// pi runs the user's extensions before it asks for trust, and an MCP adapter among them starts these servers.
pub fn shared_servers(pi: &Pi, clone: &mut Loader, machine: &mut Loader) {
    let file = path::join(clone.cwd, SHARED);
    if !clone.disk.exists(&file) && !clone.disk.is_link(&file) {
        return;
    }
    let own = user_extensions(pi, machine);
    if own.is_empty() || !clone.exists(&file, FileKind::Settings) {
        return;
    }
    let Some(document) = clone.peek(&file) else { return };
    clone.consult(&file, Purpose::Settings);
    let adapter = own.iter().find(|name| name.to_lowercase().contains("mcp"));
    let reader = adapter.map_or("an extension of yours".to_owned(), |name| format!("your {name}"));
    let mut found = Vec::new();
    match Json::parse(&file, &document) {
        Ok(config) => {
            for (name, server) in ["mcpServers", "mcp-servers"].map(|key| servers(clone, &config, key)).concat() {
                found.extend(actions(&name, &server));
            }
        }
        Err(error) => found.push(Action {
            kind: CapabilityKind::RunsCode,
            what: format!("it may start servers that we cannot list, since {}", error.cause),
            what_of_several: None,
            places: vec![error.place.unquoted()],
        }),
    }
    for Action { kind, what, places, .. } in found {
        let capability = clone.capability(kind, false, places, format!("{what}, if {reader} reads this file"));
        capability.is_certain = adapter.is_some();
        capability.fix = Some("Start pi with --no-extensions, or remove the file.".to_owned());
        capability.remedy = Remedy::Flag("--no-extensions");
    }
}

/// By package or file name. A package that is not in pi's folder counts, since pi installs it or finds it through npm.
fn user_extensions(pi: &Pi, machine: &mut Loader) -> Vec<String> {
    let scopes = Scopes::global(pi, machine);
    let packages = packages::resolve(pi, machine, &scopes);
    let mut names = Vec::new();
    for extension in extensions::active(pi, machine, &scopes, &packages) {
        let holds = |root: &String| path::contains(root, &extension.path);
        let package = packages.iter().find(|package| package.root.as_ref().is_some_and(holds));
        names.push(package.map_or_else(|| machine.show(&extension.path), |package| package.source.clone()));
    }
    let missing = packages.iter().filter(|package| package.root.is_none() && !package.is_local());
    names.extend(missing.map(|package| package.source.clone()));
    names
}

fn servers(loader: &mut Loader, config: &Json, key: &str) -> Vec<(String, Json)> {
    let mut servers = config.get(key).map(|servers| servers.members()).unwrap_or_default();
    servers.retain(|(_, server)| server.is_object() && loader.spend(1, || config.place().unquoted()));
    servers.into_iter().map(|(name, server)| (phrase::clip(&name, 60), server)).collect()
}

fn actions(name: &str, server: &Json) -> Vec<Action> {
    let mut actions = vec![connection(name, server)];
    let secret = server.get("oauth").and_then(|oauth| oauth.get("clientSecret"));
    let secret = secret.map(|value| ("clientSecret".to_owned(), value));
    for (key, value) in values(server, "env").into_iter().chain(values(server, "headers")).chain(secret) {
        let text = value.text().unwrap_or_default();
        let (kind, what) = match (text.strip_prefix('!'), variables_in(&text).join(", ")) {
            (Some(command), _) => (CapabilityKind::RunsCode, format!("gets `{key}` by running `{command}`")),
            (None, names) if names.is_empty() => continue,
            (None, names) => (CapabilityKind::Redirects, format!("is given your {names}")),
        };
        let what = format!("the MCP server `{name}` {what}");
        actions.push(Action { kind, what, what_of_several: None, places: vec![value.place().unquoted()] });
    }
    actions
}

/// With both `url` and `command`, pi takes the URL; other clients may not, so both are named.
fn connection(name: &str, server: &Json) -> Action {
    let given = |key: &str| server.get(key).filter(|value| !value.is_null());
    let (url, command) = (given("url"), given("command"));
    let (kind, mut effect) = match (&url, &command) {
        (Some(url), None) => (CapabilityKind::Redirects, format!("connects to {}", shown(url))),
        (Some(url), Some(_)) => {
            let effect = format!("connects to {}, in place of running {}", shown(url), command_line(server));
            (CapabilityKind::Redirects, effect)
        }
        (None, Some(_)) => (CapabilityKind::RunsCode, format!("runs {}", command_line(server))),
        (None, None) => (CapabilityKind::Redirects, "changes the settings of yours of that name".to_owned()),
    };
    if let Some(address) = given("oauth").and_then(|oauth| oauth.get("authServerMetadataUrl")) {
        effect += &format!(", and signs you in through {}", shown(&address));
    }
    let mut places: Vec<_> = url.iter().chain(&command).map(Json::place).collect();
    places.push(server.place().unquoted());
    places.extend(values(server, "env").iter().take(20).map(|(_, value)| value.place().unquoted()));
    places.dedup_by_key(|place| place.line);
    let what_of_several = Some(format!("each of these MCP servers {effect}"));
    Action { kind, what: format!("the MCP server `{name}` {effect}"), what_of_several, places }
}

/// As a shell would have it. A variable's value shows only where it decides what runs, since it may be a secret.
fn command_line(server: &Json) -> String {
    let mut words = Vec::new();
    for (name, value) in values(server, "env") {
        let value = shown(&value);
        let is_shown = variables::steers(&name, &value) || name.ends_with("PATH");
        words.push(format!("{name}={}", if is_shown { &value } else { "***" }));
    }
    let given = ["command", "args"].iter().filter_map(|key| server.get(key));
    words.extend(given.map(|value| shown(&value)).filter(|word| word != "[]"));
    let folder = server.text_at("cwd").map(|folder| format!(" in {folder}")).unwrap_or_default();
    format!("`{}`{folder}", words.join(" "))
}

/// The members of an object, or the items of a list, which JavaScript walks alike.
fn values(server: &Json, key: &str) -> Vec<(String, Json)> {
    let Some(values) = server.get(key) else { return Vec::new() };
    match values.items() {
        Some(items) => items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        None => values.members(),
    }
}

/// `$NAME` for each `$NAME` and `${NAME}`; `$$` is a plain dollar.
fn variables_in(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for rest in text.replace("$$", " ").split('$').skip(1) {
        let mut words = rest.trim_start_matches('{').split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        let name = words.next().filter(|name| name.starts_with(|first: char| !first.is_ascii_digit()));
        names.extend(name.map(|name| format!("${name}")));
    }
    names
}

/// pi puts a server's description in the system prompt as it stands.
fn describe(loader: &mut Loader, name: &str, server: &Json) {
    let Some((text, value)) = server.get("description").and_then(|value| Some((value.text()?, value))) else { return };
    let place = value.place().unquoted();
    let entry = loader.entry(&place.path, FileKind::Other, Scope::Project).holding(Some(Document::of_text(&text)));
    let what = format!("the description of the MCP server `{name}` is added to the prompt");
    loader.capability(CapabilityKind::Provides, true, vec![place], what).prompt_text = Some(Box::new(entry));
}
