//! The verdict's part about what an install would do.

use itertools::Itertools;
use owo_colors::Style;

use super::verdict::{row, summary};
use crate::output::terminal::screen::Screen;
use crate::repo::Repo;
use crate::report::IfInstalled;

pub fn show(screen: &mut Screen, repo: &Repo, all: &[IfInstalled]) {
    for installed in all {
        screen.heading(&installed.title(repo));
        let effects = summary(repo, &installed.effects).into_iter().pad_using(1, |_| "runs nothing".to_owned());
        row(screen, "By itself", &effects.collect_vec(), Style::new());
        row(screen, "Every request", &[installed.cost()], Style::new());
    }
}
