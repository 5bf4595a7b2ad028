//! Reports the hooks in a project's `hooks.json` or config.

use crate::harness::Loader;
use crate::harness::capabilities::{Value, hooks, named};
use crate::model::{CapabilityKind, MisreadingKind};
use crate::text::is_one_of;
use crate::text::json::Json;

const FIX: &str = "Read what the hook runs before you approve it. Your approval covers the command, \
    but not the contents of a script that it calls.";

pub fn report(loader: &mut Loader, table: &impl Value) {
    // `state` holds approvals, which count only in the user's own config.
    let events = hooks::events(table).into_iter().filter(|(event, _)| event != "state").collect();
    for hook in hooks::report(loader, true, events).iter_mut().filter(|found| found.trigger.is_some()) {
        (hook.kind, hook.is_uncertain, hook.fix) = (CapabilityKind::RunsCode, true, Some(FIX.to_owned()));
        hook.condition = "if you also approve it".to_owned();
    }
}

pub fn in_file(loader: &mut Loader, file: &str) {
    let Some(document) = loader.read_side_file(file) else { return };
    let json = match Json::parse(file, &document) {
        Ok(json) => json,
        Err(error) => {
            let message = format!("codex runs none of these hooks: {}", error.cause);
            let places = vec![error.place.unquoted()];
            return loader.misreading(MisreadingKind::BrokenSettings, places, message, "Correct that line.");
        }
    };
    // Codex's parser also takes a list in place of an object.
    if !json.is_object() {
        return report(loader, &json);
    }
    let others = json.members().into_iter().filter(|(key, _)| !is_one_of("hooks description $schema", key));
    loader.report_unknown(true, others.map(|(key, value)| named(key, &value)).collect());
    if let Some(table) = json.get("hooks") {
        report(loader, &table);
    }
}
