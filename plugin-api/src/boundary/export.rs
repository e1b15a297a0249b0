//! Offers passes to the host.

use std::cell::RefCell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;

use spvforge_abi::{
    CfgTable, ImportersTable, IrTable, LogTable, ModuleRef, NamedTable, OfferedAnalysesTable,
    OptionChecksTable, OptionDescriptor, OptionFault, OptionValue, PassDescriptor, PluginTable, Query,
    Requirement, Slice, Str, Table, TraitsTable, option_kind, preserves, status,
};

use super::{HOST, Module, reporting};
use crate::{Analysis, Error, OptionError, OptionSpec, Pass, Preserves, Value};

/// A named list of passes. [`plugin!`](crate::plugin) makes one.
pub struct Plugin {
    name: &'static str,
    version: &'static str,
    passes: &'static [Pass],
    analyses: &'static [Analysis],
    vendor: &'static str,
    oldest_driver: &'static str,
    tables: OnceLock<Frozen>,
}

struct Frozen(PluginTable, TraitsTable, OfferedAnalysesTable);

// SAFETY: the table points only to leaked or static data, which nothing changes.
unsafe impl Send for Frozen {}
// SAFETY: as above.
unsafe impl Sync for Frozen {}

/// What a [`PassDescriptor::data`] points to.
struct Prepared {
    pass: Pass,
    options: Vec<OptionSpec>,
}

impl Plugin {
    /// What [`export_plugin!`](crate::export_plugin) makes.
    pub const fn new(name: &'static str, version: &'static str, passes: &'static [Pass]) -> Self {
        Self { name, version, passes, analyses: &[], vendor: "", oldest_driver: "", tables: OnceLock::new() }
    }

    /// Says who makes it.
    pub const fn vendor(mut self, vendor: &'static str) -> Self {
        self.vendor = vendor;
        self
    }

    /// Has a spvforge before this version refuse it.
    pub const fn oldest_driver(mut self, version: &'static str) -> Self {
        self.oldest_driver = version;
        self
    }

    /// Offers these to all passes.
    pub const fn analyses(mut self, analyses: &'static [Analysis]) -> Self {
        self.analyses = analyses;
        self
    }

    /// # Safety
    /// `host` must be the query function of a host that keeps the contract of [`spvforge_abi::Entry`].
    #[doc(hidden)]
    pub unsafe fn connect(host: Query, is_library: bool) {
        HOST.get_or_init(|| host);
        if is_library {
            reporting::take_over();
        }
    }

    /// # Safety
    /// `name` must be readable.
    #[doc(hidden)]
    pub unsafe fn query(&'static self, name: Str) -> Table {
        let Ok(tables) = catch_unwind(AssertUnwindSafe(|| self.tables.get_or_init(|| self.describe())))
        else {
            return Table::ABSENT;
        };
        // SAFETY: the caller vouches for the name.
        match &*unsafe { name.to_text() } {
            PluginTable::NAME => Table::of(&tables.0),
            TraitsTable::NAME => Table::of(&tables.1),
            OfferedAnalysesTable::NAME => Table::of(&tables.2),
            ImportersTable::NAME => Table::of(&ImportersTable { is_importer, recognises }),
            OptionChecksTable::NAME => Table::of(&OptionChecksTable { check }),
            _ => Table::ABSENT,
        }
    }

    fn describe(&self) -> Frozen {
        let plugin = PluginTable {
            name: Str::text(self.name),
            version: Str::text(self.version),
            // Any other table is fetched on first use, so that an older host can run the passes that do without it.
            requires: leak([
                Requirement::of::<IrTable>(),
                Requirement::of::<CfgTable>(),
                Requirement::of::<LogTable>(),
            ]),
            passes: leak(self.passes.iter().map(describe_pass)),
        };
        let traits = TraitsTable {
            vendor: Str::text(self.vendor),
            oldest_driver: Str::text(self.oldest_driver),
            passes: leak(self.passes.iter().map(|pass| pass.traits)),
        };
        Frozen(
            plugin,
            traits,
            OfferedAnalysesTable { analyses: leak(self.analyses.iter().map(Analysis::describe)) },
        )
    }
}

fn leak<T: 'static>(items: impl IntoIterator<Item = T>) -> Slice<T> {
    Slice::new(Vec::from_iter(items).leak())
}

fn describe_pass(pass: &Pass) -> PassDescriptor {
    let prepared: &'static Prepared =
        Box::leak(Box::new(Prepared { pass: *pass, options: (pass.options)() }));
    PassDescriptor {
        name: Str::text(pass.name),
        help: Str::text(pass.help),
        options: leak(prepared.options.iter().map(describe_option)),
        preserves: match pass.preserves {
            Preserves::Nothing => preserves::NOTHING,
            Preserves::ControlFlow => preserves::CONTROL_FLOW,
            Preserves::Everything => preserves::EVERYTHING,
        },
        data: std::ptr::from_ref(prepared).cast(),
        run,
    }
}

fn describe_option(option: &'static OptionSpec) -> OptionDescriptor {
    let zero = OptionValue::ZERO;
    let (kind, default) = match &option.default {
        &Value::Bool(value) => (option_kind::BOOL, OptionValue { integer: value.into(), ..zero }),
        &Value::Integer(integer) => (option_kind::INTEGER, OptionValue { integer, ..zero }),
        &Value::Float(float) => (option_kind::FLOAT, OptionValue { float, ..zero }),
        Value::Text(text) => (option_kind::TEXT, OptionValue { text: Str::text(text), ..zero }),
        Value::List(items) => (
            option_kind::TEXT_LIST,
            OptionValue { list: leak(items.iter().map(|item| Str::text(item))), ..zero },
        ),
        Value::Collection(kind, items) => {
            (*kind, OptionValue { list: leak(items.iter().map(|item| Str::text(item))), ..zero })
        }
    };
    let ((min, max), choices) = (option.range, leak(option.choices.iter().map(|choice| Str::text(choice))));
    OptionDescriptor {
        name: Str::text(option.name),
        help: Str::text(option.help),
        kind,
        default,
        min,
        max,
        choices,
    }
}

/// # Safety
/// The value's text and list must be readable.
unsafe fn copy_value(option: &OptionSpec, value: &OptionValue) -> Value {
    // SAFETY: the caller vouches for them.
    unsafe {
        let items = || value.list.get().iter().map(|item| item.to_text().into_owned()).collect();
        match option.default {
            Value::Bool(_) => Value::Bool(value.integer != 0),
            Value::Integer(_) => Value::Integer(value.integer),
            Value::Float(_) => Value::Float(value.float),
            Value::Text(_) => Value::Text(value.text.to_text().into_owned()),
            Value::List(_) => Value::List(items()),
            Value::Collection(kind, _) => Value::Collection(kind, items()),
        }
    }
}

unsafe extern "C" fn run(data: *const c_void, module: ModuleRef, values: Slice<OptionValue>) -> u32 {
    // SAFETY: the host hands back our `data`, with a module and values that are valid until we return.
    unsafe {
        let prepared = &*data.cast::<Prepared>();
        run_guarded(module, |module| (prepared.pass.run)(module, &prepared.copy_values(values.get())))
    }
}

/// Gives the host the reason for an error or a panic, and returns the status.
///
/// # Safety
/// The module must be valid until this returns.
pub(super) unsafe fn run_guarded(
    module: ModuleRef,
    work: impl FnOnce(&mut Module) -> crate::Result<()>,
) -> u32 {
    // SAFETY: the caller vouches for it.
    let Some(mut module) = (unsafe { Module::new(module) }) else { return status::FAILED };
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        reporting::follow_level();
        work(&mut module)
    }));
    let (ending, error) = match outcome {
        Ok(Ok(())) => return status::DONE,
        Ok(Err(error)) => (status::FAILED, error),
        Err(payload) => match payload.downcast::<Error>() {
            Ok(error) => (status::FAILED, *error),
            Err(payload) => (status::PANICKED, Error::new(reporting::describe_panic(&*payload))),
        },
    };
    module.report(&error);
    ending
}

impl Prepared {
    /// # Safety
    /// The values' texts and lists must be readable.
    unsafe fn copy_values(&self, values: &[OptionValue]) -> Vec<Value> {
        // SAFETY: the caller vouches for them.
        self.options.iter().zip(values).map(|(option, value)| unsafe { copy_value(option, value) }).collect()
    }
}

unsafe extern "C" fn is_importer(data: *const c_void) -> bool {
    // SAFETY: the host hands back our `data`.
    unsafe { &*data.cast::<Prepared>() }.pass.recognises.is_some()
}

unsafe extern "C" fn recognises(data: *const c_void, bytes: Slice<u8>) -> bool {
    // SAFETY: the host hands back our `data`, and lends the bytes for the call.
    let (prepared, bytes) = unsafe { (&*data.cast::<Prepared>(), bytes.get()) };
    catch_unwind(|| prepared.pass.recognises.is_some_and(|recognises| recognises(bytes))).unwrap_or(false)
}

unsafe extern "C" fn check(data: *const c_void, values: Slice<OptionValue>, out: *mut OptionFault) -> bool {
    thread_local!(static FAULT: RefCell<OptionError> = RefCell::default());
    // SAFETY: the host hands back our `data`, and lends the values for the call.
    let prepared = unsafe { &*data.cast::<Prepared>() };
    // SAFETY: as above.
    let values = unsafe { prepared.copy_values(values.get()) };
    FAULT.set(match catch_unwind(|| (prepared.pass.check)(&values)) {
        Ok(Ok(())) => return true,
        Ok(Err(fault)) => fault,
        Err(payload) => OptionError::new("", format!("panicked: {}", reporting::describe_panic(&*payload))),
    });
    FAULT.with_borrow(|fault| {
        // SAFETY: the host gave room for one, and the texts stay until this thread calls again.
        unsafe {
            out.write(OptionFault { option: Str::text(&fault.option), message: Str::text(&fault.message) })
        }
    });
    false
}

/// A [`Plugin`] with this name and these passes, for a `static`. Its version is the crate's.
#[macro_export]
macro_rules! plugin {
    ($name:expr, [$($pass:path),* $(,)?] $(, $key:ident = $value:expr)* $(,)?) => {
        $crate::Plugin::new($name, env!("CARGO_PKG_VERSION"), &[$(<$pass as $crate::DescribesPass>::PASS),*])
            $(.$key($value))*
    };
}

/// Exports the library's one symbol: `export_plugin!("acme", [first_pass, second_pass])`, or
/// `export_plugin!(PLUGIN)` for a static that [`plugin!`](crate::plugin) made in another crate. After the passes may
/// come `vendor = "Acme"`, `oldest_driver = "0.1.0"` and `analyses = &[COST]`.
#[macro_export]
macro_rules! export_plugin {
    ($name:expr, [$($pass:path),* $(,)?] $(, $key:ident = $value:expr)* $(,)?) => {
        const _: () = {
            static PLUGIN: $crate::Plugin = $crate::plugin!($name, [$($pass),*] $(, $key = $value)*);
            $crate::export_plugin!(PLUGIN);
        };
    };
    ($plugin:path) => {
        $crate::entry_point!(#[unsafe(no_mangle)] spvforge_plugin_entry, $plugin, true);
    };
}

/// Defines `linked_entry`, through which a host that links the plugin in reaches the same tables.
#[macro_export]
macro_rules! link_plugin {
    ($plugin:path) => {
        $crate::entry_point!(linked_entry, $plugin, false);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! entry_point {
    ($(#[$attribute:meta])* $name:ident, $plugin:path, $is_library:expr) => {
        /// The plugin's entry point.
        ///
        /// # Safety
        /// Only a host that keeps the contract of `spvforge_abi::Entry` may call it.
        $(#[$attribute])*
        pub unsafe extern "C" fn $name(host: $crate::abi::Query) -> $crate::abi::Query {
            unsafe extern "C" fn query(name: $crate::abi::Str) -> $crate::abi::Table {
                // SAFETY: the host lends the name for the call.
                unsafe { $plugin.query(name) }
            }
            // SAFETY: the caller's contract.
            unsafe { $crate::Plugin::connect(host, $is_library) };
            query
        }
    };
}
