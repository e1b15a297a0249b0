//! Reads `plugin/pass[:key=value,...]`.

use std::ops::Range;

use super::draft::{Assignment, PassRef};
use super::source::Source;
use crate::{ConfigError, Plugins};

/// `flag` is what messages call the argument.
pub(super) fn parse(
    plugins: &Plugins,
    flag: &str,
    argument: &str,
) -> Result<(PassRef, Vec<Assignment>), ConfigError> {
    let source = Source { name: flag.into(), path: None, text: argument.into() };
    let label = argument.split_once(':').map_or(argument, |(label, _)| label);
    let pass = PassRef::find(plugins, label, &source, 0..label.len())?;

    let mut own: Vec<Assignment> = Vec::new();
    for span in assignment_spans(argument, label.len() + 1) {
        let Some((key, text)) = argument[span.clone()].split_once('=') else {
            return Err(source.error(span, "expected `key=value`"));
        };
        let key_span = span.start..span.start + key.len();
        let (option, spec) = pass.option(key).map_err(|cause| source.error(key_span.clone(), cause))?;
        if own.iter().any(|earlier| earlier.option == option) {
            return Err(source.error(key_span, format!("option `{key}` is set twice")));
        }
        let spot = source.at(key_span.end + 1..span.end);
        own.push(Assignment { option, value: spec.parse(text).map_err(|cause| spot.error(cause))?, spot });
    }
    Ok((pass, own))
}

/// Splits at commas from `start` on. A piece without `=` continues the value before it, as in `names=a,b`.
fn assignment_spans(argument: &str, mut start: usize) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for piece in argument.get(start..).unwrap_or_default().split_terminator(',') {
        let end = start + piece.len();
        match spans.last_mut() {
            Some(last) if !piece.contains('=') => last.end = end,
            _ => spans.push(start..end),
        }
        start = end + 1;
    }
    spans
}
