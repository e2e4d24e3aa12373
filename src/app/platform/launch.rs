//! How the program was started, which decides where a fatal error can be read.

#[derive(Clone, Copy, PartialEq)]
pub enum Launch {
    /// By a shell or another program, which shows standard error.
    Terminal,
    /// By a double click on Windows. The console that this opens would close with the program, errors and all.
    Desktop,
}

impl Launch {
    /// After a double click, this also closes the console.
    pub fn detect() -> Self {
        if release_own_console() { Self::Desktop } else { Self::Terminal }
    }

    /// Shows why the program has to end in a message box and waits for that to be closed, unless a terminal shows it.
    pub fn show_failure(self, message: &str) {
        if self == Self::Desktop {
            let dialog = rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error);
            dialog.set_title("Derrick has stopped").set_description(message).show();
        }
    }
}

/// Closes the console if Windows made it for this process alone, and returns whether it did.
///
/// Derrick stays a console program, because a shell does not wait for any other kind or give its exit status.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no call that lets go of a console")]
fn release_own_console() -> bool {
    use std::io::{IsTerminal, stderr, stdout};

    use windows_sys::Win32::System::Console::{
        FreeConsole, GetConsoleProcessList, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
    };

    let mut processes = [0; 2];
    // SAFETY: the count is the array's length.
    let is_alone = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), processes.len() as u32) } == 1;
    // A program that has redirected the output is reading it, and must not be left waiting for a message box.
    let is_own = is_alone && stdout().is_terminal() && stderr().is_terminal();
    if is_own {
        // SAFETY: these take no pointers to memory. The standard library discards what is written to a null handle.
        unsafe {
            FreeConsole();
            SetStdHandle(STD_OUTPUT_HANDLE, std::ptr::null_mut());
            SetStdHandle(STD_ERROR_HANDLE, std::ptr::null_mut());
        }
    }
    is_own
}

#[cfg(not(windows))]
fn release_own_console() -> bool {
    false
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::process::Command;
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    #[ignore = "needs a display; scripts/test runs it"]
    fn after_a_double_click_a_failure_is_shown_in_a_box() {
        let _desktop = crate::app::platform::claim_desktop();
        let shown = std::thread::spawn(|| Launch::Desktop.show_failure("No usable graphics adapter was found."));
        // Its status says little: it fails if any window closes while it searches, or before the key is let go.
        let close = "search --onlyvisible --name has.stopped getwindowname %1 windowfocus %1 sleep 1 key Escape";
        let (deadline, mut titles) = (Instant::now() + Duration::from_secs(300), Vec::new());
        while !shown.is_finished() && Instant::now() < deadline {
            titles.extend(Command::new("xdotool").args(close.split(' ')).output().unwrap().stdout);
            std::thread::sleep(Duration::from_millis(200));
        }
        assert!(shown.is_finished() && titles.starts_with(b"Derrick has stopped"));
        shown.join().unwrap();
    }
}
