//! Runs one process to its end or to a limit, and leaves none of its children behind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crate::io::bytes::was_aborted;
use crate::jobs::faults::{Ending, Outcome};

const POLL: Duration = Duration::from_millis(50);
/// What a process gets for tidying up before it is killed.
const GRACE: Duration = Duration::from_millis(400);
const MOST_OUTPUT: u64 = 256 << 20;

/// Fails with `Interrupted` if a signal has come meanwhile.
pub fn run(mut command: Command, timeout: Option<Duration>) -> io::Result<Outcome> {
    // A pipe would stay open for as long as any child of the process has it.
    let streams = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(Stdio::null()).stdout(streams[0].try_clone()?).stderr(streams[1].try_clone()?);
    group::lead(&mut command);
    let (start, mut child) = (Instant::now(), command.spawn()?);
    let (id, (sender, ended)) = (child.id(), channel());
    let waiter = std::thread::Builder::new().spawn(move || sender.send(child.wait()));
    let ending = waiter.and_then(|_| watch(&ended, &streams, start, timeout));
    let took = start.elapsed();
    let is_running = !matches!(ending, Ok(Ending::Passed | Ending::Failed(_)));
    if is_running {
        group::end(id, false);
        let _ = ended.recv_timeout(GRACE);
    }
    group::end(id, true);
    let ([stdout, stderr], mut ending) = (&streams, ending?);
    if let Some(flood) = flood(&streams)? {
        ending = flood;
    }
    Ok(Outcome { ending, stdout: contents(stdout)?, stderr: contents(stderr)?, took })
}

fn watch(
    ended: &Receiver<io::Result<ExitStatus>>,
    streams: &[File],
    start: Instant,
    timeout: Option<Duration>,
) -> io::Result<Ending> {
    loop {
        let status = ended.recv_timeout(timeout.map_or(POLL, |limit| limit.saturating_sub(start.elapsed()).min(POLL)));
        match (status, timeout) {
            _ if was_aborted() => return Err(io::ErrorKind::Interrupted.into()),
            (Ok(status), _) => return status.map(ending),
            (Err(RecvTimeoutError::Disconnected), _) => return Err(io::Error::other("its status is lost")),
            (_, Some(limit)) if start.elapsed() >= limit => {
                return Ok(Ending::Hung(format!("stopped after {:.1} s", limit.as_secs_f64())));
            }
            _ => {}
        }
        if let Some(flood) = flood(streams)? {
            return Ok(flood);
        }
    }
}

fn ending(status: ExitStatus) -> Ending {
    if status.success() { Ending::Passed } else { Ending::Failed(status.to_string().replace(':', "")) }
}

fn flood(streams: &[File]) -> io::Result<Option<Ending>> {
    let size: u64 = streams.iter().map(|stream| Ok(stream.metadata()?.len())).sum::<io::Result<_>>()?;
    Ok((size > MOST_OUTPUT).then(|| Ending::Hung(format!("stopped for printing over {} MiB", MOST_OUTPUT >> 20))))
}

fn contents(mut stream: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.rewind()?;
    stream.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Each process leads a group of its own, which holds all that it starts and nothing else.
#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;

    use nix::sys::signal::{Signal, killpg};
    use nix::unistd::Pid;

    pub fn lead(command: &mut std::process::Command) {
        command.process_group(0);
    }

    pub fn end(leader: u32, by_force: bool) {
        // It fails if all are gone already.
        let _ = killpg(Pid::from_raw(leader as i32), if by_force { Signal::SIGKILL } else { Signal::SIGTERM });
    }
}

#[cfg(not(unix))]
mod group {
    pub fn lead(_: &mut std::process::Command) {}

    /// Only a process that still runs is asked to end, so its id is still its own.
    pub fn end(leader: u32, by_force: bool) {
        if !by_force {
            let _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &leader.to_string()]).output();
        }
    }
}
