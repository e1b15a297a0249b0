//! Safe copies of what a plugin says about itself.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use spvforge_abi::{
    AnalysisDescriptor, ImportersTable, OfferedAnalysesTable, OptionChecksTable, OptionDescriptor,
    OptionValue, PassDescriptor, PluginTable, Slice, Str, TraitsTable, option_kind, pass_trait,
};

use crate::{OptionSpec, Value, versions};

/// A loaded plugin.
#[derive(Debug)]
#[non_exhaustive]
pub struct Plugin {
    /// As pipelines spell it.
    pub name: String,
    /// The plugin's own version.
    pub version: String,
    /// Who makes it, if it says.
    pub vendor: Option<String>,
    /// The oldest spvforge that it works with, if it says.
    pub oldest_driver: Option<String>,
    /// Its library; none for the copy that is linked into this program.
    pub file: Option<PathBuf>,
    /// In the plugin's order.
    pub passes: Vec<Pass>,
    /// Those that it offers to any pass.
    pub analyses: Vec<Analysis>,
    /// Whether it is one of spvforge's own, from spvforge's own folders.
    pub is_stock: bool,
    pub(super) hooks: Hooks,
}

/// The tables that a plugin may leave out.
#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub importers: Option<&'static ImportersTable>,
    pub option_checks: Option<&'static OptionChecksTable>,
}

/// Those that are needed only while it is loaded.
pub(super) struct Tables {
    pub plugin: &'static PluginTable,
    pub hooks: Hooks,
    pub traits: Option<&'static TraitsTable>,
    pub analyses: Option<&'static OfferedAnalysesTable>,
}

impl std::fmt::Debug for Hooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hooks").finish_non_exhaustive()
    }
}

/// A pass of a loaded plugin.
#[derive(Debug)]
pub struct Pass {
    /// Without the plugin's name.
    pub name: String,
    /// What it does.
    pub help: String,
    /// In the pass's order.
    pub options: Vec<OptionSpec>,
    /// Whether it is a front end, which makes a module of an input that is not SPIR-V.
    pub is_importer: bool,
    /// Bits of `pass_trait`.
    pub(crate) traits: u32,
    pub(super) descriptor: SharedDescriptor<PassDescriptor>,
}

impl Pass {
    /// Whether the run fails if an unknown instruction would keep it out of a function.
    pub fn sees_everything(&self) -> bool {
        self.traits & pass_trait::SEES_EVERYTHING != 0
    }

    /// Whether it is meant to change what a module does, or how it is bound.
    pub fn changes_results(&self) -> bool {
        self.traits & pass_trait::CHANGES_RESULTS != 0
    }

    /// Whether it makes inexact float rewrites.
    pub fn is_inexact(&self) -> bool {
        self.traits & pass_trait::INEXACT != 0
    }
}

/// An analysis of a loaded plugin.
#[derive(Debug)]
pub struct Analysis {
    /// Without the plugin's name.
    pub name: String,
    /// What its result means.
    pub help: String,
    pub(super) descriptor: SharedDescriptor<AnalysisDescriptor>,
}

pub(super) struct SharedDescriptor<T: 'static>(pub &'static T);

// SAFETY: a descriptor never changes, and the ABI lets any threads run its pass at once.
unsafe impl<T> Send for SharedDescriptor<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for SharedDescriptor<T> {}

impl<T> std::fmt::Debug for SharedDescriptor<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Pointer::fmt(&self.0, f)
    }
}

impl Plugin {
    /// # Safety
    /// Everything reachable from `table` must be valid for as long as the process lives.
    pub(super) unsafe fn copy(
        Tables { plugin: table, hooks, traits, analyses }: Tables,
        expected_name: &str,
        file: Option<&Path>,
        is_stock: bool,
    ) -> Result<Self, String> {
        // SAFETY: the caller vouches for all three.
        let (name, version, descriptors) =
            unsafe { (text(table.name), text(table.version), table.passes.get()) };
        if name != expected_name {
            return Err(format!("it calls itself `{name}`, but its file name says `{expected_name}`"));
        }
        // SAFETY: as above.
        let (vendor, oldest_driver, pass_traits) = traits.map_or(Default::default(), |traits| unsafe {
            (text(traits.vendor), text(traits.oldest_driver), traits.passes.get())
        });
        let [vendor, oldest_driver] =
            [vendor, oldest_driver].map(|text| Some(text).filter(|text| !text.is_empty()));
        oldest_driver.as_deref().map_or(Ok(()), check_driver)?;
        let traits = pass_traits.iter().copied().chain(std::iter::repeat(0));
        // SAFETY: the descriptors are reachable from the table.
        let passes =
            descriptors.iter().zip(traits).map(|(pass, traits)| unsafe { copy_pass(pass, traits, hooks) });
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        check_names("pass", passes.iter().map(|pass| pass.name.as_str()))?;
        // SAFETY: as above.
        let analyses = unsafe {
            analyses
                .map_or(&[][..], |table| table.analyses.get())
                .iter()
                .map(|analysis| copy_analysis(analysis))
        };
        let analyses = analyses.collect::<Result<Vec<_>, _>>()?;
        check_names("analysis", analyses.iter().map(|analysis| analysis.name.as_str()))?;
        Ok(Self {
            name,
            version,
            vendor,
            oldest_driver,
            file: file.map(Path::to_owned),
            passes,
            analyses,
            is_stock,
            hooks,
        })
    }
}

fn check_driver(oldest: &str) -> Result<(), String> {
    match versions::parse(oldest) {
        None => {
            Err(format!("it gives `{oldest}` as the oldest spvforge that it works with, which is no version"))
        }
        needed if needed > versions::parse(versions::OURS) => {
            Err(format!("it needs spvforge {oldest} or later, and this is {}", versions::OURS))
        }
        _ => Ok(()),
    }
}

/// # Safety
/// The field must be readable, and have the type of a function pointer. As that, it may be a C plugin's null.
unsafe fn is_null<F>(function: *const F) -> bool {
    // SAFETY: a function pointer has the size of a data pointer.
    unsafe { function.cast::<*const c_void>().read_volatile() }.is_null()
}

/// # Safety
/// As for [`Plugin::copy`].
unsafe fn copy_analysis(descriptor: &'static AnalysisDescriptor) -> Result<Analysis, String> {
    // SAFETY: the caller vouches for all three.
    let (name, help, is_empty) =
        unsafe { (text(descriptor.name), text(descriptor.help), is_null(&raw const descriptor.run)) };
    if is_empty {
        return Err(format!("analysis `{name}` has no function to run"));
    }
    Ok(Analysis { name, help, descriptor: SharedDescriptor(descriptor) })
}

/// # Safety
/// As for [`Plugin::copy`].
unsafe fn copy_pass(descriptor: &'static PassDescriptor, traits: u32, hooks: Hooks) -> Result<Pass, String> {
    // SAFETY: the caller vouches for all three.
    let (name, help, options) =
        unsafe { (text(descriptor.name), text(descriptor.help), descriptor.options.get()) };
    // SAFETY: it is a field of the descriptor.
    if unsafe { is_null(&raw const descriptor.run) } {
        return Err(format!("pass `{name}` has no function to run"));
    }
    let in_pass = |cause| format!("in pass `{name}`, {cause}");
    // SAFETY: the options are reachable from the descriptor.
    let options = options.iter().map(|option| unsafe { copy_option(option) });
    let options = options.collect::<Result<Vec<_>, _>>().map_err(in_pass)?;
    check_names("option", options.iter().map(|option| option.name.as_str())).map_err(in_pass)?;
    // SAFETY: the table takes the `data` of any of the plugin's passes.
    let is_importer = hooks.importers.is_some_and(|table| unsafe { (table.is_importer)(descriptor.data) });
    Ok(Pass { name, help, options, is_importer, traits, descriptor: SharedDescriptor(descriptor) })
}

/// # Safety
/// As for [`Plugin::copy`].
unsafe fn copy_option(option: &OptionDescriptor) -> Result<OptionSpec, String> {
    // SAFETY: the caller vouches for all three.
    let (name, help, choices) = unsafe { (text(option.name), text(option.help), texts(option.choices)) };
    let (shape, kind) = (option.kind & !(option_kind::LIST_OF - 1), option.kind % option_kind::LIST_OF);
    let value = if shape == 0 { option.default } else { OptionValue::ZERO };
    let unknown = format!("option `{name}` is of unknown kind {}", option.kind);
    let default = match kind {
        option_kind::BOOL => Value::Bool(value.integer != 0),
        option_kind::INTEGER => Value::Integer(value.integer),
        option_kind::FLOAT => Value::Float(value.float),
        // SAFETY: this is the field for the option's kind.
        option_kind::TEXT => Value::Text(unsafe { text(value.text) }),
        // SAFETY: as above.
        option_kind::TEXT_LIST if shape == 0 => Value::TextList(unsafe { texts(value.list) }),
        _ => return Err(unknown),
    };
    let mut spec = OptionSpec { name, help, default, item: None, range: option.min..=option.max, choices };
    if shape != 0 {
        let empty = match shape {
            option_kind::LIST_OF => Value::List(Vec::new()),
            option_kind::TABLE_OF => Value::Table(<_>::default()),
            _ => return Err(unknown),
        };
        spec.item = Some(std::mem::replace(&mut spec.default, empty));
        // SAFETY: as above.
        spec.default = spec.collect(&unsafe { texts(option.default.list) })?;
    }
    spec.check(&spec.default).map_err(|cause| format!("a default is not allowed: {cause}"))?;
    Ok(spec)
}

/// Names must be distinct, and free of what separates the parts of `plugin/pass:key=value,key=value`.
fn check_names<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let mut names: Vec<&str> = names.collect();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if let Some(name) = names.iter().find(|name| name.is_empty() || !name.bytes().all(is_allowed)) {
        return Err(format!("{what} name {name:?} is not made of letters, digits, `-` and `_`"));
    }
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("{what} `{}` is declared twice", pair[0])),
        None => Ok(()),
    }
}

/// # Safety
/// The text must be alive.
unsafe fn text(text: Str) -> String {
    // SAFETY: the caller vouches for it.
    unsafe { text.to_text() }.into_owned()
}

/// # Safety
/// The array and its texts must be alive.
unsafe fn texts(list: Slice<Str>) -> Vec<String> {
    // SAFETY: the caller vouches for them.
    unsafe { list.get().iter().map(|&item| text(item)).collect() }
}
