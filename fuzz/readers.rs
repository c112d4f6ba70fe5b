//! Fuzzes the command line's readers. An input's last byte picks the board and the flags.

#![no_main]

#[path = "../src/cli/mod.rs"]
#[expect(dead_code, reason = "only the readers are called")]
mod cli;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&choice, text)) = input.split_last() {
        cli::any_input::read_as_anything(text, choice);
    }
});
