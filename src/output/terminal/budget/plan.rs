//! The steps that make a request smaller.

use itertools::Itertools;
use owo_colors::Style;

use super::tables::percent;
use crate::budget::plan::{self, Paste, Step};
use crate::model::Adjustment;
use crate::output::terminal::screen::Screen;
use crate::phrase::{self, number};
use crate::report::{Budget, Report};

/// The most steps that the terminal shows. The JSON output has all of them.
const STEPS_SHOWN: usize = 100;
const MARGIN: &str = "     ";

pub fn show(screen: &mut Screen, report: &Report, budget: &Budget) {
    let (plan, whole) = (&budget.plan, budget.counted.every_request().tokens);
    match plan.target {
        Some(target) if target >= whole => {
            return screen.heading(&format!(
                "The request has {}, which already meets the target.",
                phrase::count(whole, "token")
            ));
        }
        Some(target) if plan.falls_short() => {
            screen.heading(&format!("These steps cannot reduce {} tokens to {}", number(whole), number(target)));
            let others = phrase::count(budget.counted.not_users().tokens, "token");
            screen.paragraph(&format!("The request has {others} that are not your text."));
        }
        Some(target) => {
            screen.heading(&format!("Steps to go from {} tokens to {}, safest first", number(whole), number(target)))
        }
        None if plan.steps.is_empty() => return,
        None => screen.heading("Ways to save tokens"),
    }
    for (rank, step) in (1..).zip(&plan.steps).take(STEPS_SHOWN) {
        one(screen, report, rank, step);
    }
    if let Some(rest @ 1..) = plan.steps.len().checked_sub(STEPS_SHOWN) {
        let rest = format!("… and {}. Use `--format json` to list them all.", phrase::count(rest, "more step"));
        screen.wrapped(MARGIN, &rest, Style::new().dimmed());
    }
    let left =
        format!("{}, {} of the current total", phrase::count(plan.remaining, "token"), percent(plan.remaining, whole));
    let outcome = match plan.target {
        None => format!("That leaves {left}. Use `--target 60%` to plan a larger cut."),
        Some(_) if plan.falls_short() => format!("After all these steps, the request still has {left}."),
        Some(_) => format!("That leaves {left}."),
    };
    screen.gap();
    screen.paragraph(&outcome);
    if plan.spares_essentials && plan.target.is_some() {
        screen.paragraph("Your commands and core rules stay, because moving them would not reach the target either.");
    }
    let deletions = plan
        .steps
        .iter()
        .flat_map(|step| &step.adjustments)
        .filter(|edit| matches!(edit, Adjustment::Lines { .. } | Adjustment::Move { .. }));
    if !deletions.filter_map(Adjustment::file).all_unique() {
        screen.hint("Line numbers refer to the unedited files, so edit each from the bottom up.");
    }
}

fn one(screen: &mut Screen, report: &Report, rank: usize, step: &Step) {
    let about = if step.is_estimate { "about " } else { "" };
    let title = format!("{about}{}: {}", phrase::count(step.size.tokens, "token"), step.what);
    screen.hanging(&format!("{rank:>3}. "), MARGIN.len(), &title, Style::new());
    screen.wrapped(MARGIN, if step.adjustments.is_empty() { &step.how } else { &step.advice }, Style::new().dimmed());
    for Paste { place, text } in plan::pastes(&step.adjustments, &report.repo) {
        screen.wrapped(MARGIN, &place, Style::new().dimmed());
        for line in text.iter().flat_map(|text| text.lines()) {
            screen.verbatim("       ", line, Style::new().cyan());
        }
    }
}
