//! Measures the solver beside its baselines. `cargo bench --bench compare -- WORD` runs the rows
//! that mention WORD, and the path of a MovingAI map adds a row for it.

/// As in the `knight` binary, and for the baselines too.
#[path = "../../src/cli/allocator.rs"]
mod allocator;
mod cliffs;
#[path = "../common/mod.rs"]
mod common;
mod constant;
mod costs;
mod fields;
mod files;
mod game;
mod growth;
mod packages;
mod pairs;
mod peers;
mod pieces;
mod python;
mod queries;
mod report;
mod tour_searches;
mod tours;
mod walks;
mod whole_board;
mod wire;

fn main() {
    allocator::configure();
    let runtime = tokio::runtime::Runtime::new().expect("a runtime starts");
    if std::env::args().any(|argument| argument == constant::FLAG) {
        return runtime.block_on(constant::serve());
    }
    let report = report::Report::from_args();
    for run in [
        pairs::run,
        game::run,
        costs::run,
        peers::field,
        fields::run,
        pieces::run,
        wire::run,
        python::run,
        packages::run,
        tours::run,
        tour_searches::run,
        walks::run,
        whole_board::run,
        files::run,
        growth::run,
        cliffs::twins,
        cliffs::sweep,
    ] {
        run(&report, &runtime);
    }
}
