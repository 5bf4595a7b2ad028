//! The steps that make a request smaller.

use itertools::Itertools;
use owo_colors::Style;

use super::tables::percent;
use crate::budget::plan::{self, Paste, Step};
use crate::model::Edit;
use crate::output::terminal::screen::Screen;
use crate::phrase::{self, number};
use crate::report::{Budget, Report};

/// A terminal has no use for more; JSON has them all.
const STEPS_SHOWN: usize = 100;
const MARGIN: &str = "     ";

pub fn show(screen: &mut Screen, report: &Report, budget: &Budget) {
    let (plan, whole) = (&budget.plan, budget.counted.every_request().tokens);
    match plan.target {
        Some(target) if target >= whole => {
            return screen
                .heading(&format!("At {}, the request meets the target already.", phrase::count(whole, "token")));
        }
        Some(target) if plan.falls_short() => {
            screen.heading(&format!("From {} tokens towards {}, which is out of reach", number(whole), number(target)));
            let others = phrase::count(budget.counted.not_users().tokens, "token");
            screen.wrapped("", &format!("Besides your text, the request has {others}."), Style::new());
        }
        Some(target) => {
            screen.heading(&format!("From {} tokens to {}, the least harm first", number(whole), number(target)))
        }
        None if plan.steps.is_empty() => return,
        None => screen.heading("Top steps"),
    }
    for (rank, step) in (1..).zip(&plan.steps).take(STEPS_SHOWN) {
        one(screen, report, rank, step);
    }
    if let Some(rest @ 1..) = plan.steps.len().checked_sub(STEPS_SHOWN) {
        let rest = format!("… and {}; --format json gives them all.", phrase::count(rest, "more step"));
        screen.wrapped(MARGIN, &rest, Style::new().dimmed());
    }
    let left = format!("{}, {} of today's", phrase::count(plan.remaining, "token"), percent(plan.remaining, whole));
    let outcome = match plan.target {
        None => format!("That leaves {left}. `--target 60%` plans a whole cut."),
        Some(_) if plan.falls_short() => format!("The nearest is {left}."),
        Some(_) => format!("That leaves {left}."),
    };
    screen.gap();
    screen.wrapped("", &outcome, Style::new());
    let deletions = plan.steps.iter().flat_map(|step| &step.edits).filter(|edit| matches!(edit, Edit::Lines { .. }));
    if !deletions.filter_map(Edit::file).all_unique() {
        screen.wrapped("", "Line numbers are today's, so edit each file from its end.", Style::new().dimmed());
    }
    if budget.last_session.is_some_and(|session| session.added > 0) {
        screen.wrapped("", "Add --last-session to plan for extensions and MCP servers too.", Style::new());
    }
}

fn one(screen: &mut Screen, report: &Report, rank: usize, step: &Step) {
    let about = if step.is_estimate { "about " } else { "" };
    let title = format!("{about}{}: {}", phrase::count(step.size.tokens, "token"), step.what);
    screen.hanging(&format!("{rank:>3}. "), MARGIN.len(), &title, Style::new());
    screen.wrapped(MARGIN, if step.edits.is_empty() { &step.how } else { &step.advice }, Style::new().dimmed());
    for Paste { place, text } in plan::pastes(&step.edits, &report.repo) {
        screen.wrapped(MARGIN, &place, Style::new().dimmed());
        for line in text.iter().flat_map(|text| text.lines()) {
            screen.verbatim("       ", line, Style::new().cyan());
        }
    }
}
