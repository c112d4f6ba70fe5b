//! The service over real sockets, and the real binary.

mod admin;
mod batches;
mod binary;
mod cache;
mod cliffs;
mod command_line;
mod connect_get;
mod connections;
mod costs;
mod distances;
mod engine;
mod errors;
mod files;
mod first_answers;
mod forms;
mod grids;
mod harness;
mod large_maps;
mod maps;
mod memory;
#[path = "../oracle/mod.rs"]
mod oracle;
mod output;
mod overload;
mod paths;
mod pictures;
mod pieces;
mod positions;
mod posted;
mod protocols;
mod raw;
mod route_commands;
mod routes;
mod scheduling;
mod security;
mod streams;
mod telemetry;
mod tour_counts;
mod tours;
#[cfg(unix)]
mod unix_sockets;
mod unknown_fields;
mod walks;
mod web;
mod whole_board;
