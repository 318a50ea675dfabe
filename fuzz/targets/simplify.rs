//! The simplifier and the printers.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stridewise_oracle::Target::Simplify.fuzz(bytes));
