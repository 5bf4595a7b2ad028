//! `prompt`: the request of one folder.

use std::path::Path;

use anyhow::Result;

use super::budget;
use super::launch::Choice;
use crate::budget::{Counted, Tokenizer};
use crate::harness::Need;
use crate::model::{Cause, Stack};
use crate::report::{Body, Report, TrustGain};
use crate::rules::{self, Job};
use crate::source::Disk;

pub fn run(choice: &Choice, folder: &Path, tokenizer: Tokenizer, summary_only: bool) -> Result<Report> {
    rules::warm_up();
    let launch = choice.in_folder(folder, Need::Request)?;
    let disk = Disk::open(&launch.repo);
    let stack = launch.explain(&disk)?;
    let withheld = stack.files.iter().filter(|entry| entry.cause() == Some(Cause::Untrusted)).count();
    let trusted = stack.if_trusted.as_deref().filter(|trusted| withheld > 0 && trusted.blocker().is_none());
    let render = || {
        let stacks: Vec<&Stack> = [&stack].into_iter().chain(trusted).collect();
        let rendered = launch.harness.render(&stacks);
        let last_session = budget::last_session(&launch, &disk, &rendered.requests[0], tokenizer);
        (Counted::all(rendered.requests, tokenizer), last_session, rendered.builder, rendered.outline_notice)
    };
    let judge = || launch.findings(&[&stack], &launch.context(Job::Inspect, None), &disk);
    let ((mut counted, last_session, builder, outline_notice), findings) = rayon::join(render, judge);

    let tokens = counted.get(1).map(|then| (counted[0].every_request().tokens, then.every_request().tokens));
    let by = launch.harness.profile().advice.trust;
    let with_trust = (withheld > 0).then_some(TrustGain { by, files: withheld, tokens });
    let counted = counted.swap_remove(0);
    let summary = summary_only.then(|| budget::owners(&launch, &disk, &stack, &counted).0);
    let body = Body::Prompt { counted, with_trust, last_session, summary };
    Ok(launch.report(body).about(stack, findings).rendered(builder, outline_notice))
}
