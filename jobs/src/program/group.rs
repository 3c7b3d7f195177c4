//! Starting a program so that neither it nor anything that it starts outlives this process, even after `kill -9`.
//!
//! A Ctrl-C at the terminal does not reach the group, so the command can finish its work and end the program itself.

pub(super) use system::Group;

#[cfg(unix)]
mod system {
    use nix::sys::signal::{SIGKILL, killpg};
    use nix::unistd::Pid;
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    /// A process group, whose leader waits on a pipe from here. The system closes the pipe when we die, and the leader
    /// then ends the group. That needs no handler of signals.
    pub struct Group {
        leader: Child,
    }

    impl Group {
        pub fn start(command: &mut Command) -> io::Result<(Child, Self)> {
            let mut shell = Command::new("/bin/sh");
            // The system hangs up on a group that has lost its parent, if one of its members is stopped.
            shell.args(["-c", "trap '' HUP; read line; kill -s KILL 0"]).process_group(0);
            let leader = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            let group = Self { leader };
            Ok((command.process_group(group.leader.id() as i32).spawn()?, group))
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            let _ = killpg(Pid::from_raw(self.leader.id() as i32), SIGKILL);
            let _ = self.leader.wait();
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};
    use win32job::{ExtendedLimitInfo, Job};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// A job object. The system ends its processes when its handle closes, as it does when we die.
    pub struct Group {
        _job: Job,
    }

    impl Group {
        pub fn start(command: &mut Command) -> io::Result<(Child, Self)> {
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            let program = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
            // This fails if the program has ended already, which its missing answer tells better.
            let _ = job.assign_process(program.as_raw_handle() as isize);
            Ok((program, Self { _job: job }))
        }
    }
}
