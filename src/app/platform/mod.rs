//! All that deals with the operating system's window and the graphics driver.

mod devices;
mod event_loop;
mod fonts;
mod graphics;
mod launch;
mod presenter;
mod screen_reader;
mod shortcuts;
mod window;

pub use devices::Devices;
pub use event_loop::run;

/// There is one keyboard, so the tests that open windows take turns.
#[cfg(all(test, target_os = "linux"))]
fn claim_desktop() -> std::sync::MutexGuard<'static, ()> {
    static DESKTOP: std::sync::Mutex<()> = std::sync::Mutex::new(());
    DESKTOP.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
