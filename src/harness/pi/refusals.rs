//! Detects command lines that pi would reject.

use super::flags::Flags;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::LoadErrorKind;
use crate::platform::path;

pub fn check(pi: &Pi, loader: &mut Loader) {
    let (flags, version) = (&pi.flags, &pi.install.version);
    let newer = [
        ("--agent-dir", flags.agent_dir.is_some(), Feature::AgentDirFlag),
        ("--no-mcp", flags.no_mcp, Feature::NoMcpFlag),
    ];
    for (flag, _, feature) in newer.into_iter().filter(|(_, given, feature)| *given && !feature.is_in(version)) {
        let cause = format!("pi {} does not have {flag}, which was added in {}", version, feature.since());
        loader.refuse(None, cause, "Remove the flag, or choose a newer pi with --pi.");
    }
    if flags.agent_dir.as_deref() == Some("") {
        loader.refuse(None, "--agent-dir is empty", "Pass a folder after --agent-dir.");
    }
    if let Some(flag) = &flags.joined_with_equals {
        loader.refuse(None, format!("it does not accept {flag}=VALUE"), &format!("Write {flag} VALUE, with a space."));
    }
    if flags.provider.is_some() && flags.model.is_none() && Feature::ProviderNeedsModel.is_in(version) {
        loader.refuse(None, "--provider needs --model", "Add --model, or remove --provider.");
    }
    values(flags, loader);
    sessions(flags, loader);
    attachments(pi, loader);
}

fn values(flags: &Flags, loader: &mut Loader) {
    let choices = [
        ("--mode", &flags.mode, ["text", "json", "rpc"].as_slice()),
        ("--tui-mode", &flags.tui_mode, &["regular", "fullscreen"]),
    ];
    for (flag, given, allowed) in choices {
        if let Some(value) = given.as_deref().filter(|value| !allowed.contains(value)) {
            loader.refuse(None, format!("there is no {flag} {value}"), &format!("Use one of {}.", allowed.join(", ")));
        }
    }
    if flags.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
        loader.refuse(None, "--name is empty", "Pass a name after --name.");
    }
    if flags.api_key.is_some() && flags.model.is_none() && flags.models.is_none() {
        loader.refuse(None, "--api-key needs a model", "Add --model.");
    }
    if let Some(bundle) = flags.unknown.iter().find(|flag| !flag.starts_with("--")) {
        loader.refuse(None, format!("unknown option `{bundle}`"), "Separate each flag and each value with a space.");
    }
}

fn attachments(pi: &Pi, loader: &mut Loader) {
    let words = pi.flags.messages.iter().chain(pi.flags.print.iter().flatten());
    for name in words.filter_map(|word| word.strip_prefix('@')) {
        let file = path::resolve(loader.cwd, &path::expand(name, pi.home()));
        if pi.flags.mode.as_deref() == Some("rpc") {
            loader.refuse(None, "@file cannot be used with --mode rpc", "Remove one of the two.");
        } else if !loader.disk.exists(&file) {
            loader.refuse(
                None,
                format!("the attachment @{name} was not found: {file} does not exist"),
                "Correct the path.",
            );
        }
    }
}

/// Checks unknown flags. Call this after the extensions are known, because an extension can add a flag.
pub fn check_unknown(flags: &Flags, loader: &mut Loader) {
    let unknown: Vec<_> = flags.unknown.iter().map(String::as_str).filter(|flag| flag.starts_with("--")).collect();
    if unknown.is_empty() {
        return;
    }
    let names = unknown.join("`, `");
    if loader.stack.extensions().next().is_some() {
        loader.assumption(format!("Unknown option `{names}`. pi starts only if one of your extensions adds it."));
    } else {
        let (cause, fix) = (format!("Unknown option `{names}`"), "Use `--help` to list the options.");
        loader.load_error(LoadErrorKind::UnknownOption, None, cause, fix);
    }
}

fn sessions(flags: &Flags, loader: &mut Loader) {
    let earlier =
        [("--session", flags.session.is_some()), ("--continue", flags.r#continue), ("--resume", flags.resume)];
    let earlier = earlier.into_iter().find(|(_, given)| *given).map(|(flag, _)| flag);
    let rivals = [
        ("--fork", &flags.fork, earlier.or(flags.no_session.then_some("--no-session"))),
        ("--session-id", &flags.session_id, earlier),
    ];
    for (flag, given, rival) in rivals {
        if let (Some(_), Some(rival)) = (given, rival) {
            loader.refuse(None, format!("{flag} cannot be used with {rival}"), "Remove one of the two.");
        }
    }
    if earlier.is_some() || flags.fork.is_some() || flags.session_id.is_some() {
        loader.assumption(
            "This is the prompt of a new session. A resumed session keeps its own folder, model and tools.",
        );
    }
}
