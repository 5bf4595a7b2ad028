//! Runs the real binary on trees written to a temporary folder. Needs git, and npm to fetch two releases of pi.
//! Tests with shell scripts, pipes, Unix paths or letter case need a Unix; names that are not UTF-8 need Linux.
#![cfg_attr(not(unix), allow(dead_code, unused_imports))]

mod audit;
mod budget;
mod cases;
mod check;
mod check_git;
mod ci_formats;
mod claude_code;
mod codex;
mod compare;
mod dead_reference;
mod diff;
mod dropped;
mod files;
#[cfg(unix)]
mod golden;
#[cfg(unix)]
mod installs;
#[cfg(unix)]
mod judge;
#[cfg(target_os = "linux")]
mod links;
mod listings;
mod lsp;
mod model;
mod one_cause;
mod patch;
mod plugins;
mod prompt;
mod quiet;
mod reference;
mod releases;
#[cfg(target_os = "linux")]
mod rough;
mod screen;
mod sharing;
mod structure;
mod support;
mod text;
mod tiny_agent;
mod upkeep;
#[cfg(windows)]
mod windows;
