//! The C interface. `include/libspvforge.h` is generated from it, so the comments of public items are C's manual.
#![allow(unsafe_code, reason = "C hands over raw pointers")]
#![allow(
    clippy::missing_safety_doc,
    reason = "each pointer is null or valid, as docs/library.md says once for all"
)]

mod listener;
mod optimizer;

use std::ffi::{CStr, c_char, c_void};

use driver::{PipelinePart, Recipe, ir};

use self::listener::{Failure, Listener, Status, guarded};
use self::optimizer::Optimizer;

/// A module that was parsed once, to be specialised many times. Threads may share one.
pub struct Parsed(ir::Module);

/// A module that the library has made. Give it back to `spvforge_free_words`.
#[repr(C)]
pub struct Words {
    pub words: *mut u32,
    pub count: usize,
}

/// The value of a specialization constant, as in a `VkSpecializationInfo`: as many bytes as its type has, and four or
/// one for a bool.
#[repr(C)]
pub struct Constant {
    pub id: u32,
    pub data: *const c_void,
    pub size: usize,
}

const _: () = {
    const fn is_shareable<T: Sync + Send>() {}
    is_shareable::<(Optimizer, Parsed)>();
};

/// Such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn spvforge_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes an optimiser from the flags of the command or of spirv-opt, such as "-O" and "--target-env=vulkan1.2". It loads
/// plugins only from the folders of "--plugin-dir". On failure `*result` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_create(
    flags: *const *const c_char,
    flag_count: usize,
    listener: *const Listener,
    result: *mut *mut Optimizer,
) -> Status {
    // SAFETY: the caller's promises are the same.
    unsafe { spvforge_create_from_pipeline(std::ptr::null(), flags, flag_count, listener, result) }
}

/// The same with the text of a pipeline file, which runs before what the flags name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_create_from_pipeline(
    toml: *const c_char,
    flags: *const *const c_char,
    flag_count: usize,
    listener: *const Listener,
    result: *mut *mut Optimizer,
) -> Status {
    // SAFETY: each pointer is null or valid for the call, and each string ends in a NUL.
    unsafe {
        produce(listener, result, std::ptr::null_mut(), |_| {
            let flags =
                slice(flags, flag_count)?.iter().map(|&flag| text(flag)).collect::<Result<Vec<_>, _>>()?;
            let mut recipe = Recipe::from_flags(flags)?;
            if !toml.is_null() {
                recipe.parts.insert(0, PipelinePart::Toml(text(toml)?.to_owned()));
            }
            Ok(Box::into_raw(Box::new(Optimizer::new(recipe)?)))
        })
    }
}

/// No thread may still use it. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_destroy(optimizer: *mut Optimizer) {
    // SAFETY: it came from `spvforge_create`, and is given back once.
    unsafe { release(optimizer) }
}

/// Validates a module, runs the passes, and validates the result. On failure `*result` is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_run(
    optimizer: *const Optimizer,
    words: *const u32,
    count: usize,
    listener: *const Listener,
    result: *mut Words,
) -> Status {
    // SAFETY: each pointer is null or valid for the call.
    unsafe {
        produce(listener, result, Words::EMPTY, |listener| {
            Ok(reference(optimizer)?.run(module_bytes(words, count)?, listener)?.into())
        })
    }
}

/// Only validates, by the optimiser's target environment and its flags of validation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_validate(
    optimizer: *const Optimizer,
    words: *const u32,
    count: usize,
    listener: *const Listener,
) -> Status {
    // SAFETY: each pointer is null or valid for the call.
    unsafe { produce(listener, &mut (), (), |_| reference(optimizer)?.validate(module_bytes(words, count)?)) }
}

/// Reads a module for `spvforge_specialize`, and keeps no pointer to the words. On failure `*result` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_parse(
    words: *const u32,
    count: usize,
    listener: *const Listener,
    result: *mut *mut Parsed,
) -> Status {
    // SAFETY: each pointer is null or valid for the call.
    unsafe {
        produce(listener, result, std::ptr::null_mut(), |_| {
            let module = ir::read(&ir::words_from_bytes(module_bytes(words, count)?)?)?;
            Ok(Box::into_raw(Box::new(Parsed(module))))
        })
    }
}

/// No thread may still use it. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_destroy_module(module: *mut Parsed) {
    // SAFETY: it came from `spvforge_parse`, and is given back once.
    unsafe { release(module) }
}

/// Makes the specialization constants of a copy of the module plain ones, and runs the passes on that. One that is given
/// no value keeps its default. On failure `*result` is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_specialize(
    optimizer: *const Optimizer,
    module: *const Parsed,
    constants: *const Constant,
    constant_count: usize,
    listener: *const Listener,
    result: *mut Words,
) -> Status {
    // SAFETY: each pointer is null or valid for the call, and so is the data of each constant.
    unsafe {
        produce(listener, result, Words::EMPTY, |_| {
            let value =
                |constant: &Constant| Ok((constant.id, slice(constant.data.cast::<u8>(), constant.size)?));
            let values =
                slice(constants, constant_count)?.iter().map(value).collect::<Result<Vec<_>, Failure>>()?;
            Ok(reference(optimizer)?.specialize(&reference(module)?.0, &values)?.into())
        })
    }
}

/// Leaves `*words` empty. Null, and words that are empty already, are allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvforge_free_words(words: *mut Words) {
    // SAFETY: unless it is empty it is a boxed slice, as `Words::from` has left it.
    unsafe {
        if let Some(Words { words, count }) =
            words.as_mut().map(|words| std::mem::replace(words, Words::EMPTY))
        {
            release(std::ptr::slice_from_raw_parts_mut(words, count));
        }
    }
}

impl Words {
    const EMPTY: Self = Self { words: std::ptr::null_mut(), count: 0 };
}

impl From<Vec<u32>> for Words {
    fn from(words: Vec<u32>) -> Self {
        Self { count: words.len(), words: Box::into_raw(words.into_boxed_slice()).cast() }
    }
}

/// Leaves what `work` makes in `result`, or else `empty`.
unsafe fn produce<T>(
    listener: *const Listener,
    result: *mut T,
    empty: T,
    work: impl FnOnce(Listener) -> Result<T, Failure>,
) -> Status {
    // SAFETY: both are null or valid. What `result` holds is not read, since C need not have set it.
    unsafe {
        let listener = listener.as_ref().copied().unwrap_or_default();
        guarded(listener, || {
            reference(result.cast::<()>().cast_const())?;
            result.write(empty);
            work(listener).map(|made| result.write(made))
        })
    }
}

unsafe fn reference<'a, T>(pointer: *const T) -> Result<&'a T, Failure> {
    // SAFETY: it is null or valid.
    unsafe { pointer.as_ref() }.ok_or(Failure::Usage("a pointer that is needed is null".into()))
}

unsafe fn slice<'a, T>(first: *const T, count: usize) -> Result<&'a [T], Failure> {
    // SAFETY: unless it is null, it points to `count` items.
    unsafe {
        if count == 0 { Ok(&[]) } else { reference(first).map(|_| std::slice::from_raw_parts(first, count)) }
    }
}

unsafe fn text<'a>(string: *const c_char) -> Result<&'a str, Failure> {
    // SAFETY: unless it is null, it ends in a NUL.
    let string = unsafe { reference(string).map(|_| CStr::from_ptr(string)) }?;
    string.to_str().map_err(|_| Failure::Usage(format!("{string:?} is not UTF-8")))
}

/// Anything else would go to the importers, and the one for LLVM starts a process.
unsafe fn module_bytes<'a>(words: *const u32, count: usize) -> Result<&'a [u8], Failure> {
    // SAFETY: any word is four bytes.
    let bytes = unsafe { slice(words, count)?.align_to::<u8>().1 };
    // The header shows whether it is SPIR-V.
    ir::words_from_bytes(&bytes[..bytes.len().min(20)])?;
    Ok(bytes)
}

unsafe fn release<T: ?Sized>(boxed: *mut T) {
    if !boxed.is_null() {
        // SAFETY: it came from `Box::into_raw`.
        drop(unsafe { Box::from_raw(boxed) });
    }
}
