//! pi-inspect shows what a coding agent is told. `docs/architecture.md` gives the flow between these modules.

mod budget;
mod cli;
mod config;
mod engine;
mod harness;
mod judge;
mod limits;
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

fn main() -> std::process::ExitCode {
    cli::run()
}
