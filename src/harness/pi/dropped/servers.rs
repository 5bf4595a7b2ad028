//! Finds the MCP servers that pi skips.

use rustc_hash::FxHashMap;

use crate::harness::Loader;
use crate::harness::dropped::servers::{self, Dialect};
use crate::harness::dropped::shape::Shape::{self, *};
use crate::harness::dropped::shape::{TEXT_MAP, TEXTS};
use crate::harness::dropped::{Fault, quoted};
use crate::harness::pi::settings::{self, Settings};
use crate::model::Scope;
use crate::platform::path;
use crate::text::is_one_of;
use crate::text::json::Json;

const SERVER: Shape = Table(&[
    ("type", OneOf("stdio http streamable-http")),
    ("enabled", Boolean),
    ("timeout", Number),
    ("exposure", OneOf("codemode deferred direct hidden codemode-deferred")),
]);
const LOCAL: Shape = Table(&[("command", Required(&Text)), ("args", TEXTS), ("env", TEXT_MAP), ("cwd", Text)]);
const REMOTE: Shape = Table(&[("url", Required(&Text)), ("headers", TEXT_MAP)]);

/// A project's entry with only these keys changes one of the user's own servers.
const OVERRIDES: &str = "enabled exposure toolExposure";

pub fn report(loader: &mut Loader, settings: &Settings) {
    let Some(config) = settings::read_object(loader, &path::join(&settings.base, "mcp.json")) else { return };
    let mut names = FxHashMap::default();
    let fault = &mut |name: &str, server: &Json| {
        fault_in(name, server, settings.scope).or_else(|| {
            let first = names.entry(name.replace('-', "_")).or_insert_with(|| name.to_owned());
            let cause = format!("its name differs from {} only in `-` and `_`", quoted(first));
            (first != name).then(|| Fault::new(server, cause, "Rename one of them."))
        })
    };
    servers::report(loader, &config, Dialect { agent: "pi", disable: "Write \"enabled\": false.", fault });
}

fn fault_in(name: &str, server: &Json, scope: Scope) -> Option<Fault> {
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
        let cause = "its name may have only ASCII letters, digits, `-` and `_`";
        return Some(Fault::new(server, cause, "Rename the server."));
    }
    let is_override = scope == Scope::Project && server.members().iter().all(|(key, _)| is_one_of(OVERRIDES, key));
    SERVER.first_fault(server).or_else(|| match server.text_at("type").as_deref() {
        _ if is_override => None,
        Some("stdio") => LOCAL.first_fault(server),
        None if server.get("url").is_none() => LOCAL.first_fault(server),
        _ => REMOTE.first_fault(server),
    })
}
