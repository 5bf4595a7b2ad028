//! Prints a report in each output format. No analysis happens here.

mod github;
pub mod json;
pub mod pager;
mod patch;
pub mod rule_docs;
mod sarif;
mod shared;
mod terminal;

use std::io::{self, IsTerminal, Write};

use anstream::adapter::strip_str;
use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use owo_colors::OwoColorize;

use crate::repo::Repo;
use crate::report::{Body, Report};
use crate::text::{secrets, visible};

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
    Patch,
}

/// `quiet` omits the summary that follows a prompt. The notice that a prompt is only an outline is always printed.
pub fn print(report: &Report, format: Format, quiet: bool) -> io::Result<()> {
    let repo = &report.repo;
    let document = |text: String| if pager::show(&text, repo) { Ok(()) } else { plain(&text) };
    match (format, &report.body) {
        (Format::Json, _) => document(json::render(report))?,
        (Format::Github, _) => document(github::render(report))?,
        (Format::Markdown, _) => document(shared::markdown(report))?,
        (Format::Html, _) => document(shared::html(report))?,
        (Format::Patch, _) => return print_patch(report),
        (Format::Sarif, _) => document(sarif::render(report))?,
        (_, Body::Prompt { counted, summary: None, .. }) if io::stdout().is_terminal() => {
            let prompt = terminal::marked_prompt(report, counted);
            if !quiet {
                return paged(&(prompt + &terminal::render(report, true)), repo);
            }
            paged(&prompt, repo)?;
        }
        (_, Body::Prompt { counted, summary: None, .. }) => {
            plain(&counted.request.text)?;
            if !quiet {
                return aside(&terminal::render(report, false));
            }
        }
        _ => return paged(&terminal::render(report, false), repo),
    }
    report.outline_notice.as_deref().map_or(Ok(()), |notice| aside(&terminal::notice(notice)))
}

fn print_patch(report: &Report) -> io::Result<()> {
    let Some(made) = &report.patch else { return Ok(()) };
    let diff = patch::render(&made.files, &made.root);
    // A terminal would act on the control characters in a file's text.
    if io::stdout().is_terminal() {
        plain(&diff.lines().map(|line| format!("{}\n", visible::visible(line))).collect::<String>())?;
    } else {
        plain(&diff)?;
    }
    aside(&terminal::patch::summary(report, made))
}

/// Writes the text to standard output unchanged.
pub fn plain(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes())?;
    out.flush()
}

/// Writes styled text to the pager or to standard output. The pager is never a program from `repo`.
pub fn paged(text: &str, repo: &Repo) -> io::Result<()> {
    let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let text = if has_colour { text } else { &strip_str(text).to_string() };
    if pager::show(text, repo) { Ok(()) } else { write(anstream::stdout(), text) }
}

fn aside(text: &str) -> io::Result<()> {
    write(anstream::stderr(), text)
}

/// Strips colors first if they are not wanted. The stream could do that too, but makes a system call for each piece.
fn write<S: RawStream + AsLockedWrite>(mut stream: AutoStream<S>, text: &str) -> io::Result<()> {
    if stream.current_choice() == ColorChoice::Never {
        let mut stream = stream.into_inner();
        stream.write_all(strip_str(text).to_string().as_bytes()).and_then(|()| stream.flush())
    } else {
        stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
    }
}

/// A failure to write the error is ignored, because there is nowhere else to report it.
pub fn error(error: &anyhow::Error) {
    // Errors name flags such as `--api-key` in their sentences, so only URLs are masked.
    let mask_url = |word: &str| if word.contains("://") { secrets::hide(word) } else { word.to_owned() };
    let message: String = format!("{error:#}").split_inclusive(' ').map(mask_url).collect();
    let message = crate::phrase::clip(&message, 2000);
    let _ = aside(&terminal::error(&message));
}

/// Reports progress on standard error. It is not part of the result, so a failure to write it is ignored.
pub fn progress(line: &str) {
    let _ = aside(&format!("{}\n", visible::defused(&visible::visible(line)).dimmed()));
}
