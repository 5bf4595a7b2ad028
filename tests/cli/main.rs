//! Runs the real binary on trees written to a temporary folder. Needs git, and npm to fetch two releases of pi.

mod audit;
mod budget;
mod cases;
mod check;
mod check_git;
mod claude_code;
mod codex;
mod compare;
mod dead_reference;
mod diff;
mod files;
mod golden;
mod installs;
mod judge;
mod links;
mod model;
mod prompt;
mod reference;
mod rough;
mod sharing;
mod structure;
mod support;
mod text;
mod tiny_agent;
mod upkeep;
