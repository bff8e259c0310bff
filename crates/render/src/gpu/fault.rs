//! Records the failure of a device, however wgpu tells of it: by a callback or by a panic.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once, OnceLock};

/// The device has failed, or could not be opened. That is no fault of a scene's files, and a new device may work.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the GPU failed: {0}")]
pub struct GpuFault(pub(super) String);

/// What is known of a device. Unlike the device itself, it can be dropped without waiting for the driver.
pub struct DeviceStatus {
    pub description: String,
    /// Only the first fault is kept, since later ones follow from it.
    fault: OnceLock<GpuFault>,
}

thread_local! {
    static EXPECTS_PANIC: Cell<bool> = const { Cell::new(false) };
}

impl DeviceStatus {
    /// Starts to record the device's loss and its errors, on which wgpu would otherwise panic.
    pub fn watch(device: &wgpu::Device, description: String) -> Arc<Self> {
        let status = Arc::new(Self { description, fault: OnceLock::new() });
        let for_errors = Arc::downgrade(&status);
        device.on_uncaptured_error(Arc::new(move |error| {
            if let Some(status) = for_errors.upgrade() {
                status.fail(&match error {
                    wgpu::Error::OutOfMemory { .. } => "it is out of memory".into(),
                    error => error.to_string(),
                });
            }
        }));
        let for_loss = Arc::downgrade(&status);
        device.set_device_lost_callback(move |_, cause| {
            if let Some(status) = for_loss.upgrade() {
                status.fail(if cause.is_empty() { "the device is lost" } else { &cause });
            }
        });
        status
    }

    /// Marks the device as unusable, and returns its first fault.
    pub fn fail(&self, cause: &str) -> GpuFault {
        self.fault.get_or_init(|| GpuFault(Vec::from_iter(cause.split_whitespace()).join(" "))).clone()
    }

    pub fn check(&self) -> Result<(), GpuFault> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// Runs a call of wgpu that panics if it is the first to find the device lost, as `Device::poll` does.
    pub fn catch_loss<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuFault> {
        self.check()?;
        silence_expected_panics();
        EXPECTS_PANIC.set(true);
        let result = catch_unwind(AssertUnwindSafe(call));
        EXPECTS_PANIC.set(false);
        let value = result.map_err(|_| self.fail("the device is lost"))?;
        self.check().map(|()| value)
    }
}

/// Keeps a lost device from looking like a crash in the log.
fn silence_expected_panics() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(
            move |panic| {
                if EXPECTS_PANIC.get() { tracing::debug!("{panic}") } else { report(panic) }
            },
        ));
    });
}
