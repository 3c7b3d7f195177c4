//! Sending a process what a terminal or a task manager would.
#![allow(unsafe_code, reason = "signals are calls to the system")]

pub(super) use system::hear;
pub use system::signal;

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    /// The tests themselves may run under `nohup` or in the background, and would hand on the signals that they ignore.
    pub fn hear(command: &mut Command) {
        let reset = || {
            for signal in [libc::SIGHUP, libc::SIGINT] {
                // SAFETY: the default action runs no code of ours.
                unsafe { libc::signal(signal, libc::SIG_DFL) };
            }
            Ok(())
        };
        // SAFETY: `signal` may be called between fork and exec.
        unsafe { command.pre_exec(reset) };
    }

    /// Sends a signal, such as "INT", to a process. Returns whether there is one.
    pub fn signal(process: u32, name: &str) -> bool {
        let kill = format!("kill -s {name} {process}");
        Command::new("sh").args(["-c", &kill]).stderr(Stdio::null()).status().unwrap().success()
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
    use std::process::Command;
    use std::ptr::{null, null_mut};
    use windows_sys::Win32::Foundation::FARPROC;
    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
    use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
    use windows_sys::Win32::System::Threading::{
        CreateRemoteThread, LPTHREAD_START_ROUTINE, OpenProcess, PROCESS_ALL_ACCESS, TerminateProcess,
    };
    use windows_sys::s;

    /// A process inherits whether Ctrl-C is ignored.
    pub fn hear(_: &mut Command) {
        // SAFETY: without a handler the call only clears that flag.
        unsafe { SetConsoleCtrlHandler(None, 0) };
    }

    /// "INT" is Ctrl-C, and any other name ends the process. Returns whether there is one.
    pub fn signal(process: u32, name: &str) -> bool {
        // SAFETY: the call gives a handle that nothing else owns, or null.
        let opened = unsafe { HandleOrNull::from_raw_handle(OpenProcess(PROCESS_ALL_ACCESS, 0, process)) };
        OwnedHandle::try_from(opened).is_ok_and(|process| match name {
            "INT" => press_ctrl_c(&process),
            // SAFETY: the handle is open.
            _ => unsafe { TerminateProcess(process.as_raw_handle(), 137) != 0 },
        })
    }

    /// A console starts `CtrlRoutine` on a new thread of each of its processes, the tests' own too. This does so in one.
    fn press_ctrl_c(process: &OwnedHandle) -> bool {
        // SAFETY: kernelbase has one address in every process, and the routine has a thread's signature. Its argument
        // is the event, which is 0 for Ctrl-C.
        let thread = unsafe {
            let routine = GetProcAddress(GetModuleHandleA(s!("kernelbase.dll")), s!("CtrlRoutine"));
            let routine = std::mem::transmute::<FARPROC, LPTHREAD_START_ROUTINE>(routine);
            let thread = CreateRemoteThread(process.as_raw_handle(), null(), 0, routine, null(), 0, null_mut());
            HandleOrNull::from_raw_handle(thread)
        };
        OwnedHandle::try_from(thread).is_ok()
    }
}
