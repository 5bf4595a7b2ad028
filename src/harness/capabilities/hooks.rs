//! Reports what hooks run. In the settings, each event has a list of groups, and each group has a list of handlers.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::{Value, is_comment, named, words};
use crate::harness::Loader;
use crate::model::{Capability, CapabilityKind, Trigger};

/// No agent reads a handler that is nested deeper than this.
const DEPTH: usize = 6;

/// Returns each event's name and value. If `hooks` is not a table, all of it is returned as one unknown event.
pub fn events<V: Value>(hooks: &V) -> Vec<(String, V)> {
    let is_table = hooks.items().is_none() && hooks.scalar().is_none();
    if is_table { hooks.members() } else { vec![("an unknown event".to_owned(), hooks.clone())] }
}

/// Reports the hooks of these events, and returns the new capabilities. A handler that is repeated under several events
/// is reported once.
pub fn report<'a>(loader: &'a mut Loader, gated: bool, events: Vec<(String, impl Value)>) -> &'a mut [Capability] {
    let first = loader.stack.capabilities.len();
    let (mut hooks, mut unknown) = (IndexMap::new(), Vec::new());
    for (event, groups) in events.into_iter().filter(|(key, value)| !is_comment(key) || value.scalar().is_none()) {
        for (handler, mut limits) in handlers(groups, Vec::new(), DEPTH) {
            limits.extend(handler.get("if").as_ref().and_then(limit));
            let prompt = handler.get("prompt");
            if let Some(prompt) = &prompt {
                let what = "sends its own prompt to a model, whose answer can steer the session";
                let hook = loader.report_text(gated, prompt, what).started_by(Trigger::Hook, &event);
                hook.kind = CapabilityKind::Redirects;
                hook.matchers.insert((event.clone(), limits.clone()));
            }
            let Some(mut hook) = action(&handler, gated) else {
                unknown.extend(prompt.is_none().then(|| named(format!("hooks.{event}"), &handler)));
                continue;
            };
            let key = (hook.commands.clone(), hook.url.clone(), hook.values.clone(), hook.user_variables.clone());
            let places = std::mem::take(&mut hook.places);
            let (hook, events) = hooks.entry(key).or_insert((hook, IndexSet::new()));
            hook.places.extend(places);
            hook.matchers.insert((event.clone(), limits));
            events.insert(event.clone());
        }
    }
    for (hook, events) in hooks.into_values() {
        loader.stack.capabilities.push_mut(hook).started_by(Trigger::Hook, &events.iter().join(", "));
    }
    loader.report_unknown(gated, unknown);
    &mut loader.stack.capabilities[first..]
}

/// Returns each handler with its matchers. This accepts more shapes than any agent does, so that an unusual shape
/// cannot hide a hook.
fn handlers<V: Value>(value: V, mut matchers: Vec<[u8; 32]>, depth: usize) -> Vec<(V, Vec<[u8; 32]>)> {
    matchers.extend(value.get("matcher").as_ref().and_then(limit));
    let inner = value.items().or_else(|| Some(vec![value.get("hooks")?]));
    let Some(mut inner) = inner.filter(|_| depth > 0) else { return vec![(value, matchers)] };
    // A group can be written as `[matcher, [handlers]]`, where the matcher may be null.
    let is_matcher = |item: &V| item.items().is_none() && item.members().is_empty();
    if matches!(&inner[..], [matcher, list] if is_matcher(matcher) && list.items().is_some()) {
        matchers.extend(limit(&inner.remove(0)));
    }
    let mut found: Vec<_> = inner.into_iter().flat_map(|item| handlers(item, matchers.clone(), depth - 1)).collect();
    // A value with a `type` is a handler. Agents run it even if it also has other keys, such as `hooks`.
    if value.get("type").is_some() {
        found.push((value, matchers));
    }
    found
}

/// Hashes a matcher, so that a long one is not copied for each handler. Returns `None` if it matches everything.
fn limit(matcher: &impl Value) -> Option<[u8; 32]> {
    let text = words(matcher).join(" ");
    (!matches!(text.as_str(), "" | "*")).then(|| Sha256::digest(text).into())
}

fn action(handler: &impl Value, gated: bool) -> Option<Capability> {
    let mut hook = Capability::new(CapabilityKind::RunsCode, gated, Vec::new(), "");
    let arguments = handler.get("args").map(|list| words(&list)).unwrap_or_default();
    // A handler that is only a string counts as a command.
    let bare = handler.scalar().map(|_| ("command".to_owned(), handler.clone()));
    for (key, value) in handler.members().into_iter().chain(bare) {
        match key.as_str() {
            // There may be a variant of `command` for each operating system.
            _ if key.starts_with("command") => hook.commands.push([words(&value), arguments.clone()].concat()),
            "url" => hook.url = Some(words(&value).join(" ")),
            "tool" => (hook.what, hook.values) = ("calls an MCP tool".to_owned(), words(&value)),
            "allowedEnvVars" => hook.user_variables = words(&value),
            _ => continue,
        }
        hook.places.extend(value.places());
    }
    if hook.commands.is_empty() && hook.what.is_empty() {
        hook.kind = CapabilityKind::Redirects;
    }
    (!hook.places.is_empty()).then_some(hook)
}
