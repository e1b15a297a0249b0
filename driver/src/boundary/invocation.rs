//! A pass with its options, in the form in which the plugin takes them.

use std::sync::Arc;

use spvforge_abi::{OptionFault, OptionValue, Slice, Str};

use super::host::{PassCall, PassFailure, Workpiece};
use super::{Pass, Plugin};
use crate::Value;

/// Steps that run the same pass with the same options share one.
pub(crate) struct Invocation {
    plugin: Arc<Plugin>,
    pass_index: usize,
    label: String,
    key: usize,
    values: Vec<Value>,
    /// Points into the heap blocks of `values` and `_lists`, which neither move nor change.
    raw_values: Vec<OptionValue>,
    _lists: Vec<(Vec<Str>, Vec<String>)>,
}

// SAFETY: the raw pointers lead only to data that this value owns and never changes.
unsafe impl Send for Invocation {}
// SAFETY: as above.
unsafe impl Sync for Invocation {}

impl Invocation {
    /// `values` has one value of the right kind for each of the pass's options.
    pub fn new(plugin: Arc<Plugin>, pass_index: usize, values: Vec<Value>, key: usize) -> Self {
        let pass = &plugin.passes[pass_index];
        assert_eq!(values.len(), pass.options.len(), "the plugin reads one value for each option");
        let mut lists = Vec::new();
        let to_raw = |value: &Value| match value {
            Value::Bool(flag) => OptionValue { integer: i64::from(*flag), ..OptionValue::ZERO },
            Value::Integer(integer) => OptionValue { integer: *integer, ..OptionValue::ZERO },
            Value::Float(float) => OptionValue { float: *float, ..OptionValue::ZERO },
            Value::Text(text) => OptionValue { text: Str::text(text), ..OptionValue::ZERO },
            Value::TextList(_) | Value::List(_) | Value::Table(_) => {
                let texts = value.items();
                let items: Vec<Str> = texts.iter().map(|item| Str::text(item)).collect();
                let list = Slice::new(&items);
                lists.push((items, texts));
                OptionValue { list, ..OptionValue::ZERO }
            }
        };
        let raw_values = values.iter().map(to_raw).collect();
        let label = [&plugin.name, "/", &pass.name].concat();
        Self { plugin, pass_index, label, key, values, raw_values, _lists: lists }
    }

    pub fn pass(&self) -> &Pass {
        &self.plugin.passes[self.pass_index]
    }

    /// `plugin/pass`.
    pub fn label(&self) -> &str {
        &self.label
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn library(&self) -> Option<&std::path::Path> {
        self.plugin.file.as_deref()
    }

    pub fn is_stock(&self) -> bool {
        self.plugin.is_stock
    }

    /// Whether it is an importer for this input.
    pub fn recognises(&self, input: &[u8]) -> bool {
        let data = self.pass().descriptor.0.data;
        // SAFETY: the loader checked the table's layout, and the input outlives the call.
        self.plugin
            .hooks
            .importers
            .is_some_and(|table| unsafe { (table.recognises)(data, Slice::new(input)) })
    }

    /// The plugin's own check of the values. A fault is an option's name and the cause.
    pub fn check_options(&self) -> Result<(), (String, String)> {
        let Some(table) = self.plugin.hooks.option_checks else { return Ok(()) };
        let mut fault = OptionFault { option: Str::EMPTY, message: Str::EMPTY };
        // SAFETY: the loader checked the table's layout, and the fault's texts last until the next call.
        unsafe {
            match (table.check)(self.pass().descriptor.0.data, Slice::new(&self.raw_values), &mut fault) {
                true => Ok(()),
                false => Err((fault.option.to_text().into_owned(), fault.message.to_text().into_owned())),
            }
        }
    }

    /// Returns whether the pass changed the module.
    pub fn run(&self, workpiece: &mut Workpiece<'_>) -> Result<bool, PassFailure> {
        let descriptor = self.pass().descriptor.0;
        workpiece.run(&PassCall { descriptor, options: &self.raw_values, label: &self.label, key: self.key })
    }
}
