//! `prompt`: the request of one folder.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::Result;

use super::budget;
use super::launch::Choice;
use super::request::{self, Basis};
use crate::budget::{Counted, Tokenizer};
use crate::harness::Need;
use crate::model::{Cause, Stack};
use crate::report::{Body, Report, Summary, TrustGain};
use crate::rules::{self, Job};
use crate::source::Disk;

/// With `summary`, the report also has the whole request's tokens by owner. `summary` says where that request comes
/// from.
pub fn run(choice: &Choice, folder: &Path, tokenizer: Tokenizer, summary: Option<&Basis>) -> Result<Report> {
    rules::warm_up(Job::Inspect);
    let launch = choice.in_folder(folder, Need::Request)?;
    let disk = Disk::open(&launch.repo);
    // One thread loads the files and judges them, while the other starts the builder and then renders.
    let loaded = OnceLock::new();
    let load = || loaded.get_or_init(|| launch.explain(&disk)).as_ref().ok();
    let render = || {
        launch.harness.prepare();
        let stack = load()?;
        let trusted = stack.if_trusted.as_deref().filter(|trusted| withheld(stack) > 0 && trusted.blocker().is_none());
        let stacks: Vec<&Stack> = [stack].into_iter().chain(trusted).collect();
        let rendered = launch.harness.render(&stacks);
        let last_session = request::last_session(&launch, &disk, &rendered.requests[0], tokenizer);
        Some((Counted::all(rendered.requests, tokenizer), last_session, rendered.builder, rendered.outline_notice))
    };
    let judge = || Some(launch.findings(&[load()?], &launch.context(Job::Inspect, None), &disk));
    let (rendered, findings) = rayon::join(render, judge);
    let mut stack = loaded.into_inner().expect("both sides load the files")?;
    let ((mut counted, mut last_session, mut builder, mut outline_notice), findings) =
        rendered.zip(findings).expect("the files were loaded");

    let withheld = withheld(&stack);
    let tokens = counted.get(1).map(|then| (counted[0].every_request().tokens, then.every_request().tokens));
    let by = launch.harness.profile().advice.trust;
    let with_trust = (withheld > 0).then_some(TrustGain { by, files: withheld, tokens });
    let counted = counted.swap_remove(0);
    let other_request = match summary {
        None => None,
        Some(Basis::Rebuilt) => {
            request::complete(&launch, &disk, &mut stack, &counted.request).map(|(request, _)| request)
        }
        Some(basis) => {
            let whole = request::whole(&launch, &disk, &mut stack, basis, tokenizer)?;
            (builder, outline_notice, last_session) = (whole.builder, whole.outline_notice, whole.last_session);
            Some(whole.request)
        }
    };
    let summary = summary.map(|_| {
        let other = other_request.map(|request| Counted::new(request, tokenizer));
        let (owners, _) = budget::owners(&launch, &disk, &stack, other.as_ref().unwrap_or(&counted));
        Box::new(Summary { owners, counted: other })
    });
    let body = Body::Prompt { counted, with_trust, last_session, summary };
    Ok(launch.report(body).about(stack, findings).rendered(builder, outline_notice))
}

fn withheld(stack: &Stack) -> usize {
    stack.files.iter().filter(|entry| entry.cause() == Some(Cause::Untrusted)).count()
}
