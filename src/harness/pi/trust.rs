//! Decides whether pi trusts the project, and so uses its settings, prompts, skills and extensions.

use super::settings::Scopes;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::{Decider, Location, Purpose, Trust};
use crate::platform::path;
use crate::text::json::Json;

/// The names in the project's `.pi` folder that need trust. Used when the install's own list cannot be read.
const GATED: [&str; 7] =
    ["settings.json", "extensions", "skills", "prompts", "themes", "SYSTEM.md", "APPEND_SYSTEM.md"];

pub fn decide(pi: &Pi, loader: &mut Loader, scopes: &Scopes) -> Trust {
    let plain =
        |trusted, decided_by, reason: &str| Trust { trusted, decided_by, reason: reason.to_owned(), place: None };
    let flag = (pi.flags.approve || pi.flags.no_approve).then_some(pi.flags.approve);
    if let Some(trusted) = loader.assumed_trust.or(flag) {
        return plain(trusted, Decider::Flag, if trusted { "--approve" } else { "--no-approve" });
    }
    let needed = is_needed(pi, loader);
    let stored = (needed || pi.has(Feature::TrustStoreAlwaysRead)).then(|| stored_decision(pi, loader)).flatten();
    if let Some(stored) = stored {
        return stored;
    }
    if !needed {
        return plain(true, Decider::NotNeeded, "nothing here needs trust");
    }
    let default = scopes.global.as_ref().and_then(|global| global.get("defaultProjectTrust"));
    match default.and_then(|value| Some((value.text()?, value.place()))) {
        Some((value, place)) if value == "always" || value == "never" => Trust {
            trusted: value == "always",
            decided_by: Decider::Default,
            reason: format!("your defaultProjectTrust of \"{value}\""),
            place: Some(place.unquoted()),
        },
        _ => plain(
            false,
            Decider::Undecided,
            "a non-interactive pi skips the project's resources, and an interactive one would ask you",
        ),
    }
}

fn is_needed(pi: &Pi, loader: &Loader) -> bool {
    let (disk, project) = (loader.disk, pi.project_dir(loader.cwd));
    let mut gated: Vec<&str> = match &pi.needs_trust {
        Some(names) => names.iter().map(String::as_str).collect(),
        None => GATED.into_iter().chain(pi.has(Feature::BuiltInExtensions).then_some("mcp.json")).collect(),
    };
    // `commands` needs trust too, because pi renames it to `prompts` before it asks.
    gated.push("commands");
    let real_home = pi.shell_home().map(|home| disk.real(home));
    let has_skills = |folder: &str| {
        !real_home.as_ref().is_some_and(|home| path::equal(home, folder))
            && disk.exists(&path::join(folder, ".agents/skills"))
    };
    gated.iter().any(|name| disk.exists(&path::join(&project, name)))
        || path::ancestors(&disk.real(loader.cwd)).any(has_skills)
}

fn stored_decision(pi: &Pi, loader: &mut Loader) -> Option<Trust> {
    let entries = read_store(loader, &path::join(&pi.agent_dir(loader.cwd)?, "trust.json"))?;
    let names = |key: &str, folder: &str| {
        if pi.has(Feature::TrustStoreAlwaysRead) {
            path::equal(&path::resolve(loader.cwd, key), folder)
        } else {
            key == folder
        }
    };
    let cwd = loader.disk.real(loader.cwd);
    path::ancestors(&cwd).find_map(|folder| {
        let (trusted, value) = entries
            .iter()
            .filter(|(key, _)| names(key, folder))
            .find_map(|(_, value)| Some((value.boolean()?, value)))?;
        let (decided_by, reason) = if folder == cwd {
            (Decider::Stored, "the stored decision for this folder".to_owned())
        } else {
            (Decider::Inherited, format!("the stored decision for {}", loader.disk.repo.show_whole(folder)))
        };
        // Do not quote the line, because it may name the user's other projects.
        Some(Trust { trusted, decided_by, reason, place: Some(value.place().unquoted()) })
    })
}

fn read_store(loader: &mut Loader, file: &str) -> Option<Vec<(String, Json)>> {
    if !loader.disk.exists(file) {
        return None;
    }
    loader.consult(file, Purpose::TrustStore);
    let (cause, place) = match loader.read(file).map(|document| Json::parse_object(file, &document)) {
        Err(error) => (error.to_string(), Location::file(file)),
        Ok(Err(error)) => (error.cause, error.place),
        Ok(Ok(json)) => {
            let entries = json.members();
            match entries.iter().find(|(_, value)| value.boolean().is_none() && !value.is_null()) {
                Some((_, value)) => ("a value is not true, false or null".to_owned(), value.place()),
                None => return Some(entries),
            }
        }
    };
    loader.refuse(Some(place.unquoted()), cause, "Fix the file, or delete it and let pi ask again.");
    None
}
