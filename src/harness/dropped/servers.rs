//! Reports the entries of a JSON file of MCP servers that an agent skips.

use super::{Fault, quoted};
use crate::harness::Loader;
use crate::model::MisreadingKind;
use crate::text::json::Json;

const KEY: &str = "mcpServers";

pub struct Dialect<'a> {
    pub agent: &'a str,
    /// How to switch one server off, as a sentence.
    pub disable: &'a str,
    /// Why the agent skips the server with this name.
    pub fault: &'a mut dyn FnMut(&str, &Json) -> Option<Fault>,
}

pub fn report(loader: &mut Loader, config: &Json, dialect: Dialect) {
    let Dialect { agent, disable, fault } = dialect;
    let mut faults = Vec::from_iter(
        misplaced(config).map(|fault| fault.with_effect(&format!("{agent} starts none of these MCP servers"))),
    );
    for (name, server) in config.members_at(KEY) {
        // JSON has no comments, so people write them as keys.
        if !server.is_object() && name.starts_with(['/', '_', '$', '#']) {
            continue;
        }
        if let Some(fault) = fault(&name, &server) {
            faults.push(fault.with_effect(&format!("{agent} skips the MCP server {}", quoted(&name))));
        } else if let Some(flag) = server.get("disabled").filter(|flag| flag.boolean() == Some(true))
            && server.get("enabled").and_then(|enabled| enabled.boolean()) != Some(false)
        {
            faults.push(Fault::new(&flag, format!("{agent} ignores `disabled`, and still starts the server"), disable));
        }
    }
    loader.report_faults(MisreadingKind::IgnoredSetting, faults);
}

/// Finds servers that are not in an object under the right key.
fn misplaced(config: &Json) -> Option<Fault> {
    if let Some(servers) = config.get(KEY) {
        let fix = "Write it as an object, with each server under its name.";
        let is_wrong = !servers.is_object() && servers.raw().contains('{');
        return is_wrong.then(|| Fault::new(&servers, format!("`{KEY}` must be an object"), fix));
    }
    let is_server = |value: &Json| value.get("command").or_else(|| value.get("url")).is_some();
    for (key, value) in config.members() {
        if is_server(&value) {
            return Some(Fault::new(&value, format!("they are not under `{KEY}`"), format!("Move them into `{KEY}`.")));
        }
        if value.members().iter().any(|(_, inner)| is_server(inner)) {
            let cause = format!("they are under {} instead of `{KEY}`", quoted(&key));
            return Some(Fault::new(&value, cause, format!("Rename the key to `{KEY}`.")));
        }
    }
    None
}
