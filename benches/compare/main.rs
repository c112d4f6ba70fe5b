//! Measures the solver beside its baselines. `cargo bench -- WORD` runs the rows that mention WORD.

mod boards;
mod fields;
mod report;
mod textbook;

fn main() {
    let report = report::Report::from_args();
    let runtime = tokio::runtime::Runtime::new().expect("a runtime starts");
    fields::run(&report, &runtime);
}
