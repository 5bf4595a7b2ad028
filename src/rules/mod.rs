//! Checks what an agent loads in each folder (a `Stack`), and returns findings. Rules do not print, and only
//! `dead-reference` reads files.

pub mod capability;
pub mod content;
pub mod fold;
mod identity;
pub mod loading;
pub mod policy;
mod registry;
mod reported;
mod rule;
mod runner;
pub mod security;
pub mod size;

pub use identity::{fingerprints, mark_known, merge};
pub use registry::{all, find, ids};
pub use rule::{Context, Job, Rule};
pub use runner::{run, run_only, sort};

/// Builds the rules' tables on another thread, while this one is busy finding files.
pub fn warm_up(job: Job) {
    rayon::spawn(move || {
        content::conflict::warm_up();
        // `check` searches only hidden text for orders, and most files have none.
        if job != Job::Check {
            security::scan::orders(&crate::model::Document::of_text("A"), security::scan::Format::Markdown);
        }
    });
}
