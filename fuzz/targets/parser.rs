//! The script parser, on raw bytes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stridewise_oracle::Target::Parser.fuzz(bytes));
