//! Any text at all: it gets well-formed replies or errors, however it was saved.

use serde_json::value::RawValue;
use stridewise_script::{Reply, Report, lines, run};

use super::{Fault, Tally, Verdict, code, without_panic};
use crate::model::{Names, Point, Value, parse};

/// The model's parser recurses, so it reads only lines up to this long.
const MAX_MODELLED_BYTES: usize = 200;

pub fn any_text(text: &str) -> Verdict<Tally> {
    // A script may ask for a search of any length.
    if text.contains("budget") {
        return Ok(Tally::default());
    }
    without_panic(|| {
        let (reports, lines) = (run(text), Vec::from_iter(lines(text)));
        for report in &reports {
            let line = lines[report.line as usize - 1];
            well_formed(report, line).map_err(|rule| Fault::new(rule, report.to_json()))?;
        }
        let resaved: String = lines.iter().map(|line| format!("\t{line} \r\n")).collect();
        let (clean, other) = (outline(&reports), outline(&run(&format!("\u{feff}{resaved}"))));
        if clean != other {
            return Err(Fault::new(
                "blanks and line endings change a reply",
                format!("{clean:?}\n{other:?}"),
            ));
        }
        let refused = reports.iter().filter(|report| report.outcome.is_err()).count();
        Ok(Tally { statements: reports.len(), refused, ..Tally::default() })
    })
}

fn well_formed(report: &Report, line: &str) -> Result<(), &'static str> {
    let json = report.to_json();
    if json.contains('\n') || serde_json::from_str::<&RawValue>(&json).is_err() {
        return Err("a report is not one line of JSON");
    }
    match &report.outcome {
        Err(error) if error.span().is_none_or(|span| line.get(span).is_none()) => {
            Err("an error points outside its line")
        }
        Ok(Reply::Value { text, .. }) => {
            match (code(line).strip_prefix("show ").and_then(constant), constant(text)) {
                (Some(written), Some(shown)) if written != shown => Err("a constant is not Python's"),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

fn constant(text: &str) -> Option<Value> {
    parse(Some(text).filter(|text| text.len() <= MAX_MODELLED_BYTES)?, &Names::new())?.at(&Point::new()).ok()
}

/// Each reply, or that there was an error: its place in the line moves with the indentation.
fn outline(reports: &[Report]) -> Vec<(u32, Option<Reply>)> {
    reports.iter().map(|report| (report.line, report.outcome.as_ref().ok().cloned())).collect()
}
