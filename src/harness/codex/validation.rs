//! Reports settings that stop Codex from starting.

use indexmap::IndexMap;

use super::config::Config;
use super::dropped::{hooks, keys};
use super::layer::Layer;
use super::schema;
use super::setup::Setup;
use crate::harness::Loader;
use crate::harness::dropped::Fault;
use crate::model::{MisreadingKind, Scope};

pub fn check(setup: &Setup, loader: &mut Loader, config: &Config) {
    let (mut fatal, mut servers) = (Vec::new(), IndexMap::<_, Vec<_>>::new());
    for (index, layer) in config.layers.iter().enumerate() {
        // Codex checks the merged settings, so a value that a later layer replaces does no harm.
        let is_replaced = |keys: &[String]| {
            let has = |later: &Layer| keys.iter().try_fold(later.top(), |table, key| table.get(key)).is_some();
            config.layers[index + 1..].iter().any(has)
        };
        let mismatches = schema::WHOLE.mismatches(&layer.top()).into_iter();
        fatal.extend(mismatches.filter(|found| !is_replaced(&found.keys)).map(|found| found.fault));
        for (name, server) in layer.members_at("mcp_servers") {
            servers.entry(name).or_default().push(server);
        }
        if let Some(events) = layer.get("hooks") {
            let faults = hooks::Faults::of(&events);
            fatal.extend(faults.fatal);
            loader.report_faults(MisreadingKind::IgnoredSetting, faults.skipped);
        }
        keys::report(loader, layer);
        if layer.scope != Scope::Project {
            old_profiles(setup, loader, layer);
        }
    }
    // An audit does not load the user's config, which may hold the rest of a server.
    let is_audit = loader.disk.is_sealed() && setup.user.is_some();
    if fatal.is_empty() && !is_audit {
        for (name, layers) in &servers {
            let Some(fault) = schema::transport_fault(name, layers) else { continue };
            // A table with only `enabled` refers to a server in the user's own config, which `check` does not read.
            let is_switch = layers.iter().all(|server| matches!(server.members()[..], [("enabled", _)]));
            if is_switch && setup.user.is_none() {
                let fault = fault.with_effect("codex starts only for users who have this server in their own config");
                loader.report_faults(MisreadingKind::IdleSetting, [fault]);
            } else {
                fatal.push(fault);
            }
        }
    }
    for Fault { place, cause, fix } in fatal {
        loader.refuse(place, cause, &fix);
    }
    if let Some(policy) = config.get("approval_policy").filter(|policy| policy.text() == Some("untrusted")) {
        loader.refuse(policy.place(), "`approval_policy` can no longer be \"untrusted\"", "Remove the setting.");
    }
}

fn old_profiles(setup: &Setup, loader: &mut Loader, layer: &Layer) {
    let fix = "Move the profile's settings to NAME.config.toml beside your config.toml, and pass -p NAME.";
    if let Some(setting) = layer.get("profile") {
        loader.refuse(setting.place(), "the key `profile` is no longer supported", fix);
    }
    if let Some(table) = setup.flags.profile.as_ref().and_then(|name| layer.get("profiles")?.get(name)) {
        loader.refuse(table.place(), "-p no longer supports a `[profiles.NAME]` table", fix);
    }
}
