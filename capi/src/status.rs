//! Errors as a code and a message, with no panic let through.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call ended. For anything but OK, ludo_last_error gives the cause.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LudoStatus {
    /// It worked.
    Ok = 0,
    /// A null pointer, a value out of range, an unknown name, or a position that cannot arise.
    BadArgument = 1,
    /// The bytes are not a whole evaluator file, or the text is not a game record.
    BadFile = 2,
    /// A fault in the library. Please report it.
    Internal = 3,
    /// The rules do not allow that move or pass. Only ludo_game_play and ludo_game_undo give it.
    IllegalMove = 4,
    /// The evaluator was not trained for the rules of the game. See ludo_agent_allow_rules.
    OtherRules = 5,
}

/// A status and its message.
#[derive(Debug)]
pub struct Failure(pub LudoStatus, pub String);

impl Failure {
    pub(crate) fn bad_argument(cause: impl Into<String>) -> Self {
        Self(LudoStatus::BadArgument, cause.into())
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(LudoStatus::BadArgument, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The cause of this thread's last failure, in UTF-8. It stays valid until the thread's next failure.
/// The library owns it, so P/Invoke must declare it as IntPtr: the marshaller would free a string.
#[unsafe(no_mangle)]
pub extern "C" fn ludo_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs `job`, and writes its result to `out` or its failure to the last error.
pub fn guarded<T>(out: Option<&mut MaybeUninit<T>>, job: impl FnOnce() -> Result<T, Failure>) -> LudoStatus {
    let attempt = AssertUnwindSafe(|| {
        present(out, "the result")?.write(job()?);
        Ok(())
    });
    let panicked = |_| Err(Failure(LudoStatus::Internal, "the library hit a fault of its own".to_owned()));
    let Err(Failure(status, message)) = catch_unwind(attempt).unwrap_or_else(panicked) else { return LudoStatus::Ok };
    // This fails only while the thread is ending, when nobody can ask.
    let _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message.replace('\0', " ")).unwrap_or_default()));
    status
}

/// As [`guarded`], for a job without a result.
pub(crate) fn guarded_action(job: impl FnOnce() -> Result<(), Failure>) -> LudoStatus {
    guarded(Some(&mut MaybeUninit::uninit()), job)
}

pub(crate) fn present<T>(pointer: Option<T>, name: &str) -> Result<T, Failure> {
    pointer.ok_or_else(|| Failure(LudoStatus::BadArgument, format!("the pointer to {name} is null")))
}

/// # Safety
/// `text` is null, or a string that ends in a zero byte and outlives `'a`.
pub(crate) unsafe fn c_text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Failure> {
    present((!text.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    Ok(unsafe { CStr::from_ptr(text) }.to_str()?)
}
