//! Finds the agent roles that Codex drops.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::harness::Loader;
use crate::harness::codex::capabilities::files_below;
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::{Layer, Setting};
use crate::harness::codex::schema;
use crate::harness::dropped::shape::Shape::{self, *};
use crate::harness::dropped::shape::{self, TEXTS};
use crate::harness::dropped::{Fault, is_documentation, meant, quoted};
use crate::model::{Cause, FileKind, Location, MisreadingKind, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;
use crate::text::is_one_of;

const EFFECT: &str = "codex drops this role";
const OWN_KEYS: &str = "name description nickname_candidates";
const OWN_FIELDS: Shape = Table(&[("name description", Text), ("nickname_candidates", TEXTS)]);

/// Checks the `[agents.NAME]` tables, and returns the files that they name.
pub fn report_tables(loader: &mut Loader, config: &Config, home: Option<&str>) -> FxHashSet<String> {
    let (mut files, mut faults) = (FxHashSet::default(), Vec::new());
    let roles = config.layers.iter().filter_map(|layer| layer.get("agents")).flat_map(Setting::members);
    for (name, role) in roles.filter(|(_, role)| !role.members().is_empty()) {
        let mut is_described = config
            .layers
            .iter()
            .any(|layer| layer.get("agents").and_then(|roles| roles.get(name)?.get("description")).is_some());
        if let Some(setting) = role.get("config_file")
            && let Some((written, file)) = setting.text().zip(setting.path(home))
        {
            if loader.is_out_of_sight(written, &file) {
                continue;
            }
            if loader.disk.kind(&file) == Kind::Missing {
                let fix = format!(
                    "Correct the path. It is relative to {}, as in \"agents/NAME.toml\".",
                    loader.show(&role.layer.folder)
                );
                faults.push(Fault::new(&setting, "its `config_file` does not exist", fix).with_effect(EFFECT));
                continue;
            }
            is_described |=
                read(loader, &file, role.layer.scope).is_none_or(|layer| layer.get("description").is_some());
            files.insert(file);
        }
        if !is_described {
            faults.push(Fault::new(&role, "it has no `description`", "Say when to use it.").with_effect(EFFECT));
        }
    }
    loader.report_faults(MisreadingKind::IgnoredSetting, faults);
    files
}

/// Checks the role files in an `agents` folder, and returns the valid ones. Files in `named` are left out, because an
/// `[agents.NAME]` table names them and they need fewer keys.
pub fn report_folder(loader: &mut Loader, folder: &str, scope: Scope, named: &FxHashSet<String>) -> Vec<Layer> {
    let mut files = files_below(loader, folder, ".toml");
    files.sort();
    let (mut names, mut accepted) = (FxHashMap::default(), Vec::new());
    for file in files.iter().filter(|file| !named.contains(*file)) {
        let Some(layer) = read(loader, file, scope) else { continue };
        let text = |key: &str| text(layer.top(), key);
        if let Some(key) = ["name", "description", "developer_instructions"].into_iter().find(|key| text(key).is_none())
        {
            let has_other = key == "developer_instructions" && layer.get("instructions").is_some();
            let fix = if has_other {
                format!("Rename `instructions` to `{key}`.")
            } else {
                format!("Add `{key} = \"…\"` at the top.")
            };
            drop_role(loader, file, scope, Fault { place: None, cause: format!("a role needs `{key}`"), fix });
            continue;
        }
        let name = text("name").unwrap_or_default().to_owned();
        if let Some(first) = names.get(&name) {
            let cause = format!("{first} has the same name {}", quoted(&name));
            let place = layer.get("name").and_then(Setting::place);
            drop_role(loader, file, scope, Fault { place, cause, fix: "Give it another `name`.".to_owned() });
        } else {
            names.insert(name, loader.show(file));
            accepted.push(layer);
        }
    }
    for file in loader.paths_in(folder) {
        let Some(stem) = file.strip_suffix(".md").filter(|_| !is_documentation(&file)) else { continue };
        // A Markdown file with the same name as a role is probably that role's source or notes.
        if !loader.disk.exists(&format!("{stem}.toml")) && !names.contains_key(path::name(stem)) {
            let fix = "Write it as a .toml file with `name`, `description` and `developer_instructions`.";
            let skip = Skip::new(Cause::Unsupported, "codex reads roles only from .toml files", fix).lost();
            loader.skip(&file, FileKind::Template, scope, skip);
        }
    }
    accepted
}

/// Reads a role's file. Returns `None` if Codex drops it, or if we cannot read it.
pub fn read(loader: &mut Loader, file: &str, scope: Scope) -> Option<Layer> {
    let fault = match Layer::read(loader, file, scope) {
        Ok(layer) => match fault_in(layer.as_ref()?) {
            Some(fault) => fault,
            None => return layer,
        },
        Err(broken) => Fault { place: Some(*broken.place), cause: broken.cause, fix: broken.fix.to_owned() },
    };
    drop_role(loader, file, scope, fault);
    None
}

/// A role's field, unless it is blank.
pub fn text<'a>(table: Setting<'a>, key: &str) -> Option<&'a str> {
    table.get(key)?.text().map(str::trim).filter(|text| !text.is_empty())
}

fn fault_in(layer: &Layer) -> Option<Fault> {
    let top = layer.top();
    let is_known = |key: &str| is_one_of(OWN_KEYS, key) || shape::field(schema::CONFIG, key).is_some();
    if let Some((key, setting)) = top.members().into_iter().find(|(key, _)| !is_known(key)) {
        let fix = match meant(key, &format!("{OWN_KEYS} {}", shape::names(schema::CONFIG))) {
            Some(right) => format!("Rename it to `{right}`."),
            None => "Remove it. The role's text belongs in `developer_instructions`.".to_owned(),
        };
        return Some(Fault::new(&setting, format!("a role cannot have the key {}", quoted(key)), fix));
    }
    let servers = layer.members_at("mcp_servers");
    let transport = || servers.iter().find_map(|(name, server)| schema::transport_fault(name, &[*server]));
    OWN_FIELDS.first_fault(&top).or_else(|| schema::WHOLE.first_fault(&top)).or_else(transport)
}

fn drop_role(loader: &mut Loader, file: &str, scope: Scope, fault: Fault) {
    let place = fault.place.unwrap_or_else(|| Location::file(file));
    loader.skip(file, FileKind::Template, scope, Skip::new(Cause::Dropped, fault.cause, fault.fix).by(place).lost());
}
