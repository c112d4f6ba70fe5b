//! The service over real sockets, and the real binary.

mod cache;
mod command_line;
mod distances;
mod errors;
mod harness;
#[path = "../oracle/mod.rs"]
mod oracle;
mod streams;
mod tours;
mod walks;
