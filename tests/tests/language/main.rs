//! The `.shape` language, from text to replies.

mod errors;
mod limits;
mod manual;
mod meaning;
mod replies;
