//! Finds the hooks that Codex skips, in `hooks.json` or in the config.

use crate::harness::Loader;
use crate::harness::dropped::shape::Shape::{self, *};
use crate::harness::dropped::shape::{LIST, Node, Value};
use crate::harness::dropped::{Fault, meant, quoted};
use crate::model::{Location, MisreadingKind};
use crate::text::is_one_of;
use crate::text::json::Json;

const EVENTS: &str = "PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart SessionEnd \
    UserPromptSubmit SubagentStart SubagentStop Stop Interrupt";

/// Codex does not use the `matcher` of these events.
const UNMATCHED_EVENTS: &str = "UserPromptSubmit Stop Interrupt";

const GROUP: Shape = Table(&[("matcher", Either(&[Text, Null])), ("hooks", LIST)]);
const HOOK: Shape = Table(&[("type", Required(&OneOf("command mcp_tool prompt agent")))]);
const COMMAND: Shape = Table(&[("command", Required(&Text)), ("timeout", Either(&[Whole(0), Null]))]);

#[derive(Default)]
pub struct Faults {
    /// Mistakes that make Codex ignore all of `hooks.json`. In the config, the same mistakes stop Codex from starting.
    pub fatal: Vec<Fault>,
    pub skipped: Vec<Fault>,
}

impl Faults {
    pub fn of(events: &impl Node) -> Self {
        let mut faults = Self::default();
        let Value::Table(events) = events.value() else { return faults };
        // `state` holds the user's approvals.
        for (event, groups) in events.iter().filter(|(event, _)| event != "state") {
            match (is_one_of(EVENTS, event), groups.value()) {
                (true, Value::List(groups)) => groups.iter().for_each(|group| faults.check_group(event, group)),
                (true, _) => {
                    let fix = format!("Put its entries in square brackets. In TOML, write [[hooks.{event}]].");
                    faults.fatal.push(Fault::new(groups, format!("`{event}` must be a list"), fix));
                }
                (false, Value::List(items)) if items.is_empty() => {}
                (false, _) => {
                    let fix = match meant(event, EVENTS) {
                        Some(right) => format!("Rename it to `{right}`."),
                        None => format!("Use one of its events: {}.", EVENTS.replace(' ', ", ")),
                    };
                    faults.skip(groups, &format!("there is no event {}", quoted(event)), &fix);
                }
            }
        }
        faults
    }

    fn skip(&mut self, at: &impl Node, cause: &str, fix: &str) {
        self.skipped.push(Fault::new(at, cause, fix).with_effect("codex skips this hook"));
    }

    fn check_group(&mut self, event: &str, group: &impl Node) {
        let (matcher, hooks) = match (group.value(), GROUP.first_fault(group)) {
            (Value::List(pair), _) => (pair.first().cloned(), pair.get(1).cloned()),
            (_, Some(fault)) => return self.fatal.push(fault),
            _ => (group.get("matcher"), group.get("hooks")),
        };
        let Some(Value::List(hooks)) = hooks.map(|hooks| hooks.value()) else {
            if group.get("command").or_else(|| group.get("type")).is_some() {
                self.skip(group, "each entry of an event needs its own `hooks` list", "Put the hook in that list.");
            }
            return;
        };
        if let Some(matcher) = matcher.filter(|_| !is_one_of(UNMATCHED_EVENTS, event))
            && text(&matcher).is_some_and(|pattern| !is_matcher(&pattern))
        {
            let fix = "Match a tool's name, as in `Bash|apply_patch`, or write `*` for all tools.";
            self.skip(&matcher, "its `matcher` is not a valid regular expression", fix);
        }
        for hook in &hooks {
            let kind = hook.get("type").and_then(|kind| text(&kind)).unwrap_or_default();
            let shape = if kind == "command" { COMMAND } else { HOOK };
            if let Some(fault) = shape.first_fault(hook) {
                self.fatal.push(Fault { cause: format!("in a `{event}` hook, {}", fault.cause), ..fault });
            } else if is_one_of("prompt agent", &kind) {
                self.skip(hook, &format!("hooks of type `{kind}` are not supported"), "Write it as a `command` hook.");
            } else if hook.get("command").and_then(|command| text(&command)).is_some_and(|line| line.trim().is_empty())
            {
                self.skip(hook, "its `command` is empty", "Add the command, or remove the hook.");
            }
        }
    }
}

fn text(node: &impl Node) -> Option<String> {
    if let Value::Text(text) = node.value() { Some(text) } else { None }
}

fn is_matcher(pattern: &str) -> bool {
    pattern == "*" || regex_syntax::ast::parse::Parser::new().parse(pattern).is_ok()
}

pub fn report_file(loader: &mut Loader, file: &str) {
    let Some(document) = loader.read_side_file(file).filter(|document| !document.text.trim().is_empty()) else {
        return;
    };
    let at =
        |place: Location, cause: &str, fix: &str| Fault { place: Some(place), cause: cause.into(), fix: fix.into() };
    let fatal = match Json::parse(file, &document) {
        _ if document.had_bom => {
            vec![at(Location::file(file), "it starts with a byte order mark", "Save it as UTF-8 without a BOM.")]
        }
        Err(error) => vec![at(error.place.unquoted(), &error.cause, "Correct that line.")],
        Ok(json) => {
            let mut faults = json.get("hooks").map(|events| Faults::of(&events)).unwrap_or_default();
            faults.fatal.extend(Table(&[("hooks", Table(&[]))]).first_fault(&json));
            for (key, value) in json.members().into_iter().filter(|(key, _)| !is_one_of("hooks description", key)) {
                let fix = if is_one_of(EVENTS, &key) { "Move it into `hooks`." } else { "Remove that key." };
                faults.fatal.push(Fault::new(
                    &value,
                    "only `hooks` and `description` are allowed at the top level",
                    fix,
                ));
            }
            if faults.fatal.is_empty() {
                return loader.report_faults(MisreadingKind::IgnoredSetting, faults.skipped);
            }
            faults.fatal
        }
    };
    let voided = fatal.into_iter().map(|fault| fault.with_effect("codex runs none of these hooks"));
    loader.report_faults(MisreadingKind::VoidSettings, voided);
}
