//! The signals that ask a command to stop.

/// Calls `handler`, on a thread of its own, at each Ctrl-C, and on Unix also at SIGTERM and SIGHUP. A process has one.
///
/// A signal that the process was started to ignore stays ignored, as SIGHUP is under `nohup`.
pub fn on_stop_signal(handler: impl FnMut() + Send + 'static) -> std::io::Result<()> {
    #[cfg(unix)]
    let ignored = ignored::signals();
    ctrlc::set_handler(handler).map_err(std::io::Error::other)?;
    #[cfg(unix)]
    ignored.into_iter().for_each(ignored::restore);
    Ok(())
}

/// ctrlc installs its handler over an ignored signal too.
#[cfg(unix)]
#[allow(unsafe_code, reason = "a signal's action is read and set by calls to the system")]
mod ignored {
    use libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM, c_int};

    pub fn signals() -> Vec<c_int> {
        let is_ignored = |&signal: &c_int| {
            // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only writes the present one there.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == SIG_IGN
            }
        };
        [SIGHUP, SIGINT, SIGTERM].into_iter().filter(is_ignored).collect()
    }

    pub fn restore(signal: c_int) {
        // SAFETY: ignoring a signal runs no code of ours.
        unsafe { libc::signal(signal, SIG_IGN) };
    }
}
