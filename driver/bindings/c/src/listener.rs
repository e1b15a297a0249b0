//! How the caller hears of messages, passes and failures.

use std::cell::Cell;
use std::ffi::{CString, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use driver::{ConfigError, ModuleError, Observer, PassOutcome, PassRun, Place, Remark, ir};
use log::{LevelFilter, Log, Metadata, Record};

/// The command's exit statuses. The listener hears why a call failed.
#[repr(C)]
pub enum Status {
    Ok = 0,
    /// The module is bad, or a pass failed on it.
    BadModule = 1,
    /// A flag, a pipeline, a plugin or an argument is bad.
    BadUsage = 2,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Level {
    Error,
    /// Also what the program that loads the module must now do.
    Warning,
    Info,
    Debug,
}

/// It and its strings last until the callback returns.
#[repr(C)]
pub struct Message {
    pub level: Level,
    pub text: *const c_char,
    /// The `plugin/pass` that it is from or about, or null.
    pub pass: *const c_char,
    /// Vulkan's name for the rule that is broken, or null.
    pub vuid: *const c_char,
    /// The word of the input at which the instruction at fault starts, or 0.
    pub word: usize,
}

/// One run of one pass. It lasts until the callback returns.
#[repr(C)]
pub struct PassReport {
    pub pass: *const c_char,
    pub seconds: f64,
    /// The module as the pass has left it, or null if that is as before.
    pub words: *const u32,
    pub count: usize,
}

/// Callbacks for one call. They run on the caller's thread, and must neither throw nor jump. All zeros, like a null
/// listener, hear nothing.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Listener {
    /// Handed to both callbacks.
    pub user: *mut c_void,
    pub on_message: Option<unsafe extern "C" fn(user: *mut c_void, message: *const Message)>,
    /// 0 for errors and warnings, 1 for information too, 2 for all.
    pub verbosity: u32,
    /// Only `spvforge_run` calls it. It makes a run many times slower.
    pub on_pass: Option<unsafe extern "C" fn(user: *mut c_void, report: *const PassReport)>,
}

pub enum Failure {
    Module(ModuleError),
    Usage(String),
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<ModuleError> for Failure {
    fn from(error: ModuleError) -> Self {
        Self::Module(error)
    }
}

impl From<ir::Error> for Failure {
    fn from(error: ir::Error) -> Self {
        Self::Module(error.into())
    }
}

thread_local! {
    static CURRENT: Cell<Listener> = Cell::default();
}

/// Runs `work` with this thread's records going to the listener, and lets no panic out.
pub fn guarded(listener: Listener, work: impl FnOnce() -> Result<(), Failure>) -> Status {
    listener.raise_max_level();
    // A callback may call the library in turn.
    let outer = CURRENT.replace(listener);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    CURRENT.set(outer);
    let (status, text, error) = match outcome {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(Failure::Usage(text))) => (Status::BadUsage, text, None),
        Ok(Err(Failure::Module(error))) => (Status::BadModule, error.message.clone(), Some(error)),
        Err(_) => (Status::BadModule, "internal error in spvforge".to_owned(), None),
    };
    let (pass, vuid, place) = error.map(|error| (error.pass, error.vuid, error.place)).unwrap_or_default();
    listener.say(
        Level::Error,
        &text,
        pass,
        vuid,
        if let Some(Place::Byte(offset)) = place { offset / 4 } else { 0 },
    );
    status
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

impl Listener {
    fn filter(&self) -> LevelFilter {
        match (self.on_message, self.verbosity) {
            (None, _) => LevelFilter::Off,
            (_, 0) => LevelFilter::Warn,
            (_, 1) => LevelFilter::Info,
            _ => LevelFilter::Debug,
        }
    }

    /// The library has its own copy of the crate `log`, so the host program sees nothing of this.
    fn raise_max_level(&self) {
        static RAISING: Mutex<()> = Mutex::new(());
        if self.filter() > log::max_level() {
            let _alone = RAISING.lock().unwrap_or_else(PoisonError::into_inner);
            _ = log::set_logger(&Router);
            log::set_max_level(self.filter().max(log::max_level()));
        }
    }

    fn say(&self, level: Level, text: &str, pass: Option<String>, vuid: Option<String>, word: usize) {
        let (text, names) = (c_string(text), [pass, vuid].map(|name| name.as_deref().map(c_string)));
        let [pass, vuid] =
            names.each_ref().map(|name| name.as_ref().map_or(std::ptr::null(), |name| name.as_ptr()));
        if let Some(on_message) = self.on_message {
            // SAFETY: the caller's callback takes the caller's pointer, and the message outlives it.
            unsafe { on_message(self.user, &Message { level, text: text.as_ptr(), pass, vuid, word }) }
        }
    }
}

impl Observer for Listener {
    fn wants_times(&self) -> bool {
        self.on_pass.is_some()
    }

    fn remark(&mut self, remark: Remark) {
        let fields = remark.fields.iter().map(|(key, value)| format!("; {key} = {value}"));
        let message = fields.fold(remark.message, |message, field| message + &field);
        self.say(Level::Warning, &message, Some(remark.pass), None, 0);
    }

    fn after_pass(&mut self, run: PassRun<'_>, outcome: PassOutcome, module: &mut ir::Module) {
        let Some(on_pass) = self.on_pass else { return };
        let written = outcome
            .changed
            .then(|| ir::write_numbered(&mut module.clone(), ir::Numbering::Stable).ok())
            .flatten();
        let (words, count) =
            written.as_ref().map_or((std::ptr::null(), 0), |words| (words.as_ptr(), words.len()));
        let pass = c_string(run.pass);
        // SAFETY: as for a message.
        unsafe {
            on_pass(
                self.user,
                &PassReport { pass: pass.as_ptr(), seconds: outcome.time.as_secs_f64(), words, count },
            )
        }
    }
}

struct Router;

impl Log for Router {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= CURRENT.get().filter()
    }

    fn log(&self, record: &Record<'_>) {
        let level = match record.level() {
            log::Level::Error => Level::Error,
            log::Level::Warn => Level::Warning,
            log::Level::Info => Level::Info,
            _ => Level::Debug,
        };
        if self.enabled(record.metadata()) {
            CURRENT.get().say(level, &record.args().to_string(), driver::running_pass(), None, 0);
        }
    }

    fn flush(&self) {}
}
