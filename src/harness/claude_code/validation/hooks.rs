//! Finds hooks that Claude Code skips or never runs. If a broken hook is a guard hook (one that can block a tool call),
//! Claude Code ignores the whole settings file.

use super::{permissions, tools};
use crate::harness::dropped::shape::Shape::{self, *};
use crate::harness::dropped::shape::{LIST, TEXTS};
use crate::harness::dropped::{Fault, meant, quoted};
use crate::text::is_one_of;
use crate::text::json::Json;

pub const EVENTS: &str = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit \
    UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact \
    PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated \
    TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded \
    CwdChanged FileChanged DirectoryAdded MessageDisplay PreSkillShellCommand";

const GUARDS: &str = "PreToolUse PermissionRequest";

/// The events whose `matcher` is compared with a tool's name.
const TOOL_EVENTS: &str = "PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied";

/// How many levels of objects we search for guard hooks outside `hooks`. Each level parses its text again.
const SEARCH_DEPTH: usize = 6;

const LAYOUT: &str = r#"Write it as "hooks": {"EVENT": [{"hooks": [{"type": "command", "command": "…"}]}]}."#;

const GROUP: Shape = Table(&[("matcher", Text), ("hooks", Required(&LIST))]);

const HOOK: Shape = Table(&[
    ("type", Required(&OneOf("command prompt agent http mcp_tool"))),
    ("timeout", Positive(f64::INFINITY)),
    ("if statusMessage", Text),
    ("once", Boolean),
]);

const COMMAND: Shape =
    Table(&[("command", Required(&Text)), ("args", TEXTS), ("async", Boolean), ("shell", OneOf("bash powershell"))]);

#[derive(Default)]
pub struct Faults {
    /// Each of these makes Claude Code ignore the whole file.
    pub fatal: Vec<Fault>,
    pub skipped: Vec<Fault>,
}

impl Faults {
    /// Checks the value of the `hooks` key, from a settings file or from a subagent's frontmatter.
    pub fn of(hooks: &Json) -> Self {
        let mut faults = Self::default();
        if let Some(items) = hooks.items().filter(|items| !items.is_empty()) {
            let fault = Fault::new(hooks, "`hooks` is a list, but must be an object with events as its keys", LAYOUT);
            faults.add(fault, items.iter().any(Json::is_object), "these hooks");
        } else if hooks.text().is_some() {
            faults.add(Fault::new(hooks, "`hooks` must be an object", LAYOUT), false, "these hooks");
        }
        for (event, groups) in hooks.members() {
            if is_one_of(EVENTS, &event) {
                faults.check_event(&event, &groups);
            } else if let Some(fault) = misplaced_guard(&groups, SEARCH_DEPTH) {
                faults.fatal.push(fault);
            } else if groups.raw().contains('{') || meant(&event, EVENTS).is_some() {
                let fix = match meant(&event, EVENTS) {
                    Some(right) => format!("Rename it to `{right}`."),
                    None => "Use one of its events, such as PreToolUse, PostToolUse, SessionStart or Stop.".to_owned(),
                };
                let fault = Fault::new(&groups, format!("there is no event {}", quoted(&event)), fix);
                faults.add(fault, false, "these hooks");
            }
        }
        faults
    }

    fn add(&mut self, fault: Fault, is_fatal: bool, what: &str) {
        if is_fatal {
            self.fatal.push(fault);
        } else {
            self.skipped.push(fault.with_effect(&format!("claude-code skips {what}")));
        }
    }

    fn add_under(&mut self, event: &str, fault: Fault) {
        let fault = Fault { cause: format!("under `{event}`, {}", fault.cause), ..fault };
        self.add(fault, is_one_of(GUARDS, event), "this hook");
    }

    fn check_event(&mut self, event: &str, groups: &Json) {
        let Some(items) = groups.items() else {
            if !groups.is_null() {
                self.add_under(event, Fault::new(groups, "the value must be a list", LAYOUT));
            }
            return;
        };
        for group in &items {
            if let Some(fault) = misplaced_guard(group, 1) {
                self.fatal.push(fault);
            } else if group.get("hooks").is_none() {
                self.add_under(event, Fault::new(group, "each entry needs its own `hooks` list", LAYOUT));
            } else if let Some(fault) = GROUP.first_fault(group) {
                self.add_under(event, fault);
            } else {
                self.check_group(event, group);
            }
        }
    }

    fn check_group(&mut self, event: &str, group: &Json) {
        let is_for_tools = is_one_of(TOOL_EVENTS, event);
        let hooks = group.items_at("hooks");
        if let Some(matcher) = group.get("matcher").filter(|_| is_for_tools && !hooks.is_empty())
            && let Some((cause, fix)) = dead_matcher(&matcher.text().unwrap_or_default())
        {
            self.skipped.push(Fault::new(&matcher, format!("this hook never runs: {cause}"), fix));
        }
        for hook in &hooks {
            if let Some(fault) = HOOK.first_fault(hook).or_else(|| own_fields(hook).first_fault(hook)) {
                self.add_under(event, fault);
            } else if let Some(condition) = hook.get("if").filter(has_two_rules) {
                let cause = "this hook never runs: its `if` joins several rules with `|`, but can hold only one";
                self.skipped.push(Fault::new(&condition, cause, "Write one hook for each rule."));
            }
        }
    }
}

fn own_fields(hook: &Json) -> Shape {
    match hook.text_at("type").as_deref() {
        Some("command") => COMMAND,
        Some("http") => Table(&[("url", Required(&Text))]),
        Some("mcp_tool") => Table(&[("server tool", Required(&Text))]),
        _ => Table(&[("prompt", Required(&Text))]),
    }
}

/// Finds guard hooks in a settings file that are not under `hooks`.
pub fn outside(settings: &Json) -> Option<Fault> {
    let others = settings.members().into_iter().filter(|(key, _)| !is_one_of("hooks env mcpServers", key));
    others.into_iter().find_map(|(key, value)| guard(&key, &value).or_else(|| misplaced_guard(&value, SEARCH_DEPTH)))
}

fn misplaced_guard(object: &Json, depth: usize) -> Option<Fault> {
    let deeper = depth.checked_sub(1)?;
    object.members().iter().find_map(|(key, value)| guard(key, value).or_else(|| misplaced_guard(value, deeper)))
}

fn guard(key: &str, value: &Json) -> Option<Fault> {
    let is_empty = || value.is_null() || value.items().is_some_and(|items| items.is_empty());
    (is_one_of(GUARDS, key) && !is_empty())
        .then(|| Fault::new(value, format!("`{key}` is not directly under the top-level `hooks`"), "Move it there."))
}

fn has_two_rules(condition: &Json) -> bool {
    let text = condition.text().unwrap_or_default();
    let mut rules = text.split('|').map(str::trim).filter(|rule| !rule.is_empty());
    rules.clone().count() > 1 && rules.all(|rule| tools::is_known(permissions::split(rule).0))
}

/// The cause and the fix, if a matcher can match no tool.
fn dead_matcher(matcher: &str) -> Option<(String, String)> {
    let is_exact = matcher.chars().all(|letter| letter.is_ascii_alphanumeric() || "_|, -".contains(letter));
    let mut names = matcher.split(['|', ',']).map(str::trim);
    if is_exact {
        let first = names.clone().next()?;
        let right = tools::instead_of(first).filter(|_| names.all(|name| tools::instead_of(name).is_some()))?;
        let fix = format!("Write exact names, such as `{right}`, and join several with `|`.");
        return Some((format!("its `matcher` is {}, which is not a tool's name", quoted(matcher)), fix));
    }
    let is_rule = |text: &str| match permissions::split(text) {
        (tool, Some(pattern)) => {
            tools::is_known(tool) && !matches!(pattern, ".*" | ".*?") && !tools::is_known(&format!("{tool}{pattern}"))
        }
        _ => text.contains("==") || text.starts_with('*'),
    };
    (matcher != "*" && matcher.split('|').all(|part| is_rule(part.trim()))).then(|| {
        let fix = "Put only the tool's name in `matcher`. Put the condition in the hook's `if`, as in Bash(git *).";
        ("`matcher` is compared only with a tool's name, not with its command or file".to_owned(), fix.to_owned())
    })
}
