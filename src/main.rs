//! pi-inspect shows what a coding agent is told. `docs/architecture.md` gives the flow between these modules.

mod budget;
mod builder;
mod cli;
mod config;
mod dialect;
mod disk;
mod harness;
mod json;
mod limits;
mod location;
mod markdown;
mod memo;
mod output;
mod phrase;
mod platform;
mod report;
mod rules;
mod scan;
mod site;
mod survey;
#[cfg(test)]
mod testing;

fn main() -> std::process::ExitCode {
    cli::run()
}
