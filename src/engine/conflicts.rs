//! `conflicts`: the offline findings, and a judge's opinions if the user names one.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use itertools::Itertools;

use super::launch::{Choice, Launch};
use super::survey::Survey;
use crate::budget::Tokenizer;
use crate::harness::{Need, registry};
use crate::judge::{self, File, Program, Question};
use crate::model::{Entry, Facts, Finding, Origin, Stack};
use crate::phrase;
use crate::repo::Repo;
use crate::report::{Body, Hearing, Report};
use crate::rules::{self, Job};
use crate::source::{Disk, process};

pub enum Judge {
    /// The user's own agent.
    Agent,
    /// A shell command.
    Command(String),
}

pub struct Options {
    pub all: bool,
    pub judge: Option<Judge>,
    pub time_limit: Duration,
}

pub fn run(choice: &Choice, folder: &Path, options: &Options, tell: &dyn Fn(&str)) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Loading)?;
    let stacks = stacks(&launch, options.all)?;
    let mut report = launch.report(Body::Conflicts(None));
    let context = launch.context(Job::Inspect, None);
    report.findings = rules::run_only(&[rules::content::CONFLICT], &stacks.iter().collect::<Vec<_>>(), &context);
    let entries = stacks.iter().flat_map(|stack| stack.instructions()).map(|(entry, _)| entry);
    report.files = entries.unique_by(|entry| &entry.path).cloned().collect();

    let Some(judge) = &options.judge else { return Ok(report) };
    let withheld = report.files.iter().filter(|entry| entry.origin == Origin::Private);
    let withheld: Vec<_> = withheld.map(|entry| launch.repo.show(&entry.path)).collect();
    if !withheld.is_empty() {
        let names = phrase::some_of(&withheld, 6);
        report.caveats.push(format!("These files are private, so the judge does not see them: {names}."));
    }
    let questions = questions(&stacks, &launch.repo)?;
    let mut program = Program::new(command(judge, &launch)?, options.time_limit, &launch.repo)?;
    let hearing = hear(&mut program, &questions, &mut report.findings, tell);
    rules::sort(&mut report.findings);
    Ok(Report { body: Body::Conflicts(Some(hearing)), ..report })
}

/// What a judge would be sent.
pub fn requests(choice: &Choice, folder: &Path, all: bool) -> Result<Vec<String>> {
    let launch = choice.in_folder(folder, Need::Loading)?;
    Ok(questions(&stacks(&launch, all)?, &launch.repo)?.iter().map(Question::text).collect())
}

fn stacks(launch: &Launch, all: bool) -> Result<Vec<Stack>> {
    let disk = Disk::open(&launch.repo);
    if !all {
        return Ok(vec![launch.load(&disk, None)?]);
    }
    let survey = Survey::of_differing(&*launch.harness, &disk, &Disk::open(&launch.repo).without_ignored());
    launch.require_clear(survey.errors())?;
    Ok(survey.stacks)
}

fn command(judge: &Judge, launch: &Launch) -> Result<std::process::Command> {
    if let Judge::Command(line) = judge {
        return process::shell(line, &launch.repo).context("there is no shell to run --judge-command with");
    }
    let default = || Choice::beside(launch, registry::default(), Need::Loading, None);
    let agent = if launch.harness.user_install().is_some() { launch.clone() } else { default()? };
    let install = agent.harness.user_install().context("no agent can judge; name a judge with --judge-command")?;
    install.judge(&launch.repo, &launch.cwd)
}

fn questions(stacks: &[Stack], repo: &Repo) -> Result<Vec<Question>> {
    let files = |stack: &Stack| stack.instructions().filter_map(|(entry, _)| file(entry, repo)).collect();
    judge::pack(stacks.iter().map(files).collect())
}

fn file(entry: &Entry, repo: &Repo) -> Option<File> {
    let document = entry
        .document
        .clone()
        .filter(|document| entry.origin != Origin::Private && !document.text.trim().is_empty())?;
    let lines = entry.cut().and_then(|cut| cut.lost.line).unwrap_or_else(|| document.line_at(document.text.len()));
    Some(File { path: entry.path.clone(), name: repo.show(&entry.path), document, lines })
}

/// Sends the questions to the judge. Stops at the first failure, because the next request would probably cost as much
/// and fail too.
fn hear(program: &mut Program, questions: &[Question], findings: &mut Vec<Finding>, tell: &dyn Fn(&str)) -> Hearing {
    let tokens = questions.iter().map(|question| Tokenizer::O200kBase.count(&question.text())).sum();
    let mut hearing = Hearing { requests: questions.len(), tokens, answered: 0, dropped: 0, failure: None };
    tell(&format!(
        "Asking the judge: {}, {} in all.",
        phrase::count(questions.len(), "request"),
        phrase::count(tokens, "token")
    ));
    for (number, question) in (1..).zip(questions) {
        tell(&format!("[{number}/{}] {}", questions.len(), question.subject()));
        let (opinions, dropped) = match program.ask(&question.text()).and_then(|output| judge::read(&output, question))
        {
            Ok(answer) => answer,
            Err(error) => {
                hearing.failure = Some(format!("the judge failed on {}: {error:#}", question.subject()));
                break;
            }
        };
        hearing.answered += 1;
        hearing.dropped += dropped;
        for opinion in opinions {
            let places = vec![opinion.later.labelled("later in the prompt"), opinion.earlier.labelled("earlier")];
            let finding = rules::content::CONFLICT.finding(places, format!("in a model's opinion: {}", opinion.why));
            if !findings.iter().any(|known| lines(known) == lines(&finding)) {
                findings.push(finding.with_facts(Facts::Opinion));
            }
        }
    }
    hearing
}

fn lines(finding: &Finding) -> Vec<(&str, Option<usize>)> {
    finding.locations.iter().map(|place| (place.path.as_str(), place.line)).sorted().collect()
}
