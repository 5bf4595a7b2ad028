//! Gets the request that a budget counts. It is either rebuilt from the files and recent sessions, or read from a
//! record.

use anyhow::{Context, Result, bail};

use super::launch::Launch;
use crate::budget::{Counted, Tokenizer};
use crate::harness::{FirstRequest, Given, Loader, Rendered, Session};
use crate::model::{Builder, Cause, Entry, Request, Stack};
use crate::report::LastSession;
use crate::source::Disk;

/// Where the request that is counted comes from.
pub enum Basis {
    /// Today's files, and what recent sessions recorded of extensions and MCP servers.
    Rebuilt,
    LastSession,
    Given(Given),
}

/// A request, with every part that files and sessions can reveal.
pub struct Whole {
    pub request: Request,
    pub builder: Builder,
    pub outline_notice: Option<String>,
    /// The session that the whole request comes from.
    pub session: Option<String>,
    /// The sessions from which parts of a rebuilt request were copied.
    pub lenders: Vec<String>,
    pub last_session: Option<LastSession>,
}

/// Builds or reads the whole request. Also updates the stack's caveats to say what is still unknown.
pub fn whole(launch: &Launch, disk: &Disk, stack: &mut Stack, basis: &Basis, tokenizer: Tokenizer) -> Result<Whole> {
    if !matches!(basis, Basis::Rebuilt) {
        let Session { path, recorded: request, caveats, .. } = recorded(launch, disk, stack, basis)?;
        let diagnostics = &mut stack.diagnostics;
        (diagnostics.is_text_missing, diagnostics.caveats) = (!caveats.is_empty(), caveats);
        diagnostics.until_recorded.clear();
        let (builder, session) = (Builder::Session, Some(path));
        return Ok(Whole { request, builder, outline_notice: None, session, lenders: Vec::new(), last_session: None });
    }
    let Rendered { mut requests, builder, outline_notice } = launch.harness.render(&[stack]);
    let rebuilt = requests.swap_remove(0);
    let last_session = last_session(launch, disk, &rebuilt, tokenizer);
    let (request, lenders) = complete(launch, disk, stack, &rebuilt).unwrap_or((rebuilt, Vec::new()));
    Ok(Whole { request, builder, outline_notice, session: None, lenders, last_session })
}

/// Adds to a rebuilt request what sessions recorded of extensions and MCP servers, and updates the stack's caveats.
/// Returns the new request and the sessions that were used, or `None` if no session was used.
pub fn complete(launch: &Launch, disk: &Disk, stack: &mut Stack, rebuilt: &Request) -> Option<(Request, Vec<String>)> {
    let sessions = launch.harness.sessions().ok().filter(|_| !stack.diagnostics.until_recorded.is_empty())?;
    let completion = sessions.complete(&mut Loader::new(disk, &launch.cwd, None), stack, rebuilt);
    let diagnostics = &mut stack.diagnostics;
    if completion.request.is_some() {
        let answered = std::mem::take(&mut diagnostics.until_recorded);
        diagnostics.caveats.retain(|caveat| !answered.contains(caveat));
    }
    diagnostics.caveats.extend(completion.caveats);
    diagnostics.is_text_missing |= completion.is_text_missing;
    Some((completion.request?, completion.sessions))
}

/// Reads a recorded request. If its session trusted the project, `stack` is replaced with the trusted stack.
fn recorded(launch: &Launch, disk: &Disk, stack: &mut Stack, basis: &Basis) -> Result<Session> {
    let given = if let Basis::Given(given) = basis { Some(given) } else { None };
    let flag = if given.is_some() { "--request" } else { "--last-session" };
    let sessions = launch.harness.sessions().with_context(|| format!("cannot use {flag}"))?;
    let read = |stack: &Stack| sessions.last_session(&mut Loader::new(disk, &launch.cwd, None), stack, given);
    let session = read(stack)?;
    // With `--request`, the flags describe how the agent was started, so they are not an error.
    if given.is_none() && !session.unapplied_flags.is_empty() {
        let flags = session.unapplied_flags.join(" ");
        bail!("--last-session counts a request that was already sent, so it cannot apply {flags}. Remove one of them.");
    }
    let is_withheld = |file: &String| stack.entry(file).and_then(Entry::cause) == Some(Cause::Untrusted);
    let had_trust = session.recorded.sections.iter().filter_map(|section| section.path.as_ref()).any(is_withheld);
    match stack.if_trusted.take_if(|trusted| had_trust && trusted.blocker().is_none()) {
        Some(trusted) => {
            *stack = *trusted;
            read(stack)
        }
        None => Ok(session),
    }
}

pub fn last_session(launch: &Launch, disk: &Disk, expected: &Request, tokenizer: Tokenizer) -> Option<LastSession> {
    let FirstRequest { request, added, provider_tokens } =
        launch.harness.sessions().ok()?.first_request(&Loader::new(disk, &launch.cwd, None), expected)?;
    let counted = Counted::new(request, tokenizer);
    let (tokens, added) = (counted.every_request().tokens, counted.of_parts(&added).tokens);
    Some(LastSession { tokens, added, by_provider: provider_tokens })
}
