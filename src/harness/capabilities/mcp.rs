//! Reports MCP servers. Every agent describes a server with the same keys: `command`, `args`, `env`, `cwd` and `url`.

use super::{Value, variables, words};
use crate::harness::Loader;
use crate::limits;
use crate::model::{Capability, CapabilityKind, Trigger};

/// Reports one server. Some agents merge several definitions of a server, so each key is taken from the first of
/// `tables` that has it.
pub fn report<'a>(loader: &'a mut Loader, gated: bool, name: &str, tables: &[impl Value]) -> &'a mut Capability {
    let get = |key: &str| tables.iter().find_map(|table| table.get(key)).filter(|value| !words(value).is_empty());
    let (command, url, env) = (get("command"), get("url"), get("env").map(|env| entries(&env)).unwrap_or_default());
    let values = env.iter().map(|(_, value)| value).take(limits::FINDINGS_PER_FILE);
    let places = command.iter().chain(&url).chain(tables.first()).chain(values).flat_map(Value::places).collect();
    let kind = if command.is_some() { CapabilityKind::RunsCode } else { CapabilityKind::Redirects };
    let is_change = command.is_none() && url.is_none();
    let what = if is_change { "changes your own server of that name, if you have one" } else { "" };

    let server = loader.capability(kind, gated, places, what).started_by(Trigger::Server, name);
    let arguments = get("args").map(|list| words(&list));
    // If there is no `command`, the arguments are passed to the user's own server of the same name.
    let program = command.map(|command| words(&command));
    let program = program.or_else(|| (is_change && arguments.is_some()).then(|| vec!["…".to_owned()]));
    server.commands.extend(program.map(|program| [program, arguments.unwrap_or_default()].concat()));
    server.url = url.map(|url| words(&url).join(" "));
    server.folder = get("cwd").and_then(|folder| folder.scalar());
    server.variables = env.iter().map(|(name, value)| variables::read(name, value)).collect();
    server
}

/// Reports a command that the agent runs to get something for a server, such as its headers.
pub fn report_helper(loader: &mut Loader, gated: bool, server: &str, helper: &impl Value, purpose: &str) {
    let command = words(helper).join(" ");
    let capability = loader.capability(CapabilityKind::RunsCode, gated, helper.places(), "");
    capability.started_by(Trigger::Server, server).commands = vec![vec![command.trim_start_matches('!').to_owned()]];
    capability.condition = format!("to get {purpose}");
}

/// The members of a table, or the items of a list. JavaScript iterates over both in the same way.
pub fn entries<V: Value>(value: &V) -> Vec<(String, V)> {
    match value.items() {
        Some(items) => items.into_iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        None => value.members(),
    }
}
