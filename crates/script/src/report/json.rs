//! Reports as JSON. Objects are written directly, because integers may be of any size.

use std::io::{Result, Write};

use stridewise_symint::{Answer, Doubt, Num};

use super::{
    Explained, RecordedCheck, Reply, Report, Witness, answer_word, basis_word, kind_word, truth_word,
};

impl Report {
    /// This report as one JSON object, on one line.
    pub fn to_json(&self) -> String {
        let mut bytes = Vec::new();
        self.write_json(None, &mut bytes).expect("writing to memory cannot fail");
        String::from_utf8(bytes).expect("JSON is UTF-8")
    }

    /// Writes what [`to_json`](Self::to_json) gives, with a `"file"` key if the script is named.
    pub fn write_json(&self, file: Option<&str>, out: &mut impl Write) -> Result<()> {
        let mut object = Object::open(out, "line", &self.line)?;
        match &self.outcome {
            Ok(reply) => object.reply(reply)?,
            Err(error) => {
                object.field("error", &error.to_string())?;
                object.present("hint", error.help())?;
                object.present(
                    "span",
                    error.span().map(|span| vec![span.start as u32, span.end as u32]).as_ref(),
                )?;
            }
        }
        object.present("file", file)?;
        object.close()
    }
}

struct Object<'a, W>(&'a mut W);

impl<'a, W: Write> Object<'a, W> {
    fn open(out: &'a mut W, key: &'static str, value: &(impl Json + ?Sized)) -> Result<Self> {
        let mut object = Self(out);
        object.entry("{\"", key, value)?;
        Ok(object)
    }

    fn entry(&mut self, lead: &str, key: &'static str, value: &(impl Json + ?Sized)) -> Result<()> {
        [lead, key, "\": "].iter().try_for_each(|part| self.0.write_all(part.as_bytes()))?;
        value.write(self.0)
    }

    fn field(&mut self, key: &'static str, value: &(impl Json + ?Sized)) -> Result<()> {
        self.entry(", \"", key, value)
    }

    /// A field that is left out when it has no value.
    fn present(&mut self, key: &'static str, value: Option<&(impl Json + ?Sized)>) -> Result<()> {
        value.map_or(Ok(()), |value| self.field(key, value))
    }

    fn close(self) -> Result<()> {
        self.0.write_all(b"}")
    }

    fn reply(&mut self, reply: &Reply) -> Result<()> {
        match reply {
            Reply::Answer { answer, exact } => self.answer(*answer, *exact),
            Reply::Decision { outcome, by, guard, exact } => {
                self.field("answer", truth_word(*outcome))?;
                self.field("by", basis_word(*by))?;
                self.present("guard", guard.as_ref())?;
                self.caveat(*exact)
            }
            Reply::Value { text, exact } => {
                self.field("value", text)?;
                self.field("exact", exact)
            }
            Reply::Bounds { range, exact } => {
                self.field("min", &range.min)?;
                self.field("max", &range.max)?;
                self.caveat(*exact)
            }
            Reply::Explanation(explained) => self.explanation(explained),
            Reply::Checks { checks, summary } => {
                self.field("checks", checks)?;
                self.present("summary", Some(summary).filter(|summary| !summary.is_empty()))
            }
            Reply::Log(log) => self.field("decisions", &log.lines().map(str::to_owned).collect::<Vec<_>>()),
            Reply::Code(code) => self.field("code", code),
        }
    }

    fn answer(&mut self, answer: Answer, exact: bool) -> Result<()> {
        self.field("answer", answer_word(answer))?;
        match answer {
            Answer::Known(_) => {}
            Answer::Unknown(Doubt::Open) => self.field("why", "open")?,
            Answer::Unknown(Doubt::OutOfBudget) => self.field("why", "budget")?,
            Answer::Unknown(Doubt::Undecided) => self.field("why", "undecided")?,
        }
        self.caveat(exact)
    }

    fn caveat(&mut self, exact: bool) -> Result<()> {
        self.present("exact", (!exact).then_some(&false))
    }

    fn explanation(&mut self, explained: &Explained) -> Result<()> {
        self.answer(explained.answer, explained.exact)?;
        if explained.answer.known().is_some() {
            self.field("because", &explained.because)?;
        } else {
            self.field("true_at", &explained.true_at.as_ref().map(Values))?;
            self.field("false_at", &explained.false_at.as_ref().map(Values))?;
            self.field("fixes", &explained.fixes)?;
        }
        self.present("dimension", explained.dimension.map(|dimension| dimension as u32).as_ref())
    }
}

trait Json {
    fn write(&self, out: &mut impl Write) -> Result<()>;
}

impl Json for str {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        Ok(serde_json::to_writer(out, self)?)
    }
}

macro_rules! json_by_serde {
    ($($type:ty),*) => {$(
        impl Json for $type {
            fn write(&self, out: &mut impl Write) -> Result<()> {
                Ok(serde_json::to_writer(out, self)?)
            }
        }
    )*};
}

json_by_serde!(String, bool, u32);

impl Json for Num {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        write!(out, "{self}")
    }
}

impl<T: Json> Json for Option<T> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        match self {
            Some(value) => value.write(out),
            None => out.write_all(b"null"),
        }
    }
}

fn write_all<T, W: Write>(
    out: &mut W,
    [open, close]: [&str; 2],
    items: &[T],
    write: impl Fn(&T, &mut W) -> Result<()>,
) -> Result<()> {
    out.write_all(open.as_bytes())?;
    for (position, item) in items.iter().enumerate() {
        out.write_all(if position == 0 { b"" } else { b", " })?;
        write(item, out)?;
    }
    out.write_all(close.as_bytes())
}

impl<T: Json> Json for Vec<T> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        write_all(out, ["[", "]"], self, |item, out| item.write(out))
    }
}

/// A witness, as an object from names to values.
struct Values<'a>(&'a Witness);

impl Json for Values<'_> {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        write_all(out, ["{", "}"], self.0, |(name, value), out| {
            Json::write(name, out)?;
            write!(out, ": {value}")
        })
    }
}

/// A fix.
impl Json for (String, bool) {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let mut object = Object::open(out, "check", &self.0)?;
        object.field("answer", truth_word(self.1))?;
        object.close()
    }
}

impl Json for RecordedCheck {
    fn write(&self, out: &mut impl Write) -> Result<()> {
        let mut object = Object::open(out, "kind", kind_word(self.kind))?;
        object.field("condition", &self.condition)?;
        object.field("line", &self.line)?;
        object.present("after", self.after.as_ref())?;
        object.field("specializes", &self.specializes)?;
        object.close()
    }
}
