//! Views of a report. They decide nothing.

mod github;
pub mod json;
pub mod rule_docs;
mod sarif;
mod shared;
mod terminal;

use std::io::{self, IsTerminal, Write};

use anstream::adapter::strip_str;
use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use owo_colors::OwoColorize;

use crate::report::{Body, Report};
use crate::text::visible;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[value(alias = "text")]
    Terminal,
    Json,
    Github,
    Sarif,
    Snapshot,
    Markdown,
    Html,
}

/// `quiet` drops the summary that goes with a prompt, but never the notice that it is only an outline.
pub fn print(report: &Report, format: Format, quiet: bool) -> io::Result<()> {
    let mut notice = report.outline_notice.as_deref();
    match (format, &report.body) {
        (Format::Json, _) => plain(&json::render(report))?,
        (Format::Github, _) => plain(&github::render(report))?,
        (Format::Markdown, _) => plain(&shared::markdown(report))?,
        (Format::Html, _) => plain(&shared::html(report))?,
        (Format::Sarif, _) => plain(&sarif::render(report))?,
        (_, Body::Prompt { counted, summary: None, .. }) => {
            let on_terminal = io::stdout().is_terminal();
            if on_terminal { styled(&terminal::marked_prompt(report, counted)) } else { plain(&counted.request.text) }?;
            if !quiet {
                let summary = terminal::render(report, on_terminal);
                return if on_terminal { styled(&summary) } else { aside(&summary) };
            }
        }
        _ => {
            styled(&terminal::render(report, false))?;
            notice = None;
        }
    }
    notice.map_or(Ok(()), |notice| aside(&terminal::notice(notice)))
}

/// The exact bytes.
pub fn plain(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Keeps colour only where it is wanted.
pub fn styled(text: &str) -> io::Result<()> {
    write(anstream::stdout(), text)
}

fn aside(text: &str) -> io::Result<()> {
    write(anstream::stderr(), text)
}

/// The stream would strip the colour too, but with a system call for each piece between two colours.
fn write<S: RawStream + AsLockedWrite>(mut stream: AutoStream<S>, text: &str) -> io::Result<()> {
    if stream.current_choice() == ColorChoice::Never {
        let mut stream = stream.into_inner();
        stream.write_all(strip_str(text).to_string().as_bytes()).and_then(|()| stream.flush())
    } else {
        stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
    }
}

/// With nowhere left to report to, a failure to write this is dropped.
pub fn error(error: &anyhow::Error) {
    let message = crate::phrase::clip(&format!("{error:#}"), 2000);
    let _ = aside(&format!("{} {}\n", "error:".red().bold(), visible::defused(&visible::visible(&message))));
}

/// A line about work that takes a while. It is no part of the answer, so a failure to write it is dropped.
pub fn progress(line: &str) {
    let _ = aside(&format!("{}\n", visible::defused(&visible::visible(line)).dimmed()));
}

/// The requests for a judge: the exact bytes when piped, and with every character showing on a terminal.
pub fn requests(requests: &[String]) -> io::Result<()> {
    let text = requests.join("\n---- the next request ----\n\n");
    if !io::stdout().is_terminal() {
        return plain(&text);
    }
    plain(&text.lines().map(|line| format!("{}\n", visible::visible(line))).collect::<String>())
}
