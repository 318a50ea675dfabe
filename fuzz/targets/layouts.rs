//! Chains of layout operators under each policy, and predicates.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stridewise_oracle::Target::Layouts.fuzz(bytes));
