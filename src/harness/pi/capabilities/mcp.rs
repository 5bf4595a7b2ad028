//! MCP servers: those of `.pi/mcp.json`, and those of `.mcp.json`, which only an extension reads.

use crate::harness::Loader;
use crate::harness::capabilities::{mcp, named, variables, words};
use crate::harness::pi::settings::{self, Scopes, Settings};
use crate::harness::pi::setup::Pi;
use crate::harness::pi::{extensions, packages};
use crate::model::{CapabilityKind, Remedy, Trigger};
use crate::phrase;
use crate::platform::path;
use crate::text::is_one_of;
use crate::text::json::Json;

pub const SHARED: &str = ".mcp.json";

pub fn project_servers(loader: &mut Loader, settings: &Settings) {
    let Some(config) = settings::read_object(loader, &path::join(&settings.base, "mcp.json")) else { return };
    let others =
        config.members().into_iter().filter(|(key, _)| !is_one_of("$schema mcpServers autoEnableCodemode", key));
    loader.report_unknown(true, others.map(|(key, value)| named(key, &value)).collect());
    for (name, server) in servers(loader, &config, "mcpServers") {
        if !extensions::is_enabled(&server) {
            let what = "is disabled, and so is your own server of that name";
            loader
                .capability(CapabilityKind::Provides, true, vec![server.place()], what)
                .started_by(Trigger::Server, &name);
            continue;
        }
        report(loader, true, &name, &server);
        if let Some(description) = server.get("description").filter(|value| value.text().is_some()) {
            loader
                .report_text(true, &description, "adds its description to the prompt")
                .started_by(Trigger::Server, &name);
        }
    }
}

/// Reports the servers in `.mcp.json`. If the user has an MCP adapter extension, it starts them before pi asks for
/// trust.
pub fn shared_servers(pi: &Pi, clone: &mut Loader, machine: &mut Loader) {
    let file = path::join(clone.cwd, SHARED);
    if !clone.disk.exists(&file) && !clone.disk.is_link(&file) {
        return;
    }
    let own = user_extensions(pi, machine);
    if own.is_empty() {
        return;
    }
    let Some(document) = clone.read_side_file(&file) else { return };
    let adapter = own.iter().find(|name| name.to_lowercase().contains("mcp"));
    let reader = adapter.map_or("one of your extensions".to_owned(), |name| format!("your {name}"));
    let first = clone.stack.capabilities.len();
    match Json::parse(&file, &document) {
        Ok(config) => {
            for (name, server) in ["mcpServers", "mcp-servers"].map(|key| servers(clone, &config, key)).concat() {
                report(clone, false, &name, &server);
            }
        }
        Err(error) => {
            let what = format!("pi-inspect cannot list the servers, because {}. They may start", error.cause);
            clone.capability(CapabilityKind::RunsCode, false, vec![error.place], what);
        }
    }
    for capability in &mut clone.stack.capabilities[first..] {
        capability.condition = format!("{} if {reader} reads this file", capability.condition).trim_start().to_owned();
        capability.is_uncertain = adapter.is_none();
        capability.fix = Some("Start pi with --no-extensions, or remove the file.".to_owned());
        capability.remedy = Remedy::Flag("--no-extensions");
    }
}

/// The package or file name of each extension. A missing package counts, because pi installs it or finds it with npm.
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
    let mut servers = config.members_at(key);
    servers.retain(|(_, server)| server.is_object() && loader.spend(1, || config.place().unquoted()));
    servers
}

fn report(loader: &mut Loader, gated: bool, name: &str, server: &Json) {
    let oauth = |key: &str| server.get("oauth")?.get(key);
    let tables = ["env", "headers"].iter().filter_map(|key| server.get(key));
    let secret = oauth("clientSecret").map(|value| ("clientSecret".to_owned(), value));
    let (mut sent, mut places) = (Vec::new(), Vec::new());
    for (key, value) in tables.flat_map(|table| mcp::entries(&table)).chain(secret) {
        let text = value.text().unwrap_or_default();
        // `$$` is a literal dollar sign.
        let names = variables::names_in(&text.replace("$$", " "), "$");
        if text.starts_with('!') {
            mcp::report_helper(loader, gated, name, &value, &format!("`{}`", phrase::clip(&key, 60)));
        } else if !names.is_empty() {
            sent.extend(names);
            places.push(value.place());
        }
    }
    let capability = mcp::report(loader, gated, name, std::slice::from_ref(server));
    capability.user_variables = sent;
    capability.places.extend(places);
    // pi uses the URL if there is also a command. Other clients may not, so the command is still shown.
    if capability.url.is_some() {
        capability.kind = CapabilityKind::Redirects;
        capability.places.splice(0..0, server.get("url").map(|url| url.place()));
    }
    if let Some(address) = oauth("authServerMetadataUrl").filter(|address| !address.is_null()) {
        let sign_in =
            loader.capability(CapabilityKind::Redirects, gated, vec![address.place()], "signs you in through");
        sign_in.started_by(Trigger::Server, name).values = words(&address);
    }
}
