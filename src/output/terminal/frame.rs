//! The header above a report, the caveats below it, and error messages.

use owo_colors::Style;

use super::findings;
use super::screen::Screen;
use crate::model::{Builder, Decider};
use crate::phrase;
use crate::report::{Body, Report, TrustGain};

pub fn notice(text: &str) -> String {
    let mut screen = Screen::new();
    screen.titled("notice:", Style::new().yellow().bold(), text);
    screen.finish()
}

/// Formats an error. Long paths and commands are not broken across lines, so that they can be copied.
pub fn error(message: &str) -> String {
    let mut screen = Screen::new();
    screen.break_words = false;
    screen.titled("error:", Style::new().red().bold(), message);
    screen.finish()
}

pub fn harness_name(name: &str, version: Option<&str>) -> String {
    version.map_or(name.to_owned(), |version| format!("{name} {version}"))
}

pub fn header(screen: &mut Screen, report: &Report) {
    let source = match report.harness.builder {
        Builder::Real => ", with its real prompt text",
        Builder::Outline => ", outline only (its built-in text is not shown)",
        Builder::Session => ", with a recorded request",
        Builder::Folded => " (its built-in text is not shown)",
        Builder::None => "",
    };
    screen
        .field("Harness", &format!("{}{source}", harness_name(report.harness.name, report.harness.version.as_deref())));
    screen.field("Folder", &report.repo.show_whole(&report.cwd));
    if let Some(model) = report.model.as_ref().filter(|model| model.known) {
        screen.field("Model", &format!("{}/{}", model.provider, model.id));
    }
    if let Some(trust) = &report.trust {
        let state = match trust.decided_by {
            Decider::NotNeeded | Decider::NoTrustStep => "",
            Decider::Undecided => "not trusted; ",
            _ if trust.trusted => "trusted, by ",
            _ => "not trusted, by ",
        };
        let place = trust
            .place
            .as_ref()
            .map(|place| format!(" ({})", findings::place(&report.repo, place)))
            .unwrap_or_default();
        screen.field("Trust", &format!("{state}{}{place}", trust.reason));
    }
    if let Body::Prompt { with_trust: Some(TrustGain { by, files, tokens }), .. } = &report.body {
        let cost = match *tokens {
            Some((now, then)) if then < now => {
                format!(" and save {} by replacing other text", phrase::count(now - then, "token"))
            }
            // What an extension would add is not known.
            Some((now, then)) if then == now => String::new(),
            Some((now, then)) => format!(" and {}", phrase::count(then - now, "token")),
            None => ", but then the prompt cannot be built. Use it to see why".to_owned(),
        };
        screen.field("", &format!("{by} would add {}{cost}", phrase::count(*files, "file")));
    }
}

pub fn caveats(screen: &mut Screen, report: &Report) {
    if !report.caveats.is_empty() || report.outline_notice.is_some() {
        screen.gap();
    }
    for caveat in &report.caveats {
        screen.titled("caveat:", Style::new().yellow().bold(), caveat);
    }
    if let Some(text) = &report.outline_notice {
        screen.push(notice(text).trim_end());
    }
}
