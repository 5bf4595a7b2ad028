//! pi-inspect shows what a coding agent is told. `docs/architecture.md` gives the flow between these modules.
#![cfg_attr(fuzzing, no_main, allow(dead_code))]

mod archive;
mod budget;
mod cli;
mod config;
mod engine;
mod fix;
#[cfg(any(test, fuzzing))]
#[path = "../tests/fuzz/targets.rs"]
mod fuzz;
mod harness;
mod judge;
mod limits;
mod lsp;
mod memo;
mod model;
mod output;
mod phrase;
mod platform;
mod repo;
mod report;
mod rules;
mod sandbox;
mod source;
#[cfg(test)]
mod testing;
mod text;
mod wildcard;

/// A run makes many small allocations on several threads, which the system's allocator handles slowly.
#[cfg(not(fuzzing))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
