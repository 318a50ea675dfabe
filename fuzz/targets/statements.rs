//! Symbols, facts, branches, questions, guards, bounds and explanations.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stridewise_oracle::Target::Statements.fuzz(bytes));
