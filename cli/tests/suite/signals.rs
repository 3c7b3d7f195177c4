//! Signals and closed pipes do what a user expects.

use crate::common::{STARTS_A_CHILD, Sandbox, signal, wait_until};
use std::process::Child;
#[cfg(unix)]
use {crate::common::SMALL, std::time::Duration};

#[cfg(unix)]
fn training(sandbox: &Sandbox, launcher: &str) -> Child {
    let child = sandbox.start(&format!("{launcher} ludo train {SMALL} --games 100000000 --keep-every 10000 --out run"));
    wait_until("training has begun", || sandbox.path("run/metrics.csv").metadata().is_ok_and(|file| file.len() > 0));
    child
}

fn last_words(child: Child) -> (Option<i32>, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[cfg(unix)]
#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    for (launcher, ignored) in [("nohup", "HUP"), (r#"sh -c 'trap "" INT; exec "$@"' sh"#, "INT")] {
        let sandbox = Sandbox::new();
        let mut child = training(&sandbox, launcher);
        signal(child.id(), ignored);
        let has_gone_on = || sandbox.path("run/kept/10000.safetensors").exists();
        wait_until("it has gone on, or ended", || has_gone_on() || child.try_wait().unwrap().is_some());
        assert!(has_gone_on(), "{launcher}");
        signal(child.id(), "TERM");
        assert_eq!(last_words(child).0, Some(1));
    }
}

#[cfg(unix)]
#[test]
fn each_signal_saves_a_checkpoint_and_says_so_even_twice_at_once_and_behind_a_closed_pipe() {
    for name in ["INT", "TERM", "HUP"] {
        let sandbox = Sandbox::new();
        let mut child = training(&sandbox, "");
        drop(child.stdout.take());
        sandbox.run(&format!("sh -c 'kill -s {name} $0; sleep 0.002; kill -s {name} $0' {}", child.id()), b"");
        let (status, said) = last_words(child);
        assert!(status == Some(1) && said.contains("ludo train --resume --out run"), "{name}: {said}");
        assert!(sandbox.path("run/checkpoint.safetensors").exists());
    }
}

#[test]
fn a_closed_pipe_hides_no_failure_and_costs_no_file() {
    let sandbox = Sandbox::new();
    sandbox.train("a", "--seed 1");
    sandbox.train("b", "--seed 2");
    let unread = |line: &str| {
        let mut child = sandbox.start(line);
        drop(child.stdout.take());
        last_words(child)
    };
    assert_eq!(unread("ludo compare a --vs b --opponent easy --games 200 --plot s.svg").0, Some(0));
    assert!(sandbox.read("s.svg").starts_with(b"<svg"));

    let tires = "import json, sys\nfor line, _ in zip(sys.stdin, range(1000)):\n    \
                 print(json.dumps({'piece': json.loads(line)['movable'][0]}), flush=True)";
    sandbox.write("tires.py", tires);
    let (status, said) = unread("ludo match 'cmd:python3 tires.py' easy --threads 1");
    assert!(status == Some(1) && said.contains("games before this failure"), "{said}");
}

#[test]
fn a_bot_and_what_it_started_end_with_the_command_however_that_ends() {
    for name in ["INT", "TERM", "HUP", "KILL"] {
        let sandbox = Sandbox::new();
        sandbox.write("bot.py", format!("{STARTS_A_CHILD}open('started', 'w').close()\ntime.sleep(1000)"));
        let child = sandbox.start("ludo match 'cmd:python3 bot.py' easy --move-seconds 1000 --threads 1");
        wait_until("the bot has started", || sandbox.path("started").exists());
        signal(child.id(), name);
        // Both share the command's standard error, which is open for as long as either lives.
        let reader = std::thread::spawn(|| last_words(child));
        wait_until(&format!("the bot has ended after SIG{name}"), || reader.is_finished());
    }
}

#[cfg(unix)]
#[test]
fn the_time_for_which_the_command_was_suspended_is_not_a_bots() {
    let sandbox = Sandbox::new();
    let waits = "import json, os, sys, time\nfor line in sys.stdin:\n    open('asked', 'w').close()\n    \
                 while not os.path.exists('go'): time.sleep(0.01)\n    \
                 print(json.dumps({'piece': json.loads(line)['movable'][0]}), flush=True)";
    sandbox.write("waits.py", waits);
    let child = sandbox.start("ludo match 'cmd:python3 waits.py' easy --games 2 --move-seconds 4 --threads 1");
    wait_until("the bot is asked", || sandbox.path("asked").exists());
    signal(child.id(), "STOP");
    std::thread::sleep(Duration::from_secs(4));
    signal(child.id(), "CONT");
    std::thread::sleep(Duration::from_millis(200));
    sandbox.write("go", "");
    let (status, said) = last_words(child);
    assert_eq!(status, Some(0), "{said}");
}
